package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func TestLevels(t *testing.T) {
	for _, test := range []struct {
		level, floor, annotation finding.Level
		// What becomes of an object with an error, and of one with a warning.
		ofError, ofWarning string
	}{
		{"", "", "", "error, fails", "warning"},
		{"strict", "", "", "error, fails", "warning, fails"},
		{"warn", "", "", "warning", "warning"},
		{"off", "", "", "", ""},
		{"off", "warn", "", "warning", "warning"},
		{"warn", "strict", "", "error, fails", "warning, fails"},
		{"strict", "", "warn", "warning", "warning"},
		{"enforce", "", "off", "", ""},
		{"enforce", "warn", "off", "warning", "warning"},
		{"strict", "enforce", "off", "error, fails", "warning"},
		{"off", "", "warn", "", ""},
	} {
		for field, want := range map[string]string{"namespace: Bad": test.ofError, "lables: {}": test.ofWarning} {
			text := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, %s, annotations: {cmp-ytt/validation: %q}}}", field, test.annotation)
			result := judge(t, parse(t, "a", text), validate.Options{Level: test.level, Floor: test.floor})
			var got []string
			for _, f := range result.Findings {
				got = append(got, string(f.Severity))
			}
			if result.Failed {
				got = append(got, "fails")
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("%+v, with %s: got %q", test, field, got)
			}
			if (want == "") != (result.Summary.Unchecked == 1) {
				t.Errorf("%+v, with %s: got %+v", test, field, result.Summary)
			}
		}
	}
}

func TestParseLevel(t *testing.T) {
	level, err := finding.ParseLevel("warn")
	if level != finding.Warn || err != nil {
		t.Errorf("got %q, %v", level, err)
	}
	_, err = finding.ParseLevel("")
	equal(t, `"" is not a validation level; use strict, enforce, warn or off`, fmt.Sprint(err))
}

func TestUnquotedCountsOnlyInASyncPluginsSpec(t *testing.T) {
	objects := parse(t, "a", strings.Replace(flavors(1), "auto", `"on"`, 1)+"---\n"+openStackCluster)
	objects[0].Unquoted = []manifest.Path{manifest.Keys("spec", "meta_info", "vni_alloc"), manifest.Keys("metadata", "name")}
	objects[1].Unquoted = []manifest.Path{manifest.Keys("spec", "identityRef", "name")}
	equal(t, "a:14 warning unquoted-scalar spec.meta_info.vni_alloc: only kustomize reads this bare word as a string, "+
		"and every other YAML reader takes it for a boolean; quote it\n", lines(judge(t, objects, validate.Options{}).Findings))
}

type untraceable struct{ t *testing.T }

func (u untraceable) Locate(manifest.Path) manifest.Position {
	u.t.Error("a valid object was located, which may cost a render")
	return manifest.Position{}
}

func TestValidObjectsAreNotLocated(t *testing.T) {
	objects := parse(t, "a", flavors(3)+"---\n"+clusterChart())
	for i := range objects {
		objects[i].Origin = untraceable{t}
	}
	equal(t, validate.Summary{Objects: 39, Valid: 23, Unchecked: 16}, judge(t, objects, validate.Options{}).Summary)
}
