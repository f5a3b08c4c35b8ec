package render

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Redact masks the render's secrets in a message about its objects. Errors and warnings are masked already.
func (r Result) Redact(message string) string { return r.redactor.Text(message) }

// secrets returns what opens encrypted files in a render.
func (r *Renderer) secrets(ctx context.Context) *input.Secrets {
	if r.StandIns {
		return standIns(sops.First)
	}
	decrypt := func(file sops.File) (sops.Plaintext, error) { return r.sops.Decrypt(ctx, file) }
	return &input.Secrets{Redactor: &redact.Redactor{}, Decrypt: decrypt}
}

func standIns(variant sops.Variant) *input.Secrets {
	return &input.Secrets{Redactor: &redact.Redactor{}, Variant: variant}
}

// noteSupplied tells a Redactor of the values that come with a source, and not from a file.
func noteSupplied(redactor *redact.Redactor, source Source) {
	for _, pairs := range []map[string]string{source.Env, source.HelmParameters, source.HelmStringParameters} {
		redactor.AddPairs(pairs)
	}
	redactor.AddFile("ytt-values", []byte(source.YttValues))
	redactor.AddFile("helm-values", []byte(source.HelmValues))
	addresses := slices.Concat(source.HelmValuesFiles, source.YttValuesFiles, source.YttFiles)
	redactor.AddURLs(strings.Join(append(addresses, source.Facts.RepoURL), " "))
}

// conclude is the one exit of a render: whatever it has to say is masked here.
func (j *job) conclude(err error) (Result, error) {
	redactor := j.secrets.Redactor
	result := Result{
		Pipeline: j.result.Pipeline, Uses: j.result.Uses, Asked: j.result.Asked, BuildFlags: j.result.BuildFlags,
	}
	if err == nil {
		j.warnIfArgoCDCannotDecrypt()
		result = j.result
	}
	if result.redactor = redactor; j.secrets.Decrypt == nil {
		result.StoodIn, result.secrets = j.secrets.Opened(), j.secrets
	}
	redactor.AddObjects(j.result.Objects)
	for i, warning := range result.Warnings {
		result.Warnings[i].Message = redactor.LibraryText(warning.Message)
	}
	return result, redactor.Error(sops.Blame(err))
}

// warnIfArgoCDCannotDecrypt is for a source that Argo CD renders by itself. Only helm-secrets decrypts there.
func (j *job) warnIfArgoCDCannotDecrypt() {
	for _, name := range j.secrets.Opened() {
		if !j.mode.decrypts(name) {
			const fix = "render the app with the plugin, or name a values file with " + sops.Scheme
			j.warn(finding.RendererDifference, manifest.Position{File: name},
				"SOPS encrypted this file, and Argo CD would deploy its ciphertext; "+fix)
		}
	}
}

// refuseCiphertext finds an encrypted value that is about to be deployed as it is. No operator decrypts
// Kubernetes' own kinds.
func refuseCiphertext(object manifest.Object) error {
	if !sops.IsBuiltIn(object.Text("apiVersion")) {
		return nil
	}
	at, found := sops.FindCiphertext(object.Data)
	if !found {
		return nil
	}
	return input.Errorf(object.Origin.Locate(at), "%s: %s holds a value that SOPS encrypted, and would be deployed "+
		"so; only a whole YAML or JSON file of values or objects, with its sops block, is decrypted", object.Ref(), at)
}

// Hidden is what a result owes to encrypted values. Fields are listed by object, and an empty path is a whole object.
type Hidden struct {
	// Guessed are the fields that depend on a made-up string or number.
	Guessed map[manifest.Ref][]manifest.Path
	// Flipped are the fields that follow from a boolean. They are right, but not for showing.
	Flipped map[manifest.Ref][]manifest.Path
	Values  []sops.Value
}

// Hidden renders again with other stand-ins, unless the result has none.
func (r *Renderer) Hidden(ctx context.Context, source Source, result Result) (hidden Hidden) {
	if len(result.StoodIn) == 0 {
		// The app's settings may have been made by a render with stand-ins, as its parent's may be.
		if sops.IsStandIn(fmt.Sprint(source.Settings, source.Env, source.Facts.Name, source.Facts.Namespace)) {
			hidden.Guessed = sops.Dependent(result.Objects, result.Objects)
		}
		return hidden
	}
	second := standIns(sops.Second)
	second.IsWatched = true
	if other, err := r.render(ctx, source, nil, second); err == nil {
		hidden.Guessed, hidden.Values = sops.Dependent(result.Objects, other.Objects), second.Trace.Values(other.Objects)
	} else {
		// Whether the app renders at all depends on one of the values, and any of them may be the one.
		hidden.Guessed, hidden.Values = sops.Dependent(result.Objects, result.Objects), result.secrets.Trace.Values(nil)
		for i := range hidden.Values {
			hidden.Values[i].Decides = true
		}
	}
	if result.secrets.HasBoolean {
		hidden.Flipped = sops.Flipped(result.Objects, r.withOtherStandIns(ctx, source, result, sops.Opposite))
	}
	return hidden
}

// Retyped lists the fields of a result whose type depends on what an encrypted string holds, because a template
// prints it without quotes. It renders again with other stand-ins, unless the result has none.
func (r *Renderer) Retyped(ctx context.Context, source Source, result Result) map[manifest.Ref][]manifest.Path {
	if len(result.StoodIn) == 0 {
		return nil
	}
	return sops.Retyped(result.Objects, r.withOtherStandIns(ctx, source, result, sops.Digits))
}

// withOtherStandIns returns the objects of another render, or those of the result if that render fails.
func (r *Renderer) withOtherStandIns(
	ctx context.Context, source Source, result Result, variant sops.Variant,
) []manifest.Object {
	other, err := r.render(ctx, source, nil, standIns(variant))
	if err != nil {
		return result.Objects
	}
	return other.Objects
}

// withoutDependent removes from two readings of the values, made with opposite stand-ins, all that differs.
func withoutDependent(first, second []values.Set) []values.Set {
	var kept []values.Set
	for i, set := range first[:min(len(first), len(second))] {
		other := second[i]
		dependent := slices.Concat(
			differingKeys(set.Supplied, other.Supplied, nil), differingKeys(other.Supplied, set.Supplied, nil),
			differingKeys(set.Defaults, other.Defaults, nil), differingKeys(other.Defaults, set.Defaults, nil),
		)
		for _, at := range dependent {
			values.Remove(set.Supplied, at)
			values.Remove(set.Defaults, at)
		}
		kept = append(kept, set)
	}
	return kept
}

// differingKeys returns the paths of keys at which the second map does not have the first one's value.
func differingKeys(first, second map[string]any, at manifest.Path) []manifest.Path {
	var paths []manifest.Path
	for key, value := range first {
		if inner, isMap := value.(map[string]any); isMap {
			other, _ := second[key].(map[string]any)
			paths = append(paths, differingKeys(inner, other, at.Key(key))...)
		} else if !reflect.DeepEqual(value, second[key]) {
			paths = append(paths, at.Key(key))
		}
	}
	return paths
}
