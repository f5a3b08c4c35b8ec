package validate

import (
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// specLayer judges the spec in data, which is the API layer's copy of the object.
func (k *kind) specLayer(object manifest.Object, data map[string]any) []fault {
	at, spec := manifest.Keys("spec"), data["spec"]
	if spec == nil {
		if crd := k.crd(); crd != nil && crd.Structural.ValueValidation != nil && slices.Contains(crd.Structural.ValueValidation.Required, "spec") {
			return nil
		}
		spec = map[string]any{}
	}
	var faults []fault
	if fields, isMap := spec.(map[string]any); isMap && k.credentials != nil {
		faults = k.credentialFaults(fields)
		if k.drifts {
			fields = maps.Clone(fields)
			delete(fields, catalog.CredentialsField)
			spec = fields
		}
	}
	faults = authored(append(judgedBy(k.Spec.Label, jsonFaults(k.Spec.JSONSchema, spec, at)), faults...), object.Data)
	if catalog.IsSyncPlugin(k.gvk.Group) {
		for _, path := range object.Unquoted {
			if within(path, at) {
				faults = append(faults, fault{code: codeUnquoted, path: path, hint: "quote it",
					message: "only kustomize reads this bare word as a string, and every other YAML reader takes it for a boolean"})
			}
		}
	}
	return faults
}

func (k *kind) credentialFaults(spec map[string]any) []fault {
	at := manifest.Keys("spec", catalog.CredentialsField)
	if spec[catalog.CredentialsField] == nil {
		return judgedBy(k.credentials.Label, []fault{missingField(at)})
	}
	faults := jsonFaults(k.credentials.JSONSchema, spec[catalog.CredentialsField], at)
	if !k.drifts {
		// A repository's schema that has the field may know more of its inside.
		faults = slices.DeleteFunc(faults, func(f fault) bool { return f.code == codeUnknownField })
	}
	return judgedBy(k.credentials.Label, faults)
}

// authored drops the unknown fields that are the CRD's defaults, which the author did not write and cannot remove.
func authored(faults []fault, original map[string]any) []fault {
	return slices.DeleteFunc(faults, func(f fault) bool {
		_, written := f.path.Get(original)
		return !written && f.code == codeUnknownField
	})
}

// driftFindings gives one warning for each spec schema that was used and lacks cloudCredentialsRef.
func driftFindings(cases []subject) []Finding {
	var findings []Finding
	for i := range cases {
		k := cases[i].kind
		if k == nil || !k.drifts || slices.ContainsFunc(findings, func(f Finding) bool { return f.File == k.Spec.File }) {
			continue
		}
		findings = append(findings, Finding{
			Severity: Warning, Code: codeSchemaDrift, File: k.Spec.File,
			Message: "this schema lacks spec." + catalog.CredentialsField + ", which the CRD of " + k.gvk.Kind + " requires",
			Hint:    "the field is checked all the same; add it so that editors accept it",
		})
	}
	return findings
}
