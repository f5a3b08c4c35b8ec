package addons_test

import (
	"slices"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func TestAnAddonGetsWhatItNamesAndNothingElse(t *testing.T) {
	parse := func(text string) []manifest.Object {
		objects, err := manifest.Parse("a.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return objects
	}
	index := addons.Index{}
	index.Add(kinds.App{Name: "own", Objects: parse(`{apiVersion: v1, kind: Secret, metadata: {name: values}}`)})
	index.Add(kinds.App{Name: "other", Objects: parse(`apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Secret, metadata: {name: values}}
- {apiVersion: v1, kind: Secret, metadata: {name: unnamed}}
- {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: a}, spec: {controlPlaneRef: {name: plane}}}
- {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: b}}
- {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, metadata: {name: plane}}`)})
	for addon, want := range map[string][]string{
		"apiVersion: addons.stackhpc.com/v1alpha1\nkind: HelmRelease\n" +
			"spec: {clusterName: a, valuesSources: [{secret: {name: values}}]}": {
			"other Cluster/a", "other Secret/values", "other KubeadmControlPlane/plane", "own Secret/values",
		},
		"apiVersion: addons.cluster.x-k8s.io/v1alpha1\nkind: HelmChartProxy\nspec: {clusterSelector: {}}": {
			"other Cluster/a", "other Cluster/b", "other KubeadmControlPlane/plane",
		},
	} {
		var got []string
		for _, input := range index.Inputs(parse(addon), "own") {
			got = append(got, input.Name+" "+input.Objects[0].Ref().String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", addon, got, want)
		}
	}
}
