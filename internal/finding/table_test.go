package finding_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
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
		entry, found := finding.Code(constant[1]).Entry()
		if _, err := os.Stat("../../docs/" + entry.Page); !found || err != nil {
			t.Errorf("%s needs an entry in table.go that names a page of the manual", constant[1])
		}
	}
}

// UPDATE=1 rewrites the table.
func TestTheManualsTableIsFresh(t *testing.T) {
	const page, head = "../../docs/validation.md", "| Code | Severity | Means |\n|---|---|---|\n"
	table, admission := head, read(t, "../../docs/admission.md")
	for _, entry := range finding.Table() {
		name := "`" + string(entry.Code) + "`"
		if entry.Page == "admission.md" {
			if !strings.Contains(admission, name) {
				t.Errorf("admission.md does not describe %s", name)
			}
			if name = "`webhook-…`"; strings.Contains(table, name) {
				continue
			}
		}
		if entry.Page != "validation.md" {
			entry.Means += " [More](" + entry.Page + ")"
		}
		table += fmt.Sprintf("| %s | %s | %s |\n", name, entry.Severity, entry.Means)
	}
	text := read(t, page)
	written := regexp.MustCompile(regexp.QuoteMeta(head) + `(\|.*\n)*`).FindString(text)
	if os.Getenv("UPDATE") != "" && written != "" {
		if err := os.WriteFile(page, []byte(strings.Replace(text, written, table, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(written, table); diff != "" {
		t.Errorf("the table is out of date; UPDATE=1 rewrites it (-page +product)\n%s", diff)
	}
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
