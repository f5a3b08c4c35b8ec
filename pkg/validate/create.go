package validate

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// create runs the checks that doc.go lists.
func (s *subject) create() {
	faults := nullFaults(s.Object)
	if foreign := foreignFaults(s.ref); foreign != nil {
		faults = append(faults, foreign...)
	} else if !apply.Skipped(s.Object) {
		s.checked = s.kind.API != nil || s.kind.Spec != nil
		faults = slices.Concat(s.kind.faults, s.contentFaults(), faults, s.sendingFaults(), s.repeatFaults())
	}
	s.faults = s.distinct(s.withSeverities(append(faults, annotationFaults(s.Object)...)))
}

// contentFaults judges the object by its schemas, and then by its owner's rules.
func (s *subject) contentFaults() []finding.Finding {
	k := s.kind
	s.meant = map[string][]manifest.Path{}
	data, found := k.apiLayer(s.Data)
	s.excusePatch(found)
	faults := s.addHints(append(k.metadataFaults(s.Data), found...), k.outline, k.apiRemedy)
	if k.Spec != nil {
		faults = append(faults, s.addHints(k.specLayer(s.Object, data), k.specOutline, k.specRemedy)...)
	}
	if slices.ContainsFunc(faults, spoils) {
		return faults
	}
	return append(faults, owners.Create(manifest.Object{Data: data, Origin: s.Origin}, s.server())...)
}

// excusePatch is for a custom resource that has the two options with which Argo CD applies a partial object. The
// cluster may well hold the fields that it lacks.
func (s *subject) excusePatch(faults []finding.Finding) {
	policy := s.opts.Policy
	if policy.Way(s.Object) != apply.ServerSide || policy.Option(s.Object, "Validate") != "false" {
		return
	}
	for i, f := range faults {
		if f.Code == finding.MissingField {
			faults[i].Refusal, faults[i].Hint = finding.Never, "server-side apply takes this only if the object exists"
		}
	}
}

func (s *subject) server() kinds.Server {
	return kinds.Server{Versions: s.kind.versions, Release: s.kind.release, Policy: s.opts.Policy}
}

// apiLayer returns the faults, and the object as the API server would hold it. Its spec is a copy if there is a spec
// layer.
func (k *kind) apiLayer(original map[string]any) (map[string]any, []finding.Finding) {
	if crd := k.crd(); crd != nil {
		data, faults := decode(crd, original)
		faults = append(faults, schemaFaults(crd, data)...)
		faults = append(faults, ruleFaults(crd, data, faults)...)
		if k.API.Advisory {
			advise(faults)
		}
		return data, withSchema(k.API.Label, faults)
	}
	data := original
	if k.API != nil && k.API.JSON != nil {
		data = runtime.DeepCopyJSON(original)
	} else if k.Spec != nil {
		data = maps.Clone(original)
		data["spec"] = runtime.DeepCopyJSONValue(original["spec"])
	}
	switch {
	case k.API == nil:
		return data, nil
	case k.API.JSON != nil:
		return data, withSchema(k.API.Label, jsonFaults(k.API.JSON, data, nil))
	default:
		return data, withSchema(k.API.Label, k.typeLayer(original))
	}
}

// advise marks the faults that an advisory schema has found.
func advise(faults []finding.Finding) {
	for i, f := range faults {
		faults[i].Refusal = finding.AsNew
		if f.Code == finding.UnknownField {
			faults[i].Refusal = finding.ServerSide
		}
	}
}

// repeatFaults reports the keys that the author gave twice, where a value is lost. Argo CD takes the last one, so
// that is an error only if a whole object is lost.
func (s *subject) repeatFaults() []finding.Finding {
	among := func(paths []manifest.Path, path manifest.Path) bool {
		return slices.ContainsFunc(paths, func(other manifest.Path) bool { return slices.Equal(other, path) })
	}
	if kind := manifest.Keys("kind"); among(s.Repeated, kind) && among(s.Repeated, manifest.Keys("metadata")) {
		return []finding.Finding{{Code: finding.RepeatedKey, Path: kind, Hint: "put --- between them",
			Message: "a second object begins in this document, and the first would be lost"}}
	}
	var faults []finding.Finding
	for _, path := range s.Repeated {
		if !among(s.Restated, path) {
			faults = append(faults, finding.Finding{Code: finding.RepeatedKey, Path: path, Refusal: finding.Never,
				Message: "key is given more than once, and only the last value would count"})
		}
	}
	return faults
}
