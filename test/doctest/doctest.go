// Package doctest keeps the generated tables of the manual fresh.
package doctest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Table requires the table with these column headings, in the file page, to have these rows. If UPDATE is set, as by
// `make generate`, it rewrites the table instead.
func Table(t *testing.T, page string, headings []string, rows [][]string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	head := line(headings) + strings.Repeat("|---", len(headings)) + "|\n"
	written := regexp.MustCompile(regexp.QuoteMeta(head) + `(\|.*\n)*`).FindString(string(text))
	if written == "" {
		t.Fatalf("%s has no table that starts with\n%s", page, head)
	}
	var fresh strings.Builder
	fresh.WriteString(head)
	for _, row := range rows {
		fresh.WriteString(line(row))
	}
	switch diff := cmp.Diff(written, fresh.String()); {
	case diff == "":
	case os.Getenv("UPDATE") == "":
		t.Errorf("%s is stale; run make generate (-page +product)\n%s", page, diff)
	default:
		if err := os.WriteFile(page, []byte(strings.Replace(string(text), written, fresh.String(), 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func line(cells []string) string {
	text := "|"
	for _, cell := range cells {
		text += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return text + "\n"
}

// Code sets each name in code font, with commas between them. It leaves out an empty one.
func Code(names ...string) string {
	var spans []string
	for _, name := range names {
		if name != "" {
			spans = append(spans, "`"+name+"`")
		}
	}
	return strings.Join(spans, ", ")
}
