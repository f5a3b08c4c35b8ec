package helm

import (
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
)

// Version is that of the Helm which a release of Argo CD ships, such as 3.19.4. Empty is the linked Helm 3.
type Version string

// program is all that differs between versions of Helm. A chart is in Helm 3's types for each of them.
type program struct {
	// resolve applies conditions, aliases and imports to a chart.
	resolve func(root *chart.Chart, user map[string]any) error
	// coalesce returns a copy of the user's values with the charts' defaults.
	coalesce func(root *chart.Chart, user map[string]any) (chartutil.Values, error)
	render   func(root *chart.Chart, top chartutil.Values) (map[string]string, error)

	installOrder []string
	// extraAPIs and lackedAPIs say how its built-in list differs from that of the linked client-go.
	extraAPIs, lackedAPIs []string
	// readsOneDocument is set if it ignores all but the first document of a values file.
	readsOneDocument bool
	// needsUTF8 is set if it fails on values in UTF-16.
	needsUTF8 bool
	// keepsEnd is set if it keeps the white space at the end of a template's output.
	keepsEnd bool
}

func (v Version) program() program {
	p := program{
		resolve: func(root *chart.Chart, user map[string]any) error {
			return chartutil.ProcessDependenciesWithMerge(root, user)
		},
		coalesce: chartutil.CoalesceValues, render: engine.Engine{EnableDNS: true}.Render,
		installOrder: releaseutil.InstallOrder,
	}
	if v == "" {
		return p
	}
	if strings.HasPrefix(string(v), "4.") {
		p = helm4()
		p.needsUTF8 = true
		p.extraAPIs = []string{"scheduling.k8s.io/v1alpha2"}
	} else {
		p.coalesce, p.readsOneDocument = coalesceDroppingNulls, true
		p.extraAPIs = []string{
			"autoscaling/v2beta1", "autoscaling/v2beta2", "scheduling.k8s.io/v1alpha1", "storagemigration.k8s.io/v1alpha1",
		}
		p.lackedAPIs = []string{"storagemigration.k8s.io/v1beta1"}
	}
	p.lackedAPIs = append(p.lackedAPIs,
		"lifecycle.k8s.io/v1alpha1", "scheduling.k8s.io/v1alpha3", "storagemigration.k8s.io/v1")
	if strings.HasPrefix(string(v), "3.18.") {
		p.extraAPIs = append(p.extraAPIs, "networking.k8s.io/v1alpha1")
		p.lackedAPIs = append(p.lackedAPIs, "resource.k8s.io/v1")
	}
	return p
}

// checkSaved refuses a chart's file that the plugin converts, and that Argo CD's Helm cannot take as it is saved.
func (v Version) checkSaved(inner, name string, saved []byte) error {
	if v == "" {
		return nil
	}
	isManifest := isForCluster(inner) && manifestfile.HasExtension(inner)
	if input.IsUTF16(saved) && (isManifest || inner == schemaFile || inner == ValuesFile && v.program().needsUTF8) {
		return input.RefuseUTF16(name)
	}
	if isManifest {
		return input.CheckSaved(name, saved)
	}
	return nil
}

// capabilities returns what templates are told of Helm and of a cluster.
func (v Version) capabilities(kube chartutil.KubeVersion, apis []string) *chartutil.Capabilities {
	p, all := v.program(), chartutil.DefaultCapabilities.Copy()
	isLacked := func(api string) bool { return slices.Contains(p.lackedAPIs, api) }
	all.APIVersions = slices.Concat(slices.DeleteFunc(slices.Clone(all.APIVersions), isLacked), p.extraAPIs, apis)
	all.KubeVersion = kube
	if v != "" {
		all.HelmVersion.Version = "v" + string(v)
	}
	return all
}

// coalesceDroppingNulls is CoalesceValues as Helm 3.18 and 3.19 have it: a null removes a nested default even if that
// is null too. So a subchart loses its null defaults, which its parent has taken in and hands back to it. The linked
// Helm does the work, one chart at a time, with another default in place of each such null.
func coalesceDroppingNulls(of *chart.Chart, given map[string]any) (chartutil.Values, error) {
	alone := &chart.Chart{Metadata: of.Metadata, Values: values.Merge(nil, of.Values)}
	own := maps.Clone(alone.Values)
	for _, sub := range of.Dependencies() {
		alone.AddDependency(&chart.Chart{Metadata: sub.Metadata})
		delete(own, sub.Name())
	}
	fillNulls(own, given)
	merged, err := chartutil.CoalesceValues(alone, given)
	for _, sub := range of.Dependencies() {
		if err == nil {
			var inner map[string]any
			inner, err = coalesceDroppingNulls(sub, merged[sub.Name()].(map[string]any))
			merged[sub.Name()] = inner
		}
	}
	return merged, err
}

// fillNulls replaces each default that is null where the given value is null too.
func fillNulls(defaults, given map[string]any) {
	for key, value := range given {
		standard, found := defaults[key]
		if found && standard == nil && value == nil {
			defaults[key] = false
		} else if inner, isMap := standard.(map[string]any); isMap {
			innerGiven, _ := value.(map[string]any)
			fillNulls(inner, innerGiven)
		}
	}
}
