package report_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// acts matches what a terminal or a CI runner would act on.
var acts = regexp.MustCompile(`(?m)[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]|##(vso)?\[|^[\s\pZ]*::(error|add-mask)( .*)?::`)

func TestNoFormatCarriesACommand(t *testing.T) {
	for _, text := range []string{
		"::error::x", " \t\u00a0::error file=a::x", "a\n::add-mask::x", "a\r\n  ::error::x\nb", "a\r::error::x",
		"a ##[error]x", "###[group]x", "##vso[task.complete]", "\x1b[2J", "\u009b2J\x7f", "a\u202eb", "a\u0085::error::x",
	} {
		ref := manifest.Ref{Kind: text, Name: text}
		field := report.Field{Path: text, From: text + "\na\n", To: text + "\nb\n"}
		r := report.Report{
			Findings: []finding.Finding{
				{Severity: finding.Error, Code: finding.WrongType, Message: text},
				{Severity: finding.Error, Code: finding.WrongType, App: text, Object: &ref, Path: manifest.Keys(text),
					Message: text, Hint: text, File: text, Schema: text, SetBy: &finding.SetBy{Key: text, Setting: text}},
			},
			Apps: []report.App{{Name: text, Skipped: text, StoodIn: []string{text}, Changes: &report.Changes{Changed: 1},
				Plan: report.Plan{
					Cautions: []string{text}, Diffs: []report.Diff{{Action: report.Change, Object: ref, Fields: []report.Field{field}}},
					Effects: []report.Effect{{Action: "orphan", Object: ref, Summary: text, Note: text}},
				}}},
		}
		outputs := map[string]string{"lines": report.PrintableLines(text), "line": report.Printable(text)}
		for _, format := range report.PlanFormats() {
			name := string(format)
			var plan, apps strings.Builder
			if err := report.WritePlan(&plan, format, r, report.Style{}); err != nil {
				t.Fatal(err)
			}
			if err := report.WriteApps(&apps, format, []report.Listed{{Name: text, Skipped: text}}); err != nil {
				t.Fatal(err)
			}
			outputs["plan as "+name], outputs["apps as "+name] = plan.String(), apps.String()
			outputs["check as "+name] = write(t, format, r, report.Style{})
		}
		for name, output := range outputs {
			if strings.HasSuffix(name, "github") && !strings.HasPrefix(name, "apps") {
				// Each of the two findings is a command of ours.
				lines := strings.SplitN(output, "\n", 3)
				output = lines[0][2:] + lines[1][2:] + "\n" + lines[2]
			}
			if found := acts.FindString(output); found != "" {
				t.Errorf("%s has %q, from %q:\n%s", name, found, text, output)
			}
		}
		var decoded struct{ Apps []struct{ Name string } }
		if err := json.Unmarshal([]byte(outputs["plan as json"]), &decoded); err != nil || decoded.Apps[0].Name != text {
			t.Errorf("JSON turned %q into %+v, %v", text, decoded, err)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	const text = "::1 localhost ip6::loopback\n  ::/0\n## [a] #[b]\n\tstd::string::npos é\n"
	equal(t, text, report.PrintableLines(text))
}

// SARIF 2.1.0 has placeholders in section 3.11.5, and embedded links in 3.11.6.
func TestSARIFMessagesHaveNoMarkup(t *testing.T) {
	for message, want := range map[string]string{
		"[a](https://example.com)":  `\[a\](https://example.com)`,
		`[a\](1)`:                   `\[a\\\](1)`,
		"must match [0-9]{4}":       "must match [0-9]{{4}}",
		`ports[0] must match {\d+}`: `ports[0] must match {\d+}`,
	} {
		var sarif struct {
			Runs [1]struct {
				Results [1]struct{ Message struct{ Text string } }
			}
		}
		r := report.Report{Findings: []finding.Finding{{Message: message}}}
		if err := json.Unmarshal([]byte(write(t, report.SARIF, r, report.Style{})), &sarif); err != nil {
			t.Fatal(err)
		}
		equal(t, want, sarif.Runs[0].Results[0].Message.Text)
	}
}
