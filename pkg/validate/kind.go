package validate

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/runtime"
	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/admission"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
)

// kind is what the objects of one version of a kind share.
type kind struct {
	catalog.Match
	gvk kinds.GroupVersionKind
	// faults apply to every object of the kind.
	faults []fault
	// labels are for Result.Schemas.
	labels []string
	// credentials judges a sync plugin's cloudCredentialsRef where a repository's spec schema cannot be relied on to.
	credentials *catalog.Spec
	// drifts tells that the spec schema lacks that field.
	drifts bool
	// goodLabels spares the regular expressions: most objects of a kind have the same labels.
	goodLabels sync.Map

	apiOutline, specOutline func() catalog.Outline
	transitions             func() *cel.Validator
}

func loadKind(schemas *catalog.Catalog, query catalog.Query, served []string) (*kind, error) {
	gvk := query.GroupVersionKind
	match, err := schemas.Find(query)
	if err != nil {
		return nil, err
	}
	k := &kind{Match: match, gvk: gvk}
	if k.faults, err = k.identityFaults(schemas, query.SyncDir, served); err != nil {
		return nil, err
	}
	name := gvk.Kind + " " + gvk.GroupVersion().String()
	if k.API != nil {
		k.labels = append(k.labels, name+": "+k.API.Label)
	}
	if k.Spec != nil {
		k.labels = append(k.labels, name+", spec: "+k.Spec.Label)
	}
	if k.Spec != nil && k.Spec.File != "" && catalog.IsSyncPlugin(gvk.Group) {
		k.drifts = k.Spec.Property(catalog.CredentialsField) == nil
		if k.credentials, err = catalog.Credentials(); err != nil {
			return nil, err
		}
	}
	k.specOutline = sync.OnceValue(func() catalog.Outline {
		if k.Spec == nil {
			return catalog.Outline{}
		}
		spec := k.Spec.Outline()
		if k.credentials != nil {
			spec.AllOf = append(spec.AllOf, catalog.Outline{Properties: map[string]catalog.Outline{catalog.CredentialsField: k.credentials.Outline()}})
		}
		return catalog.Outline{Properties: map[string]catalog.Outline{"spec": spec}}
	})
	k.apiOutline = sync.OnceValue(func() catalog.Outline {
		if k.API == nil {
			metadata := map[string]catalog.Outline{"metadata": catalog.TypeOutline(objectMetaType())}
			return catalog.Outline{Properties: metadata, AllOf: []catalog.Outline{k.specOutline()}}
		}
		return catalog.Outline{AllOf: []catalog.Outline{k.API.Outline(), k.specOutline()}}
	})
	k.transitions = sync.OnceValue(func() *cel.Validator { return k.API.CRD.Transitions() })
	return k, nil
}

// custom tells that the kind is a custom resource with a schema, so that there is no doubt about its fields.
func (k *kind) custom() bool {
	if k.API == nil {
		return k.Spec != nil
	}
	return k.API.Type == nil
}

func (k *kind) crd() *catalog.CRD {
	if k.API == nil {
		return nil
	}
	return k.API.CRD
}

// create runs the checks that doc.go lists.
func (s *subject) create() {
	k := s.kind
	s.checked = k.API != nil || k.Spec != nil
	faults := k.metadataFaults(s.Data)
	data, found := k.apiLayer(s.Data)
	faults = k.addHints(append(faults, found...), s.Data, k.apiOutline, k.apiRemedy)
	if k.Spec != nil {
		faults = append(faults, k.addHints(k.specLayer(s.Object, data), s.Data, k.specOutline, k.specRemedy)...)
	}
	if s.checked && !slices.ContainsFunc(faults, isError) {
		faults = append(faults, violations(admission.Create(s.ref, data))...)
	}
	for _, path := range s.Repeated {
		faults = append(faults, fault{code: codeRepeatedKey, path: path, warning: !k.custom(),
			message: "key is given more than once, and only the last value would count"})
	}
	s.faults = distinct(slices.Concat(k.faults, faults, annotationFaults(s.Object)))
}

// apiLayer returns the faults, and the object as the API server would hold it. Its spec is a copy if there is a spec layer.
func (k *kind) apiLayer(original map[string]any) (map[string]any, []fault) {
	if crd := k.crd(); crd != nil {
		data, faults := decode(crd, original)
		faults = append(faults, schemaFaults(crd, data)...)
		return data, judgedBy(k.API.Label, append(faults, ruleFaults(crd, data, faults)...))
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
		return data, judgedBy(k.API.Label, jsonFaults(k.API.JSON, data, nil))
	default:
		return data, judgedBy(k.API.Label, objectTypeFaults(k.API.Type, original))
	}
}

func violations(found []admission.Violation) []fault {
	var faults []fault
	for _, v := range found {
		faults = append(faults, fault{code: v.Code, path: v.Path, message: v.Message, hint: v.Hint})
	}
	return faults
}
