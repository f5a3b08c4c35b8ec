package kustomize

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func TestOnlyAChangedFieldTakesASecondBuild(t *testing.T) {
	objects, err := newBuild(t, t.TempDir(), map[string]string{
		"top/app/a.yaml": "apiVersion: v1\nkind: A\nmetadata: {name: a}\nkept: 1\npatched: 1\n",
		"top/app/kustomization.yaml": "resources: [a.yaml]\nnamespace: east\npatches:\n- target: {kind: A}\n" +
			"  patch: |\n    - {op: replace, path: /patched, value: 2}\n",
	}).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	origin, _ := objects[0].Origin.(tracedOrigin)
	for _, field := range []struct {
		key, want string
		isTraced  bool
	}{{"kept", "top/app/a.yaml:4", false}, {"patched", "top/app/kustomization.yaml:6", true}} {
		got := origin.Locate(manifest.Keys(field.key)).String()
		if isTraced := origin.found != nil; got != field.want || isTraced != field.isTraced {
			t.Errorf("%s is at %s, traced %v; want %s, traced %v", field.key, got, isTraced, field.want, field.isTraced)
		}
	}
}
