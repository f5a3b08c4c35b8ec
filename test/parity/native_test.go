package parity

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// forEachRelease runs a test for each release of Argo CD whose Helm is at hand.
func forEachRelease(t *testing.T, test func(t *testing.T, release string)) {
	for _, release := range slices.Sorted(maps.Keys(shippedHelm)) {
		t.Run(shippedHelm[release], func(t *testing.T) { test(t, release) })
	}
}

// TestNativeGenerated compares half of PARITY_APPS charts for each release.
func TestNativeGenerated(t *testing.T) {
	runner := NewRunner(t)
	first, count := number(t, "PARITY_SEED", "1"), number(t, "PARITY_APPS", "200")/2
	forEachRelease(t, func(t *testing.T, release string) {
		var refused atomic.Uint64
		t.Cleanup(func() {
			t.Logf("both sides refused %d of %d charts", refused.Load(), count)
			if count >= 50 && refused.Load() > count/4 {
				t.Error("too many of the generated charts fail for the comparison to mean much")
			}
		})
		for seed := first; seed < first+count; seed++ {
			t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
				t.Parallel()
				app := GenerateNative(seed)
				if app.ArgoCD = release; runner.Agree(t, app).BothFailed() {
					refused.Add(1)
				}
			})
		}
	})
}

// TestNativeCharts compares each chart in the directory PARITY_CHARTS, alone and as the dependency of another.
// The charts must hold their dependencies.
func TestNativeCharts(t *testing.T) {
	runner := NewRunner(t)
	if os.Getenv("PARITY_CHARTS") == "" {
		t.Skip("PARITY_CHARTS names no directory of charts")
	}
	found, _ := filepath.Glob(filepath.Join(os.Getenv("PARITY_CHARTS"), "*", "Chart.yaml"))
	forEachRelease(t, func(t *testing.T, release string) {
		var rendered, objects atomic.Int64
		t.Cleanup(func() {
			t.Logf("of %d charts, alone and wrapped, both sides gave %d renders with %d objects",
				len(found), rendered.Load(), objects.Load())
			if rendered.Load() == 0 {
				t.Error("no chart rendered, so nothing was compared")
			}
		})
		for _, name := range found {
			for _, shape := range []string{"alone", "wrapped"} {
				t.Run(filepath.Base(filepath.Dir(name))+"-"+shape, func(t *testing.T) {
					t.Parallel()
					app := realChart(t, filepath.Dir(name), shape)
					app.ArgoCD = release
					comparison := runner.Compare(t, app)
					// Helm gives a map's keys in one of few orders, so two runs may agree by chance.
					for runs := 0; runs < 20 && comparison.Difference() != ""; runs++ {
						comparison.withoutRandom(result(t, app, runTools))
					}
					if difference := comparison.Difference(); difference != "" {
						t.Error(difference)
					} else if !comparison.BothFailed() {
						rendered.Add(1)
						objects.Add(int64(len(comparison.Tools.Objects)))
					}
				})
			}
		}
	})
}

func realChart(t *testing.T, dir, shape string) App {
	t.Helper()
	app, files, into := App{Dir: "app", Files: map[string]string{}}, readTree(t, os.DirFS(dir)), "app/"
	if shape == "wrapped" {
		var chart struct{ Name, Version string }
		if err := yaml.Unmarshal([]byte(files["Chart.yaml"]), &chart); err != nil {
			t.Fatal(err)
		}
		into = "app/charts/inner/"
		app.Files["app/Chart.yaml"] = fmt.Sprintf(
			"{apiVersion: v2, name: wrapper, version: 1.0.0, dependencies: [{name: %q, version: %q}]}",
			chart.Name, chart.Version)
	}
	for name, text := range files {
		app.Files[into+name] = text
	}
	return app
}

// withoutRandom blanks, on both sides, the strings that a second run of the real tools gives otherwise.
func (c Comparison) withoutRandom(again Result) {
	for i := range min(len(c.Tools.Objects), len(c.Product.Objects), len(again.Objects)) {
		manifest.Walk(again.Objects[i], func(at manifest.Path, value any) {
			first, _ := at.Get(c.Tools.Objects[i])
			if _, isText := value.(string); !isText || reflect.DeepEqual(first, value) {
				return
			}
			for _, object := range []map[string]any{c.Tools.Objects[i], c.Product.Objects[i]} {
				switch parent, _ := at[:len(at)-1].Get(object); parent := parent.(type) {
				case map[string]any:
					parent[at[len(at)-1].Key] = "random"
				case []any:
					clear(parent)
				}
			}
		})
	}
}
