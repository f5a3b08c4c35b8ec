package report_test

import (
	"encoding/json"
	"os"
	"path"
	"regexp"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
)

// codesIn returns the first group of each match in the project's files.
func codesIn(t *testing.T, glob, pattern string) map[string]bool {
	t.Helper()
	names, err := doublestar.Glob(os.DirFS("../.."), glob)
	if err != nil {
		t.Fatal(err)
	}
	codes, search := map[string]bool{}, regexp.MustCompile(pattern)
	for _, name := range names {
		text, err := os.ReadFile("../../" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range search.FindAllSubmatch(text, -1) {
			codes[string(match[1])] = true
		}
	}
	if len(codes) < 20 {
		t.Fatalf("%s has only the codes %v", glob, codes)
	}
	return codes
}

func TestEveryCodeIsExplainedInSARIF(t *testing.T) {
	const code = `([a-z]+(?:-[a-z]+)+)`
	codes := codesIn(t, "docs/*.md", "(?m)^\\| `"+code+"` \\| (?:error|warning)")
	var r report.Report
	for given := range codesIn(t, "internal/finding/code.go", `Code = "`+code+`"`) {
		codes[given] = true
	}
	for name := range codes {
		r.Findings = append(r.Findings, finding.Finding{Severity: finding.Warning, Code: finding.Code(name)})
	}
	type text struct{ Text string }
	var sarif struct {
		Runs [1]struct {
			Tool struct {
				Driver struct {
					Rules []struct {
						ID, HelpURI                             string
						ShortDescription, FullDescription, Help text
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(write(t, report.SARIF, r, report.Style{})), &sarif); err != nil {
		t.Fatal(err)
	}
	rules := sarif.Runs[0].Tool.Driver.Rules
	if len(rules) != len(codes) {
		t.Errorf("%d codes gave %d rules", len(codes), len(rules))
	}
	for _, rule := range rules {
		_, err := os.Stat("../../docs/" + path.Base(rule.HelpURI))
		if err != nil || rule.ShortDescription.Text == "" || rule.FullDescription.Text == "" || rule.Help.Text == "" {
			t.Errorf("codes.go needs an entry for %s: %+v", rule.ID, rule)
		}
	}
}
