package addons_test

import (
	"slices"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func TestOnlyCredentialsInTheProvidersSecretsAreHidden(t *testing.T) {
	docs, err := manifest.Decode("addon.yaml", []byte(`
{apiVersion: addons.stackhpc.com/v1alpha1, kind: HelmRelease, metadata: {name: a},
 spec: {clusterName: lab, valuesSources: [{secret: {name: a}}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {values.yaml: '{size: small, auth: {word: canary}}'}}
`))
	if err != nil {
		t.Fatal(err)
	}
	var objects []manifest.Object
	for _, doc := range docs {
		data, _ := doc.Value.(map[string]any)
		objects = append(objects, manifest.Object{Data: data})
	}
	children := addons.Children(objects, "lab")
	if len(children) != 1 || !slices.Equal(children[0].Secrets, []string{"canary"}) {
		t.Errorf("got %+v, want one addon whose only secret is canary", children)
	}
}
