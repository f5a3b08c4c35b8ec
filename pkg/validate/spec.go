package validate

import (
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/openstack"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// specLayer judges the spec in data, which is the API layer's copy of the object.
func (k *kind) specLayer(object manifest.Object, data map[string]any) []finding.Finding {
	at, spec := manifest.Keys("spec"), data["spec"]
	if spec == nil {
		if crd := k.crd(); crd != nil && crd.Structural.ValueValidation != nil &&
			slices.Contains(crd.Structural.ValueValidation.Required, "spec") {
			return nil
		}
		spec = map[string]any{}
	}
	var faults []finding.Finding
	if fields, isMap := spec.(map[string]any); isMap && k.Spec.Credentials != nil {
		faults = k.credentialFaults(fields)
		if k.drifts {
			fields = maps.Clone(fields)
			delete(fields, catalog.CredentialsField)
			spec = fields
		}
	}
	faults = authored(append(withSchema(k.Spec.Label, jsonFaults(k.Spec.JSONSchema, spec, at)), faults...), object.Data)
	if openstack.IsSyncPlugin(k.gvk.Group) {
		for _, path := range object.Unquoted {
			if path.HasPrefix(at) {
				faults = append(faults, finding.Finding{
					Code: finding.UnquotedScalar, Path: path, Hint: "quote it", Refusal: finding.Never,
					Message: "only kustomize reads this bare word as a string, and every other YAML reader takes it for a boolean",
				})
			}
		}
	}
	return faults
}

func (k *kind) credentialFaults(spec map[string]any) []finding.Finding {
	at := manifest.Keys("spec", catalog.CredentialsField)
	if spec[catalog.CredentialsField] == nil {
		return withSchema(k.Spec.Credentials.Label, []finding.Finding{missingField(at)})
	}
	faults := jsonFaults(k.Spec.Credentials.JSONSchema, spec[catalog.CredentialsField], at)
	if !k.drifts {
		// A repository's schema that has the field may know more of its inside.
		faults = slices.DeleteFunc(faults, func(f finding.Finding) bool { return f.Code == finding.UnknownField })
	}
	return withSchema(k.Spec.Credentials.Label, faults)
}

// authored drops the unknown fields that are the CRD's defaults, which the author did not write and cannot remove.
func authored(faults []finding.Finding, original map[string]any) []finding.Finding {
	return slices.DeleteFunc(faults, func(f finding.Finding) bool {
		_, written := f.Path.Get(original)
		return !written && f.Code == finding.UnknownField
	})
}
