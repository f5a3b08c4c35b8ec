package experiment_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// ways are how a template may get at the key live of a block, and at no other key of it.
var ways = []string{
	`{{ .Values.BLOCK.live }}`,
	`{{ with .Values.BLOCK }}{{ .live }}{{ end }}`,
	`{{ $block := .Values.BLOCK }}{{ if $block.live }}yes{{ end }}`,
	`{{ index .Values "BLOCK" "live" }}`,
	`{{ dig "BLOCK" "live" "" .Values.AsMap }}`,
	`{{ hasKey .Values.BLOCK "live" }}`,
	`{{ (merge (dict) .Values.BLOCK).live }}`,
	`{{ (deepCopy .Values.BLOCK).live }}`,
	`{{ (toYaml .Values.BLOCK | fromYaml).live }}`,
	`{{ pick .Values.BLOCK "live" | toJson | sha256sum }}`,
	`{{ pick .Values.BLOCK "live" | toYaml | b64enc }}`,
	`{{ tpl "{{ .Values.BLOCK.live }}" . }}`,
	`{{ (include "copied" .Values.BLOCK | fromYaml).live }}`,
	`{{ range $key, $value := .Values.BLOCK }}{{ if hasPrefix "li" $key }}{{ $value }}{{ end }}{{ end }}`,
}

// generated writes a chart that reads one key in each of some blocks, and returns values with dead keys among those.
func generated(tb testing.TB, random *rand.Rand, blocks int) (dir string, given map[string]any, dead []string) {
	text := `{{ define "copied" }}{{ range $key := keys . }}{{ dict $key (get $ $key) | toYaml | nindent 0 }}` +
		"{{ end }}{{ end }}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"
	lines, given := []string{text}, map[string]any{}
	for i := range blocks {
		name := fmt.Sprint("block", i)
		data := func() any { return []any{true, 1 + random.IntN(3), "same", name}[random.IntN(4)] }
		block := map[string]any{"live": data()}
		way := strings.ReplaceAll(ways[random.IntN(len(ways))], "BLOCK", name)
		lines, given[name] = append(lines, fmt.Sprintf("  %s: '%s'\n", name, way)), block
		if random.IntN(3) == 0 {
			block["dead"], dead = data(), append(dead, name+".dead")
		}
	}
	dir = tb.TempDir()
	for name, text := range map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", "templates/a.yaml": strings.Join(lines, ""),
	} {
		name = filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(name), 0o700) != nil || os.WriteFile(name, []byte(text), 0o600) != nil {
			tb.Fatal("cannot write", name)
		}
	}
	return dir, given, slices.Sorted(slices.Values(dead))
}

// start returns a function that renders a chart with some values. All its renders have the same random values.
func start(tb testing.TB, dir string) func(given map[string]any) (*experiment.Subject, error) {
	renderer := render.New(render.Options{})
	tb.Cleanup(renderer.Close)
	app := experiment.NewApp(tb.Context(), renderer, nil, func() func() { return func() {} })
	return func(given map[string]any) (*experiment.Subject, error) {
		text, _ := json.Marshal(given)
		source := render.Source{Root: workspace.Root{Dir: dir}, Dir: ".", Facts: render.Facts{Name: "a"}}
		source.HelmValues = string(text)
		subjects, err := app.Revision([]render.Source{source}).Subjects()
		if err != nil {
			return nil, err
		}
		return subjects[0], nil
	}
}

func unusedIn(tb testing.TB, dir string, given map[string]any) (keys []string) {
	subject, err := start(tb, dir)(given)
	if err != nil {
		tb.Fatal(err)
	}
	for _, usage := range subject.Usages() {
		if !usage.IsUsed && usage.Setting != "" {
			keys = append(keys, usage.Key.String())
		}
	}
	if subject.IsIncomplete {
		tb.Error("the search is incomplete")
	}
	return slices.Sorted(slices.Values(keys))
}

func TestEveryPlantedKeyIsFound(t *testing.T) {
	for seed := range uint64(12) {
		dir, given, dead := generated(t, rand.New(rand.NewPCG(seed, 1)), 60)
		if found := unusedIn(t, dir, given); !slices.Equal(found, dead) {
			t.Errorf("seed %d: found %v, want %v", seed, found, dead)
		}
	}
}

// TestEveryPlantedKeyIsFoundInRealCharts takes each chart in the directory that CMP_TEST_CHARTS names. A chart may
// pass a block on whole, so a render with each planted key tells whether that is dead.
func TestEveryPlantedKeyIsFoundInRealCharts(t *testing.T) {
	charts, _ := filepath.Glob(filepath.Join(os.Getenv("CMP_TEST_CHARTS"), "*", "Chart.yaml"))
	if len(charts) == 0 {
		t.Skip("CMP_TEST_CHARTS names no directory of charts")
	}
	for _, chart := range charts {
		t.Run(filepath.Base(filepath.Dir(chart)), func(t *testing.T) {
			with := start(t, filepath.Dir(chart))
			plain, err := with(nil)
			if err != nil {
				t.Skip("it does not render with its defaults: ", err)
			}
			var blocks []manifest.Path
			manifest.Walk(plain.Readers[0].Final, func(at manifest.Path, value any) {
				if _, isMap := value.(map[string]any); isMap && !strings.Contains(at.String(), "[") {
					blocks = append(blocks, at)
				}
			})
			random, given, isDead := rand.New(rand.NewPCG(1, 1)), map[string]any{}, map[string]bool{}
			for i := range 12 {
				key, more := blocks[random.IntN(len(blocks))].Key(fmt.Sprint("planted", i)), values.Copy(given)
				values.Put(more, key, []any{true, 2, "text"}[i%3])
				if next, err := with(more); err == nil {
					isDead[key.String()] = len(experiment.Compare(plain.Objects, next.Objects)) == 0
					given, plain = more, next
				}
			}
			planted := len(isDead)
			maps.DeleteFunc(isDead, func(_ string, dead bool) bool { return !dead })
			t.Logf("%d of %d planted keys are dead", len(isDead), planted)
			dead := slices.Sorted(maps.Keys(isDead))
			if found := unusedIn(t, filepath.Dir(chart), given); !slices.Equal(found, dead) {
				t.Errorf("found %v, want %v", found, dead)
			}
		})
	}
}

// BenchmarkSearch shows how the time grows with the number of values.
func BenchmarkSearch(b *testing.B) {
	for _, blocks := range []int{200, 2000} {
		b.Run(fmt.Sprint(blocks), func(b *testing.B) {
			dir, given, dead := generated(b, rand.New(rand.NewPCG(1, 1)), blocks)
			for b.Loop() {
				if found := unusedIn(b, dir, given); !slices.Equal(found, dead) {
					b.Fatalf("found %d of %d dead keys", len(found), len(dead))
				}
			}
		})
	}
}
