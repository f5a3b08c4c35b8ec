package report_test

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
)

func TestFindingIsShownAtItsValue(t *testing.T) {
	inFile := finding.Finding{
		Severity: finding.Error, Code: "immutable-field", Message: "cannot change", File: "templates/a.yaml", Line: 47,
		SetBy: &finding.SetBy{Key: "nodeCidr", File: "prod.yaml", Line: 7},
	}
	inSetting := inFile
	inSetting.SetBy = &finding.SetBy{Key: "nodeCidr", Setting: "helm-parameters"}
	for _, test := range []struct {
		f      finding.Finding
		format report.Format
		want   string
	}{
		{inFile, report.Text, "prod.yaml:7: cannot change; set by nodeCidr through templates/a.yaml:47"},
		{inFile, report.GitHub, "::error file=prod.yaml,line=7,"},
		{inFile, report.SARIF, `"uri": "prod.yaml" }, "region": { "startLine": 7`},
		{inFile, report.JUnit, `file="prod.yaml" line="7"`},
		{inFile, report.JSON, `"line": 47, "setBy": { "key": "nodeCidr", "file": "prod.yaml", "line": 7 }`},
		{inSetting, report.Text, "templates/a.yaml:47: cannot change; set by nodeCidr in helm-parameters"},
	} {
		got := write(t, test.format, report.Report{Findings: []finding.Finding{test.f}}, report.Style{})
		if !strings.Contains(strings.Join(strings.Fields(got), " "), test.want) {
			t.Errorf("%s lacks %s:\n%s", test.format, test.want, got)
		}
	}
}
