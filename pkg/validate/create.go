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
	faults := s.addHints(append(k.metadataFaults(s.Data), found...), k.apiOutline, k.apiRemedy)
	if k.Spec != nil {
		faults = append(faults, s.addHints(k.specLayer(s.Object, data), k.specOutline, k.specRemedy)...)
	}
	if slices.ContainsFunc(faults, spoils) {
		return faults
	}
	return append(faults, owners.Create(manifest.Object{Data: data, Origin: s.Origin}, s.server())...)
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

// repeatFaults reports the keys that the author gave twice. Only where a value is lost can that be an error.
func (s *subject) repeatFaults() []finding.Finding {
	var faults []finding.Finding
	for _, path := range s.Repeated {
		restated := slices.ContainsFunc(s.Restated, func(other manifest.Path) bool { return slices.Equal(other, path) })
		faults = append(faults, finding.Finding{Code: finding.RepeatedKey, Path: path,
			Severity: warningIf(restated || !s.kind.custom()),
			Message:  "key is given more than once, and only the last value would count"})
	}
	return faults
}
