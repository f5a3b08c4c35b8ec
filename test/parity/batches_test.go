package parity

import (
	"fmt"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/largeapp"
)

// These apps are large enough for batches. Their name references come from the library's own table.
func TestLargeKustomizations(t *testing.T) {
	runner, links := NewRunner(t), largeapp.Links(t)
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			runner.Agree(t, App{Dir: "app", Files: largeapp.Generate(seed, 150, links)})
		})
	}
}
