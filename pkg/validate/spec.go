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
	if fields, isMap := spec.(map[string]any); isMap && k.credentials != nil {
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
		return withSchema(k.credentials.Label, []finding.Finding{missingField(at)})
	}
	faults := jsonFaults(k.credentials.JSONSchema, spec[catalog.CredentialsField], at)
	if !k.drifts {
		// A repository's schema that has the field may know more of its inside.
		faults = slices.DeleteFunc(faults, func(f finding.Finding) bool { return f.Code == finding.UnknownField })
	}
	return withSchema(k.credentials.Label, faults)
}

// authored drops the unknown fields that are the CRD's defaults, which the author did not write and cannot remove.
func authored(faults []finding.Finding, original map[string]any) []finding.Finding {
	return slices.DeleteFunc(faults, func(f finding.Finding) bool {
		_, written := f.Path.Get(original)
		return !written && f.Code == finding.UnknownField
	})
}

// schemaFindings returns what is wrong with the spec schemas that were used, each finding once.
func schemaFindings(cases []subject) []finding.Finding {
	var findings []finding.Finding
	seen := map[*kind]bool{nil: true}
	for i := range cases {
		k := cases[i].kind
		if seen[k] {
			continue
		}
		seen[k] = true
		for _, f := range append(k.driftFindings(), k.typos...) {
			if !slices.ContainsFunc(findings, f.Equal) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// driftFindings warns of a sync plugin's spec schema that lacks cloudCredentialsRef.
func (k *kind) driftFindings() []finding.Finding {
	if !k.drifts {
		return nil
	}
	return []finding.Finding{{
		Severity: finding.Warning, Code: finding.SchemaDrift, File: k.Spec.File,
		Message: "this schema lacks spec." + catalog.CredentialsField + ", which the CRD of " + k.gvk.Kind + " requires",
		Hint:    "the field is checked all the same; add it so that editors accept it",
	}}
}
