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
func (k *kind) specLayer(object manifest.Object, data map[string]any) []fault {
	at, spec := manifest.Keys("spec"), data["spec"]
	if spec == nil {
		if crd := k.crd(); crd != nil && crd.Structural.ValueValidation != nil &&
			slices.Contains(crd.Structural.ValueValidation.Required, "spec") {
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
	if openstack.IsSyncPlugin(k.gvk.Group) {
		for _, path := range object.Unquoted {
			if within(path, at) {
				faults = append(faults, fault{code: finding.UnquotedScalar, path: path, hint: "quote it",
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
		faults = slices.DeleteFunc(faults, func(f fault) bool { return f.code == finding.UnknownField })
	}
	return judgedBy(k.credentials.Label, faults)
}

// authored drops the unknown fields that are the CRD's defaults, which the author did not write and cannot remove.
func authored(faults []fault, original map[string]any) []fault {
	return slices.DeleteFunc(faults, func(f fault) bool {
		_, written := f.path.Get(original)
		return !written && f.code == finding.UnknownField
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
		for _, f := range append(k.driftFindings(), k.slips...) {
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

// slipFindings warns of the keywords that a kind's spec schema misspells, or else of a file that was meant to be one.
func slipFindings(schemas *catalog.Catalog, query catalog.Query, spec *catalog.Spec) []finding.Finding {
	code, slips := finding.UnusedFile, schemas.Misnamed(query.Kind, query.SyncDir)
	if spec != nil && spec.Slips != nil {
		code, slips = finding.SchemaDrift, spec.Slips()
	}
	var findings []finding.Finding
	for _, slip := range slips {
		findings = append(findings, finding.Finding{
			Severity: finding.Warning, Code: code, File: slip.File, Line: slip.Line, Message: slip.Message, Hint: slip.Hint,
		})
	}
	return findings
}
