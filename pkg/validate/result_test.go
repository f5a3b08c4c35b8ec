package validate_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// countingOrigin stands for an origin that renders again, and counts how often it would.
type countingOrigin struct{ renders *int }

func (o countingOrigin) Locate(manifest.Path) manifest.Position {
	*o.renders++
	return manifest.Position{File: "exact.yaml", Line: 7}
}

func (countingOrigin) Roughly() manifest.Position { return manifest.Position{File: "rough.yaml"} }

func TestOnlyShownFindingsAreLocated(t *testing.T) {
	renders := 0
	var objects []manifest.Object
	for i := range 30 {
		// The last object has an error. Each of the others but the first is a duplicate, which is a warning.
		name := "twin"
		if i == 29 {
			name = "not/a/name"
		}
		data := map[string]any{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": name}}
		objects = append(objects, manifest.Object{Data: data, Origin: countingOrigin{&renders}})
	}
	inspection, err := validate.Inspect(objects, validate.Options{})
	if err != nil || renders != 0 {
		t.Fatalf("Inspect asked for %d positions; error %v", renders, err)
	}

	for _, test := range []struct {
		budget      finding.Budget
		wantRenders int
		wantFile    string
	}{
		{finding.Budget{Shown: 1}, 1, "exact.yaml"},
		{finding.Budget{Time: time.Hour, Render: 2 * time.Hour}, 0, "rough.yaml"},
		{finding.Budget{}, 1 + 2*28, "exact.yaml"},
	} {
		t.Run(fmt.Sprintf("%+v", test.budget), func(t *testing.T) {
			renders = 0
			result := validate.Options{}.Conclude(inspection, test.budget)
			if !result.Failed || len(result.Findings) != 29 {
				t.Fatalf("failed is %v with %d findings, want true with 29", result.Failed, len(result.Findings))
			}
			if first := result.Findings[0]; first.Severity != finding.Error || first.File != test.wantFile {
				t.Errorf("the first finding is %+v, want the error in %s", first, test.wantFile)
			}
			if renders != test.wantRenders {
				t.Errorf("%d positions were asked for, want %d", renders, test.wantRenders)
			}
		})
	}
}
