package clusters

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/cloud"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// List returns the clusters of the selected apps, and the globs that match no cluster.
func List(loader *snapshot.Loader, clouds cloud.Bindings) (list report.ClusterList, unmatched []string, err error) {
	now, _, err := loader.Load()
	if err != nil {
		return list, nil, err
	}
	r := review.New(now, nil, func(*snapshot.App) review.Rules { return review.Rules{} })
	pairs := Pairs(r)
	for _, pair := range pairs {
		if loader.Selects(pair.App.Now) {
			list.Clusters = append(list.Clusters, pair.listed(clouds.For(pair.Names())))
		}
	}
	for _, a := range r.Apps {
		if !a.Now.IsRendered() && loader.Selects(a.Now) {
			list.NotRendered = append(list.NotRendered, report.NotRendered{
				App: a.Name, Reason: a.Now.Trouble(), Failed: a.Now.Cause() > finding.Skipped,
			})
		}
	}
	return list, Unmatched(clouds, pairs), nil
}

// Unmatched returns the globs that match no cluster.
func Unmatched(clouds cloud.Bindings, pairs []Pair) (globs []string) {
	for _, binding := range clouds {
		if !slices.ContainsFunc(pairs, func(pair Pair) bool { return binding.Matches(pair.Names()) }) {
			globs = append(globs, binding.Glob)
		}
	}
	return globs
}

// Shown masks the stand-ins for encrypted values.
func Shown(text string) string { return sops.ReplaceStandIns(text, redact.Mask) }

// listed takes a nil project for a cluster without a cloud file.
func (p Pair) listed(project *cloud.Project) report.ListedCluster {
	c := p.After
	listed := report.ListedCluster{
		Name: Shown(c.ID.Name), Namespace: Shown(c.ID.Namespace), App: p.App.Name,
		Groups: []report.ListedGroup{}, Addons: addonsOf(p.set, c.Member),
	}
	for _, g := range c.Groups() {
		listed.Groups = append(listed.Groups, listedGroup(c, g, project))
	}
	return listed
}

func listedGroup(c *cloud.Cluster, g *clusterapi.Group, project *cloud.Project) report.ListedGroup {
	server := c.ServerOf(g, project)
	_, unknown := g.Template()
	group := report.ListedGroup{
		Name: Shown(cmp.Or(g.Name, "control-plane")), ControlPlane: g.ControlPlane, Version: Shown(g.Version()),
		Flavor: server.Flavor, Image: server.Image, Unknown: Shown(unknown),
		CoresEach: server.Size.VCPUs, RAMMiBEach: server.Size.RAMMiB,
	}
	switch {
	case !c.HasCount(g):
	case g.Autoscaled:
		group.Autoscaler = &report.Range{Least: g.Min, Most: g.Max}
	default:
		group.Machines = &g.Max
	}
	return group
}

// addonsOf returns the charts that the two addon providers for Cluster API install on a cluster.
func addonsOf(set *kinds.Set, cluster *kinds.Member) (addons []report.ListedAddon) {
	add := func(member *kinds.Member, chart, version string) {
		if member.ID.Namespace == cluster.ID.Namespace {
			name := cmp.Or(member.Text("spec", "releaseName"), member.ID.Name)
			addons = append(addons, report.ListedAddon{Name: Shown(name), Chart: Shown(chart), Version: Shown(version)})
		}
	}
	for _, release := range set.OfKind("addons.stackhpc.com", "HelmRelease") {
		if release.Text("spec", "clusterName") == cluster.ID.Name {
			add(release, release.Text("spec", "chart", "name"), release.Text("spec", "chart", "version"))
		}
	}
	for _, proxy := range set.OfKind("addons.cluster.x-k8s.io", "HelmChartProxy") {
		if selects(tree.Map(proxy.Data, "spec", "clusterSelector"), cluster) {
			add(proxy, proxy.Text("spec", "chartName"), proxy.Text("spec", "version"))
		}
	}
	slices.SortStableFunc(addons, func(a, b report.ListedAddon) int { return strings.Compare(a.Name, b.Name) })
	return addons
}

// selects is false for a selector that is not valid, as the provider installs nothing then.
func selects(written map[string]any, cluster *kinds.Member) bool {
	var decoded metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(written, &decoded) != nil {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(&decoded)
	return err == nil && selector.Matches(labels.Set(tree.Node{Value: cluster.Data}.Strings("metadata.labels")))
}
