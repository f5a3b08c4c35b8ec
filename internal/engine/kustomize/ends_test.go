package kustomize

import (
	"math/rand/v2"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

func TestNoFileThatLosesTextIsSparedTheParse(t *testing.T) {
	g := trees{Rand: rand.New(rand.NewPCG(1, 2))}
	spared, refused := 0, 0
	for range 20_000 {
		var text string
		for range 1 + g.IntN(5) {
			text += g.pick("kind: A", "apiVersion: v1", "kind: |", "kind: [", "]", "kind: 'a", "'", "  a: b", "{a: b}", "a", "- a",
				"# note", "", "---", "--- {}", "--- # note", "...", "%YAML 1.1", "\ufeff...", "? a")
			text += g.pick("\n", "\n", "\n", g.pick("\r\n", "\r", " \n", "\u0085", "\u2028", "\u2029"))
		}
		file := input.File{Text: workspace.Text([]byte(text))}
		switch isSpared, err := !mayEndEarly(string(file.Text)), checkEnds(file); {
		case isSpared && err != nil:
			t.Errorf("%q is spared, but %v", text, err)
		case isSpared:
			spared++
		case err != nil:
			refused++
		}
	}
	if min(spared, refused) < 1000 {
		t.Errorf("%d were spared and %d refused; each outcome needs its share", spared, refused)
	}
}
