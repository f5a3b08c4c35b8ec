package report_test

import (
	"encoding/json"
	"os"
	"path"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
)

func TestEveryCodeIsExplainedInSARIF(t *testing.T) {
	codes := finding.Table()
	var r report.Report
	for _, entry := range codes {
		r.Findings = append(r.Findings, finding.Finding{Severity: entry.Severity, Code: entry.Code})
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
			t.Errorf("the table of codes needs an entry for %s: %+v", rule.ID, rule)
		}
	}
}
