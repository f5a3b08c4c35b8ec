package kindstest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

// Findings writes findings as "code Kind/name path", one on each line.
func Findings(findings []finding.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", f.Code, f.Object, f.Path))
	}
	return strings.Join(lines, "\n")
}

// Rules checks that the sound objects are quiet, and that each edit gives its findings and no others. No finding may
// be an error, since the cluster takes all of these objects.
// A rule is a text, its replacement, and the findings as [Findings] writes them.
func Rules(t *testing.T, sound []string, find func(before, after *kinds.Set) []finding.Finding, rules [][3]string) {
	t.Helper()
	before := Set(t, sound...)
	if got := Findings(find(before, before)); got != "" {
		t.Fatalf("the sound objects have findings:\n%s", got)
	}
	for _, rule := range rules {
		found := find(before, Set(t, Edited(t, sound, rule[0], rule[1])...))
		if got := Findings(found); got != rule[2] {
			t.Errorf("%q in place of %q:\ngot  %s\nwant %s", rule[1], rule[0], got, rule[2])
		}
		for _, f := range found {
			if f.Severity != finding.Warning {
				t.Errorf("%q gives an error: %s", rule[1], f.Message)
			}
		}
	}
}

// WithOwner returns what an owner finds in each object, in each update, and between the objects.
func WithOwner(owner kinds.Owner) func(before, after *kinds.Set) []finding.Finding {
	return func(before, after *kinds.Set) (findings []finding.Finding) {
		for _, member := range after.All() {
			faults := owner.Create(member.Object, kinds.Server{})
			if old := before.Get(member.ID); old != nil {
				faults = append(faults, owner.Update(old.Object, member.Object, kinds.Server{})...)
			}
			for _, fault := range faults {
				findings = append(findings, member.Attach(fault))
			}
		}
		if owner.Between != nil {
			findings = append(findings, owner.Between(before, after)...)
		}
		return findings
	}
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
