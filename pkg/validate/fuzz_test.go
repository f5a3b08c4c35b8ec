package validate_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// FuzzObjects drives the readers of paths and errors: whatever the keys, a finding must name a field that is there.
func FuzzObjects(f *testing.F) {
	f.Add(flavors(1) + "  a/b~ %: {}\n  '': 1\n")
	f.Add(flavors(1) + "'': 1\n<nil>: 1\n")
	f.Add(openStackCluster + "  a.b[0]: 1\n  '.': 1\n  tags: [1, {}]\n")
	f.Add("{apiVersion: example.com/v1, kind: Gadget, metadata: {name: g}, spec: {quota: {'a.b]': 101, '[': x}, disks: [{nam: 1}, 1], template: {metadata: 1}}}")
	f.Add("{apiVersion: example.com/v1, kind: Gadget, metadata: 1, spec: []}")
	f.Add("{apiVersion: apps/v1, kind: Deployment, spec: {containers: [], template: {spec: {containers: [{port: 1}]}}}}")
	opts := validate.Options{Files: open(f, "testdata"), Schemas: []string{"gadget.yaml"}}
	f.Fuzz(func(t *testing.T, text string) {
		objects, err := manifest.Parse("in", []byte(text))
		if err != nil || len(objects) != 1 {
			t.Skip()
		}
		original := runtime.DeepCopyJSON(objects[0].Data)
		var asked paths
		objects[0].Origin = &asked
		result := judge(t, objects, opts)
		equal(t, original, objects[0].Data)
		for _, finding := range result.Findings {
			path := asked[finding.Line-1]
			if _, there := path.Get(original); !there && finding.Code == "unknown-field" && !strings.Contains(finding.Path.String(), `"`) {
				t.Errorf("%s is not in the object", finding.Path)
			}
			if finding.Message == "" {
				t.Errorf("%+v says nothing", finding)
			}
		}
	})
}

// paths is an origin that answers with the number of the question.
type paths []manifest.Path

func (p *paths) Locate(path manifest.Path) manifest.Position {
	*p = append(*p, path)
	return manifest.Position{Line: len(*p)}
}
