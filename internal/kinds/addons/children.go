package addons

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The API groups of the kinds that install something in a cluster.
const (
	providerGroup   = "addons.stackhpc.com"
	clusterAPIGroup = "addons.cluster.x-k8s.io"
	fluxGroup       = "helm.toolkit.fluxcd.io"
	k3sGroup        = "helm.cattle.io"
)

// Child is what an addon installs in one cluster. It is plain data.
type Child struct {
	// Addon is the object that asks for it.
	Addon manifest.ID
	// Cluster is the workload cluster, or empty for the addon's own. KubeVersion is that of its control plane, if known.
	Cluster, KubeVersion string
	// Application would render the same objects. Its source is a chart with its values under helm.valuesObject, or
	// else a directory that the caller must fill with Manifests.
	Application manifest.Object
	Manifests   []byte
	// Secrets are values that come from a Secret, and that no report may show wherever the chart puts them.
	Secrets []string
	// Failure says why it is not known what the addon installs. It is a skip unless the controller would fail too.
	Failure *finding.Failure
}

// IsAddon tells whether an object has a controller install a chart or manifests.
func IsAddon(object manifest.Object) bool { return readerOf(object.Ref()) != nil }

// reader fills in one child of an addon. cluster is nil if Git does not have it.
type reader func(set *kinds.Set, addon, cluster *kinds.Member, child *Child) error

func readerOf(ref manifest.Ref) reader {
	switch ref.Group() + "/" + ref.Kind {
	case providerGroup + "/HelmRelease":
		return readProviderRelease
	case providerGroup + "/Manifests":
		return readProviderManifests
	case clusterAPIGroup + "/HelmChartProxy":
		return readChartProxy
	case clusterAPIGroup + "/ClusterResourceSet":
		return readResourceSet
	case fluxGroup + "/HelmRelease":
		return readFluxRelease
	}
	return nil
}

// Children returns what the addons among an app's objects install. namespace is the app's destination, and others
// are further apps of its cluster, which may hold the addons' values. It runs templates, so it belongs in a worker.
func Children(objects []manifest.Object, namespace string, others ...kinds.App) (children []Child) {
	own := kinds.App{Name: "own", Namespace: namespace, Objects: objects}
	set := kinds.NewSet(kinds.Scopes{}, append(slices.Clip(others), own)...)
	for _, addon := range set.All() {
		read := readerOf(addon.Ref())
		if read == nil || addon.App != own.Name {
			continue
		}
		for _, target := range targetsOf(set, addon) {
			child, cluster := Child{Addon: addon.ID, Cluster: target.Name}, set.Get(target)
			child.KubeVersion = cmp.Or(textOf(cluster, "spec", "topology", "version"),
				textOf(referred(set, cluster, "controlPlaneRef"), "spec", "version"))
			if err := read(set, addon, cluster, &child); err != nil {
				child.Failure = finding.FailureOf(err, finding.Broken)
			}
			children = append(children, child)
		}
	}
	return children
}

// targetsOf returns the clusters that an addon is for. One whose selector matches none in Git still has one child.
func targetsOf(set *kinds.Set, addon *kinds.Member) (targets []manifest.ID) {
	id := manifest.ID{Group: "cluster.x-k8s.io", Kind: "Cluster", Namespace: addon.ID.Namespace}
	switch addon.ID.Group {
	case providerGroup:
		id.Name = addon.Text("spec", "clusterName")
	case clusterAPIGroup:
		var written metav1.LabelSelector
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(tree.Map(addon.Data, "spec", "clusterSelector"), &written)
		selector, err := metav1.LabelSelectorAsSelector(&written)
		for _, cluster := range set.OfKind(id.Group, id.Kind) {
			has := labels.Set{}
			for key, value := range tree.Map(cluster.Data, "metadata", "labels") {
				has[key] = tree.Text(value)
			}
			if err == nil && cluster.ID.Namespace == id.Namespace && selector.Matches(has) {
				targets = append(targets, cluster.ID)
			}
		}
		id.Name = "the clusters of " + addon.ID.Name
	}
	if targets == nil {
		return []manifest.ID{id}
	}
	return targets
}

// referred returns the object that a reference in a Cluster's spec names, or nil.
func referred(set *kinds.Set, cluster *kinds.Member, field string) *kinds.Member {
	if cluster == nil {
		return nil
	}
	ref := tree.Map(cluster.Data, "spec", field)
	group := cmp.Or(tree.Text(ref, "apiGroup"), manifest.Ref{APIVersion: tree.Text(ref, "apiVersion")}.Group())
	return set.Get(cluster.Beside(group, tree.Text(ref, "kind"), tree.Text(ref, "name")))
}

func textOf(member *kinds.Member, keys ...string) string {
	if member == nil {
		return ""
	}
	return member.Text(keys...)
}

// parseValues reads a document of Helm values.
func parseValues(where, text string) (map[string]any, error) {
	docs, err := manifest.Decode(where, []byte(text))
	if err == nil && len(docs) == 0 {
		return nil, nil
	}
	if err == nil && tree.Map(docs[0].Value) != nil {
		return tree.Map(docs[0].Value), nil
	}
	if sops.IsStandIn(text) {
		return nil, finding.Skip("its values are encrypted, or come from the live cluster")
	}
	return nil, fmt.Errorf("the values in %s", cmp.Or(err, errors.New(where+" are no map")).Error())
}

// noteSecrets takes values that a Secret holds. Unless all of them count, it keeps those that may be credentials.
func (c *Child) noteSecrets(values any, all bool) {
	manifest.Walk(values, func(at manifest.Path, value any) {
		if text, isText := value.(string); isText && !sops.IsStandIn(text) && (all || !redact.MayShow(values, at)) {
			c.Secrets = append(c.Secrets, text)
		}
	})
}

// install gives a child its Application.
func (c *Child) install(namespace string, source map[string]any) {
	c.Application = manifest.Object{Origin: manifest.Position{}, Data: map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": map[string]any{"name": c.Addon.Name},
		"spec": map[string]any{
			"project": "default", "source": source,
			"destination": map[string]any{"name": c.Cluster, "namespace": cmp.Or(namespace, "default")},
			"syncPolicy":  map[string]any{"syncOptions": []any{apply.ByHelm}},
		},
	}}
}

// chartSource takes a chart's repository as Helm does.
func chartSource(repository, chart, version string) map[string]any {
	return map[string]any{
		"repoURL": strings.TrimPrefix(repository, "oci://"), "chart": chart, "targetRevision": cmp.Or(version, "*"),
	}
}

// installChart returns the source's helm section. A chart's tests are no part of its release.
func (c *Child) installChart(namespace, release string, source, values map[string]any) map[string]any {
	helm := map[string]any{"releaseName": release, "valuesObject": values, "skipTests": true}
	source["helm"] = helm
	c.install(namespace, source)
	return helm
}

// ManifestsURL is the repository of a child that installs manifests.
const ManifestsURL = "https://manifests.invalid/addon"

func (c *Child) installManifests(namespace string, documents []string) {
	// No text at all would come back from a worker as nil, which stands for a chart.
	c.Manifests = []byte(cmp.Or(strings.Join(documents, "\n---\n"), "\n"))
	digest := fmt.Sprintf("%x", sha256.Sum256(c.Manifests))
	c.install(namespace, map[string]any{"repoURL": ManifestsURL, "path": ".", "name": digest})
}
