package kindstest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

// Findings writes findings as "code Kind/name path", one on each line.
func Findings(findings []finding.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", f.Code, f.Object, f.Path))
	}
	return strings.Join(lines, "\n")
}

// Edited returns objects with replacements made in their text. The pairs are as for [strings.NewReplacer], and each
// must find something.
func Edited(t testing.TB, objects []string, pairs ...string) []string {
	t.Helper()
	text := strings.Join(objects, "\x00")
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("no object has %q", pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return strings.Split(text, "\x00")
}
