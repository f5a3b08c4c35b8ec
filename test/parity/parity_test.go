package parity

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func TestCorpus(t *testing.T) {
	runner := NewRunner(t)
	for name, app := range corpus(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if len(app.Differs) > 0 {
				if runner.Compare(t, app).Difference() == "" {
					t.Errorf("both sides agree, so this is no case of %q", app.Differs)
				}
				return
			}
			comparison := runner.Agree(t, app)
			if comparison.BothFailed() != app.Fails {
				t.Errorf("both sides failed: %v, want %v\n%s", !app.Fails, app.Fails, comparison.Product.Refusal)
			}
			if !app.Fails && len(comparison.Tools.Objects) == 0 {
				t.Error("the real tools gave no object, so nothing was compared")
			}
		})
	}
}

// TestDifferencesAreListed needs none of the tools, so that `make test` notices when a row is lost.
func TestDifferencesAreListed(t *testing.T) {
	page, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	for name, app := range corpus(t) {
		for _, row := range app.Differs {
			if !strings.Contains(string(page), "\n| "+row) {
				t.Errorf("%s: docs/limits.md has no row that starts with %q", name, row)
			}
		}
	}
}

func corpus(t *testing.T) map[string]App {
	t.Helper()
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no app in testdata: %v", err)
	}
	apps := map[string]App{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if apps[strings.TrimSuffix(filepath.Base(name), ".txtar")], err = Parse(text); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	return apps
}

// TestGenerated compares PARITY_APPS apps, starting at the seed PARITY_SEED.
func TestGenerated(t *testing.T) {
	runner := NewRunner(t)
	first, count := number(t, "PARITY_SEED", "1"), number(t, "PARITY_APPS", "200")
	var compared, refused, objects atomic.Uint64
	t.Cleanup(func() {
		t.Logf("compared %d apps and %d objects; both sides refused %d apps",
			compared.Load(), objects.Load(), refused.Load())
		if compared.Load() >= 50 && refused.Load() > compared.Load()/4 {
			t.Error("too many of the generated apps fail for the comparison to mean much")
		}
	})
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			comparison := runner.Agree(t, Generate(seed))
			compared.Add(1)
			objects.Add(uint64(len(comparison.Tools.Objects)))
			if comparison.BothFailed() {
				refused.Add(1)
				t.Logf("both fail:\n%s\n%s", comparison.Product.Refusal, comparison.Tools.Refusal)
			}
		})
	}
}

func number(t *testing.T, variable, standard string) uint64 {
	t.Helper()
	value, err := strconv.ParseUint(cmp.Or(os.Getenv(variable), standard), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return value
}
