package finding_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/test/doctest"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryCodeHasOneEntry(t *testing.T) {
	var constants [][]string
	files, _ := filepath.Glob("code*.go")
	for _, file := range files {
		constants = append(constants, regexp.MustCompile(`\w +Code = "(.*)"`).FindAllStringSubmatch(read(t, file), -1)...)
	}
	if len(constants) != len(finding.Table()) {
		t.Errorf("%d codes have %d entries", len(constants), len(finding.Table()))
	}
	for _, constant := range constants {
		if _, found := finding.Code(constant[1]).Entry(); !found {
			t.Errorf("%s needs an entry in the table", constant[1])
		}
	}
}

// Codes that mean the same, as those of the webhooks do, share a row.
func TestGeneratedCodesAreFresh(t *testing.T) {
	table := finding.Table()
	slices.SortFunc(table, func(a, b finding.Entry) int { return cmp.Compare(a.Code, b.Code) })
	var rows [][]string
	for i, entry := range table {
		name := doctest.Code(string(entry.Code))
		if i > 0 && table[i-1].Means == entry.Means {
			rows[len(rows)-1][0] += ", " + name
		} else {
			rows = append(rows, []string{name, fmt.Sprint(entry.Severity), entry.Means})
		}
	}
	doctest.Table(t, "../../docs/codes.md", []string{"Code", "Severity", "Means"}, rows)
}

func TestCheckRuleRefusesAnUnknownCode(t *testing.T) {
	for written, want := range map[string]string{
		"unused-value:lab/*": "<nil>",
		"webhook-tls":        "<nil>",
		"unused-valve:lab/*": `no finding has the code "unused-valve"; did you mean unused-value?`,
		"everything":         `no finding has the code "everything"`,
	} {
		if err := finding.CheckRule(written); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", written, err, want)
		}
	}
}
