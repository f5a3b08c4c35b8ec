package report_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func TestJUnitCasesHaveDistinctNames(t *testing.T) {
	var r report.Report
	for _, file := range []string{"a.yaml", "b.yaml", "b.yaml"} {
		r.Findings = append(r.Findings, finding.Finding{Severity: finding.Warning, Code: "unused-value", Path: manifest.Keys("a"), File: file})
	}
	names := regexp.MustCompile(`testcase name=".*?"`).FindAllString(write(t, report.JUnit, r, report.Style{}), -1)
	equal(t, `"a: unused-value" "a: unused-value (2)" "a: unused-value (3)"`,
		strings.ReplaceAll(strings.Join(names, " "), "testcase name=", ""))
}
