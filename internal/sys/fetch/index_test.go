package fetch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"
	helmyaml "sigs.k8s.io/yaml"
)

func packed(t testing.TB, text []byte) index {
	x, err := packIndex(func(to io.Writer) error {
		_, err := to.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return x
}

const plainIndex = "apiVersion: v1\nentries:\n  db: []\n  web:\n  - urls:\n    - a.tgz\n    version: 1.10\n  - {urls: [b.tgz], version: 2.0.0}\ngenerated: now\n"

func indexLayouts() map[string]string {
	return map[string]string{
		"plain":     plainIndex,
		"CRLF":      strings.ReplaceAll(plainIndex, "\n", "\r\n"),
		"BOM":       "\ufeff" + plainIndex,
		"document":  "---\n" + strings.TrimSuffix(plainIndex, "\ngenerated: now\n"),
		"comments":  strings.ReplaceAll(plainIndex, "\n", "\n# web:\n\n"),
		"quoted":    strings.Replace(plainIndex, "web:", `"web": # ours`, 1),
		"flow":      "{apiVersion: v1, entries: {db: [], web: [{urls: [a.tgz], version: 1.10}, {urls: [b.tgz], version: 2.0.0}]}}",
		"aliases":   "apiVersion: v1\nentries:\n  db:\n  - urls: &a [a.tgz]\n  web:\n  - urls: *a\n    version: 1.10\n  - {urls: [b.tgz], version: 2.0.0}\n",
		"bare dash": strings.Replace(plainIndex, "- urls:", "-\n    urls:", 1),
		"JSON":      `{"entries": {"db": null, "web": [{"urls": ["a.tgz"], "version": "1.10"}, {"urls": ["b.tgz"], "version": "2.0.0"}]}, "apiVersion": "v1"}`,
	}
}

func TestIndexLayouts(t *testing.T) {
	want := listing{charts: []string{"db", "web"}, releases: []release{{Version: "1.10", URLs: []string{"a.tgz"}}, {Version: "2.0.0", URLs: []string{"b.tgz"}}}}
	for name, text := range indexLayouts() {
		got, err := packed(t, []byte(text)).find("web")
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(listing{})); diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

// generateIndex fills descriptions with text that looks like the index's own structure.
func generateIndex(random *rand.Rand, charts, versions int) (whole any, releases map[string][]release) {
	pieces := []string{"\n", "\n\n", "chart-1:", "- ", "version: 9.9.9", "entries:", "# ", `"`, "'", "  ", "é", "---", strings.Repeat("long words ", 12)}
	entries, releases := map[string][]any{}, map[string][]release{}
	for c := range charts {
		name := fmt.Sprint("chart-", c)
		for v := range versions {
			description := "About"
			for range random.IntN(12) {
				description += pieces[random.IntN(len(pieces))]
			}
			r := release{Version: fmt.Sprint("1.0.", v), URLs: []string{fmt.Sprint(name, v, ".tgz")}, Digest: fmt.Sprintf("%064x", random.Uint64())}
			r.Name, r.Dependencies = name, []*releaseDependency{{}}
			releases[name] = append(releases[name], r)
			entries[name] = append(entries[name], map[string]any{
				"annotations": map[string]string{"changes": description}, "description": description, "name": name,
				"dependencies": []any{map[string]string{"name": "common", "version": "2.x"}},
				"digest":       r.Digest, "urls": r.URLs, "version": r.Version,
			})
		}
	}
	return map[string]any{"apiVersion": "v1", "entries": entries, "generated": "now", "serverInfo": map[string]string{"chart-1": "x"}}, releases
}

func TestScannersReadWhatGeneratorsWrite(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 60 {
		whole, releases := generateIndex(random, 3, 3)
		name := fmt.Sprint("chart-", random.IntN(3))
		for _, format := range []struct {
			write func(any) ([]byte, error)
			scan  func(io.Reader, string) (listing, bool)
		}{{helmyaml.Marshal, scanYAML}, {yaml.Marshal, scanYAML}, {json.Marshal, scanJSON}} {
			text, err := format.write(whole)
			check(t, err)
			got, ok := format.scan(bytes.NewReader(text), name)
			if !ok || len(got.charts) != 3 || !cmp.Equal(got.releases, releases[name]) {
				t.Fatalf("%s: got %+v, %t from\n%s", name, got, ok, text)
			}
		}
	}
}

func TestLargeIndexIsNeverParsedWhole(t *testing.T) {
	padding := strings.Repeat("  - description: "+strings.Repeat("x", 1000)+"\n", 9<<10)
	large := strings.Replace(plainIndex, "  db: []\n", "  db:\n"+padding, 1)
	for _, text := range []string{large, "\ufeff" + large} {
		if got, err := packed(t, []byte(text)).find("web"); len(got.releases) != 2 {
			t.Errorf("got %v, %v", got, err)
		}
	}
	_, err := packed(t, []byte(strings.Replace(large, "entries:", "entries: &all", 1))).find("web")
	wantError(t, err, "above 8 MiB")
}

func FuzzIndex(f *testing.F) {
	for _, text := range indexLayouts() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, scan := range []func(io.Reader, string) (listing, bool){scanJSON, scanYAML} {
			if found, ok := scan(bytes.NewReader(text), "web"); ok && len(found.releases) > 0 && !slices.Contains(found.charts, "web") {
				t.Errorf("releases of another chart: %+v", found)
			}
		}
	})
}

func BenchmarkIndex(b *testing.B) {
	for _, charts := range []int{20, 200} {
		whole, _ := generateIndex(rand.New(rand.NewPCG(1, 1)), charts, 300)
		text, err := helmyaml.Marshal(whole)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(len(text)>>20, "MiB"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if found, err := packed(b, text).find("chart-7"); len(found.releases) != 300 {
					b.Fatal(err)
				}
			}
		})
	}
}
