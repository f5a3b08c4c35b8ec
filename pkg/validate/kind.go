package validate

import (
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
)

// kind is what the objects of one version of a kind share.
type kind struct {
	catalog.Match
	gvk schema.GroupVersionKind
	cluster
	// versions are those in which the cluster has the kind. It is nil if they are not known.
	versions []string
	// faults apply to every object of the kind.
	faults []finding.Finding
	// labels are for Result.Schemas.
	labels []string
	// drifts tells that a sync plugin's spec schema lacks cloudCredentialsRef.
	drifts bool
	// ofSchema are the findings about the spec schema itself.
	ofSchema []finding.Finding
	// goodLabels spares the regular expressions: most objects of a kind have the same labels.
	goodLabels sync.Map

	outline     func() catalog.Outline
	transitions func() *cel.Validator
}

func loadKind(schemas *catalog.Catalog, query catalog.Query, cluster cluster, opts Options) (*kind, error) {
	gvk := query.GroupVersionKind
	match, err := schemas.Find(query)
	if err != nil {
		return nil, err
	}
	k := &kind{Match: match, gvk: gvk, cluster: cluster}
	k.versions = append(cluster.versionsOf(gvk.GroupKind()), schemas.SuppliedVersions(gvk.GroupKind())...)
	if k.faults, err = k.identityFaults(schemas, query.SyncDir); err != nil {
		return nil, err
	}
	name := gvk.Kind + " " + gvk.GroupVersion().String()
	if k.API != nil {
		k.labels = append(k.labels, name+": "+k.API.Label)
	}
	if k.Spec != nil {
		k.labels = append(k.labels, name+", spec: "+k.Spec.Label)
		k.drifts = k.Spec.Credentials != nil && k.Spec.Property(catalog.CredentialsField) == nil
	}
	if k.drifts {
		k.ofSchema = []finding.Finding{{
			Severity: finding.Warning, Code: finding.SchemaDrift, File: k.Spec.File,
			Message: "this schema lacks spec." + catalog.CredentialsField + ", which the CRD of " + gvk.Kind + " requires",
			Hint:    "the field is checked all the same; add it so that editors accept it",
		}}
	}
	switch {
	case opts.ForSync:
		// A sync has no use for the typos in a schema or in its name.
	case k.Spec != nil && k.Spec.Typos != nil:
		k.ofSchema = append(k.ofSchema, k.Spec.Typos()...)
	default:
		k.ofSchema = schemas.Misnamed(query.Kind, query.SyncDir)
	}
	k.outline = sync.OnceValue(func() catalog.Outline {
		outline := match.Outline()
		if k.API == nil {
			metadata := map[string]catalog.Outline{"metadata": catalog.TypeOutline(objectMetaType())}
			outline.AllOf = []catalog.Outline{{Properties: metadata}}
		}
		return outline
	})
	k.transitions = sync.OnceValue(func() *cel.Validator { return k.API.CRD.Transitions() })
	return k, nil
}

// specOutline leaves out the API layer, which may have the very field that the spec layer lacks.
func (k *kind) specOutline() catalog.Outline { return catalog.Match{Spec: k.Spec}.Outline() }

// custom tells that the kind is a custom resource with a binding schema, so that there is no doubt about its fields.
func (k *kind) custom() bool {
	if k.API == nil {
		return k.Spec != nil
	}
	return !k.API.Advisory
}

func (k *kind) isKubernetes() bool { return k.API != nil && k.API.Label == catalog.KubernetesLabel }

func (k *kind) crd() *catalog.CRD {
	if k.API == nil {
		return nil
	}
	return k.API.CRD
}
