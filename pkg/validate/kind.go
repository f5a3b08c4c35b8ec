package validate

import (
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/openstack"
)

// kind is what the objects of one version of a kind share.
type kind struct {
	catalog.Match
	gvk schema.GroupVersionKind
	// release is the cluster's, and versions are those in which it has the kind. Either is nil if it is not known.
	release  *version.Version
	versions []string
	// faults apply to every object of the kind.
	faults []finding.Finding
	// labels are for Result.Schemas.
	labels []string
	// credentials judges a sync plugin's cloudCredentialsRef where a repository's spec schema cannot be relied on to.
	credentials *catalog.Spec
	// drifts tells that the spec schema lacks that field.
	drifts bool
	// typos are those in the spec schema or in its name, which a sync has no use for.
	typos []finding.Finding
	// goodLabels spares the regular expressions: most objects of a kind have the same labels.
	goodLabels sync.Map

	apiOutline, specOutline func() catalog.Outline
	transitions             func() *cel.Validator
}

func loadKind(schemas *catalog.Catalog, query catalog.Query, cluster cluster, opts Options) (*kind, error) {
	gvk := query.GroupVersionKind
	match, err := schemas.Find(query)
	if err != nil {
		return nil, err
	}
	k := &kind{Match: match, gvk: gvk, release: cluster.release}
	k.versions = append(cluster.versionsOf(gvk.GroupKind()), schemas.SuppliedVersions(gvk.GroupKind())...)
	if k.faults, err = k.identityFaults(schemas, query.SyncDir, cluster); err != nil {
		return nil, err
	}
	name := gvk.Kind + " " + gvk.GroupVersion().String()
	if k.API != nil {
		k.labels = append(k.labels, name+": "+k.API.Label)
	}
	if k.Spec != nil {
		k.labels = append(k.labels, name+", spec: "+k.Spec.Label)
	}
	if k.Spec != nil && k.Spec.File != "" && openstack.IsSyncPlugin(gvk.Group) {
		k.drifts = k.Spec.Property(catalog.CredentialsField) == nil
		if k.credentials, err = catalog.Credentials(); err != nil {
			return nil, err
		}
	}
	switch {
	case opts.ForSync:
	case k.Spec != nil && k.Spec.Typos != nil:
		k.typos = k.Spec.Typos()
	default:
		k.typos = schemas.Misnamed(query.Kind, query.SyncDir)
	}
	k.specOutline = sync.OnceValue(func() catalog.Outline {
		if k.Spec == nil {
			return catalog.Outline{}
		}
		spec := k.Spec.Outline()
		if k.credentials != nil {
			fields := map[string]catalog.Outline{catalog.CredentialsField: k.credentials.Outline()}
			spec.AllOf = append(spec.AllOf, catalog.Outline{Properties: fields})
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
