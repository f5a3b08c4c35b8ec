package appset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The cluster that Argo CD itself runs in. It needs no Secret.
const (
	InClusterName   = "in-cluster"
	InClusterServer = "https://kubernetes.default.svc"
)

// NeedsSecrets is the Need of a set whose clusters are not known.
const NeedsSecrets = "no cluster Secret is among the rendered objects; name a file of them with --clusters"

// readsSecret matches a template that takes a label or an annotation from a cluster's Secret.
var readsSecret = lazy.Regexp(`\{\{[^}]*metadata\.(labels|annotations)`)

// Cluster is what a cluster Secret says, without its credentials.
type Cluster struct {
	Name, Server, Project string
	// Namespace, Labels and Annotations are the Secret's.
	Namespace           string
	Labels, Annotations map[string]string
}

// ClusterOf reads a Secret that registers a cluster with Argo CD. It reports false for any other object.
func ClusterOf(object manifest.Object) (Cluster, bool) {
	secretType := object.Text("metadata", "labels", "argocd.argoproj.io/secret-type")
	if object.Text("apiVersion") != "v1" || object.Text("kind") != "Secret" || secretType != "cluster" {
		return Cluster{}, false
	}
	entry := func(key string) string {
		_, text := kinds.SecretValue(object, key)
		return text
	}
	return Cluster{
		Name: entry("name"), Server: entry("server"), Project: entry("project"),
		Namespace:   object.Text("metadata", "namespace"),
		Labels:      stringMap(object, "labels"),
		Annotations: stringMap(object, "annotations"),
	}, true
}

func stringMap(object manifest.Object, field string) map[string]string {
	texts := map[string]string{}
	for key, entry := range tree.Map(object.Data, "metadata", field) {
		texts[key] = tree.Text(entry)
	}
	return texts
}

// NeedsClusters tells whether a set has a clusters generator, at any depth.
func NeedsClusters(set manifest.Object) bool { return hasClustersGenerator(set.Data["spec"]) }

func hasClustersGenerator(holder any) bool {
	return slices.ContainsFunc(tree.List(holder, "generators"), func(entry any) bool {
		return tree.Get(entry, "clusters") != nil ||
			hasClustersGenerator(tree.Get(entry, "matrix")) || hasClustersGenerator(tree.Get(entry, "merge"))
	})
}

func (e *expansion) clusters(g generator) ([]parameters, error) {
	var spec struct {
		Selector metav1.LabelSelector `json:"selector"`
		Values   map[string]string    `json:"values"`
		FlatList bool                 `json:"flatList"`
	}
	if err := argocd.Recode(g.body, &spec); err != nil {
		return nil, err
	}
	wanted, err := metav1.LabelSelectorAsSelector(&spec.Selector)
	if err != nil {
		return nil, faultAt(g.path().Key("selector"), err)
	}
	if e.Clusters == nil {
		e.report(faultAt(g.path(), finding.Skip(NeedsSecrets)))
	}
	// Argo CD's own cluster is known without a Secret, unless the set shows that there is one.
	hasSecret := e.Clusters == nil && readsSecret().MatchString(fmt.Sprint(e.set.Data["spec"]))
	var sets []parameters
	isOwn := func(cluster Cluster) bool { return strings.TrimRight(cluster.Server, "/") == InClusterServer }
	if wanted.Empty() && !hasSecret && !slices.ContainsFunc(e.Clusters, isOwn) {
		sets = append(sets, Cluster{Name: InClusterName, Server: InClusterServer}.identity())
	}
	for _, cluster := range e.Clusters {
		if wanted.Matches(labels.Set(cluster.Labels)) {
			sets = append(sets, e.clusterParameters(cluster))
		}
	}
	if err := e.addValues(g, spec.Values, sets); err != nil || !spec.FlatList {
		return sets, err
	}
	return []parameters{{"clusters": sets}}, nil
}

func (c Cluster) identity() parameters {
	return parameters{"name": c.Name, "nameNormalized": normalize(c.Name), "server": c.Server, "project": c.Project}
}

func (e *expansion) clusterParameters(cluster Cluster) parameters {
	params, metadata := cluster.identity(), parameters{}
	e.addMap(metadata, "labels", maps.Clone(cluster.Labels))
	e.addMap(metadata, "annotations", maps.Clone(cluster.Annotations))
	if e.spec.GoTemplate {
		params["metadata"] = metadata
		return params
	}
	for name, value := range metadata {
		params["metadata."+name] = value
	}
	return params
}
