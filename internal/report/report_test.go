package report_test

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func write(t *testing.T, format report.Format, r report.Report, style report.Style) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, format, r, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func equal(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func checkReport() report.Report {
	demo := validate.Summary{Objects: 3, Valid: 1, Invalid: 1, Unchecked: 1}
	return report.Report{
		Failed:  true,
		Summary: demo.Plus(validate.Summary{Objects: 1, Valid: 1}),
		Apps: []report.App{
			{Name: "broken", Failed: true},
			{Name: "demo", Summary: demo, Failed: true, Changes: &report.Changes{Added: 1, Changed: 2}},
			{Name: "fine", Summary: validate.Summary{Objects: 1, Valid: 1}, Changes: &report.Changes{}},
		},
		Findings: []finding.Finding{
			{Severity: finding.Warning, Code: "unused-value", App: "demo", Path: manifest.Keys("size"), Message: "has no effect", File: "base/values.yaml", Line: 2},
			{Severity: finding.Error, Code: "unknown-field", App: "demo", Path: manifest.Keys("spec", "sise"), Message: "unknown field", Hint: "did you mean size?",
				Object: &manifest.Ref{APIVersion: "a.b/v1", Kind: "Gadget", Namespace: "ns", Name: "g"}, File: "demo/g.yaml", Line: 7, Schema: "CRD in crd.yaml"},
			{Severity: finding.Error, Code: finding.RenderFailed, App: "broken", Message: "ytt failed:\r\n  undefined: x\n"},
		},
	}
}

func TestTextOfCheck(t *testing.T) {
	equal(t, `check failed: 2 errors and 1 warning in 2 of 3 apps
[broken] ytt failed:
      undefined: x
demo/g.yaml:7: Gadget/g: spec.sise: unknown field; did you mean size? (CRD in crd.yaml)
[demo] base/values.yaml:2: warning: size: has no effect
demo: 1 added, 2 changed, 0 removed
3 apps (1 passed, 2 failed), 4 objects (2 valid, 1 invalid, 1 unchecked)
`, write(t, report.Text, checkReport(), report.Style{}))
}

func TestTextIsCappedAndColoured(t *testing.T) {
	r := checkReport()
	r.Apps, r.Findings = nil, r.Findings[:2]
	equal(t, "\x1b[1;31mvalidation failed: 1 error and 1 warning in 1 of 4 objects\x1b[0m\n"+
		"\x1b[1mdemo/g.yaml:7\x1b[0m: Gadget/g: spec.sise: unknown field; did you mean size? (CRD in crd.yaml)\n"+
		"and 1 more\n", write(t, report.Text, r, report.Style{Color: true, Max: 1}))
}

func TestGitHubOfCheck(t *testing.T) {
	equal(t, `::error title=render-failed in broken::ytt failed:%0A  undefined: x
::error file=demo/g.yaml,line=7,title=unknown-field in demo::Gadget/g: spec.sise: unknown field; did you mean size? (CRD in crd.yaml)
::warning file=base/values.yaml,line=2,title=unused-value in demo::size: has no effect
cmp: check failed: 2 errors and 1 warning in 2 of 3 apps
cmp: demo: 1 added, 2 changed, 0 removed
cmp: 3 apps (1 passed, 2 failed), 4 objects (2 valid, 1 invalid, 1 unchecked)
`, write(t, report.GitHub, checkReport(), report.Style{}))
}

func TestJSONFollowsItsSchema(t *testing.T) {
	schema, err := jsonschema.Compile("../../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	objects, err := manifest.Parse("in.yaml", []byte("{apiVersion: v1, kind: Secret, metadata: {}, dta: {}}"))
	if err != nil {
		t.Fatal(err)
	}
	result, err := validate.Objects(objects, validate.Options{})
	if err != nil || len(result.Findings) != 2 {
		t.Fatal(result, err)
	}
	for _, r := range []report.Report{{}, checkReport(), {Summary: result.Summary, Findings: result.Findings, Failed: result.Failed}} {
		var decoded any
		if err := json.Unmarshal([]byte(write(t, report.JSON, r, report.Style{})), &decoded); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(decoded); err != nil {
			t.Errorf("%#v", err)
		}
	}
}

type suites struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Cases    []struct {
		File    string `xml:"file,attr"`
		Failure string `xml:"failure"`
	} `xml:"testsuite>testcase"`
}

func junit(t *testing.T, r report.Report) (parsed suites) {
	t.Helper()
	if err := xml.Unmarshal([]byte(write(t, report.JUnit, r, report.Style{})), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestJUnitFailsWhereTheCommandDoes(t *testing.T) {
	warning := []finding.Finding{{Severity: finding.Warning, Code: "a", Message: "b"}}
	for _, test := range []struct {
		r               report.Report
		tests, failures int
	}{
		{report.Report{}, 1, 0},
		{report.Report{Findings: warning}, 1, 0},
		{report.Report{Findings: warning, Failed: true}, 1, 1},
		{checkReport(), 4, 2},
	} {
		if got := junit(t, test.r); got.Tests != test.tests || len(got.Cases) != test.tests || got.Failures != test.failures {
			t.Errorf("%+v gave %+v", test.r, got)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const odd = "a\n::error::b,c%0A ##[d] <e>&\"\x1b[31m é#?"
	r := report.Report{Failed: true, Apps: []report.App{{Name: odd, Failed: true, Changes: &report.Changes{Added: 1}}},
		Findings: []finding.Finding{{Severity: finding.Error, Code: "a", App: odd, Object: &manifest.Ref{Kind: "K", Name: odd},
			Path: manifest.Keys(odd), Message: "m", Hint: odd, File: odd, Line: 1, Schema: odd}}}

	if text := write(t, report.Text, r, report.Style{}); strings.Count(text, "\n") != 4 || strings.Contains(text, "\x1b") {
		t.Errorf("text: %q", text)
	}
	command, rest, _ := strings.Cut(write(t, report.GitHub, r, report.Style{}), "\n")
	if !strings.HasPrefix(command, "::error file=a\\n%3A%3Aerror%3A%3Ab%2Cc%250A ") || strings.Contains(rest, "\n::") || strings.Contains(rest, "##[") {
		t.Errorf("github: %q, then %q", command, rest)
	}
	// XML has no way to write an escape character.
	equal(t, strings.ReplaceAll(odd, "\x1b", "\uFFFD"), junit(t, r).Cases[0].File)

	var sarif struct {
		Runs []struct {
			Results []struct {
				Locations []struct {
					PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(write(t, report.SARIF, r, report.Style{})), &sarif); err != nil {
		t.Fatal(err)
	}
	uri, err := url.Parse(sarif.Runs[0].Results[0].Locations[0].PhysicalLocation.ArtifactLocation.URI)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, odd, strings.TrimPrefix(uri.Path, "./"))
}
