package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// everyFormat returns the report in each format of check and of plan, by a name.
func everyFormat(t *testing.T, r report.Report, style report.Style) map[string]string {
	t.Helper()
	all := map[string]string{"check": write(t, report.Text, r, style)}
	for _, format := range report.PlanFormats() {
		var out strings.Builder
		if err := report.WritePlan(&out, format, r, style); err != nil {
			t.Fatal(err)
		}
		all[string(format)] = out.String()
	}
	return all
}

// sharedFault has many apps with one fault, each in an object of its own name.
func sharedFault(apps int) report.Report {
	r := report.Report{Failed: true}
	for i := range apps {
		name := fmt.Sprintf("app%02d", i)
		r.Apps = append(r.Apps, report.App{Name: name, Failed: true})
		r.Findings = append(r.Findings, finding.Finding{
			Severity: finding.Error, Code: finding.WrongType, App: name, File: "web.yaml", Line: 4, Message: "mistyped",
			Object: &manifest.Ref{Kind: "Service", Name: name},
		})
	}
	return r
}

func TestSharedFaultComesOnce(t *testing.T) {
	for format, text := range everyFormat(t, sharedFault(20), report.Style{}) {
		// JUnit has a failure's message both as an attribute and as text.
		if n := strings.Count(text, "mistyped"); n != 1 && (format != "junit" || n != 2) {
			t.Errorf("%s has it %d times:\n%s", format, n, text)
		}
		if strings.Contains(text, "12 more") == (format == "json") || !strings.Contains(text, "app07") {
			t.Errorf("%s should list all apps only for programs:\n%s", format, text)
		}
	}
	if got := junit(t, sharedFault(20)); got.Tests != 1 || got.Failures != 1 {
		t.Errorf("a failed app has a case that passes: %+v", got)
	}
}

func TestFaultsThatNeedTheirOwnEditsStayApart(t *testing.T) {
	r := sharedFault(3)
	r.Findings[0].SetBy = &finding.SetBy{Key: "port", File: "east.yaml", Line: 1}
	r.Findings = append(r.Findings, r.Findings[1])
	r.Findings[3].Object = &manifest.Ref{Kind: "Service", Name: "second"}
	equal(t, `check failed: 3 errors in 3 of 3 apps
[app00] east.yaml:1: Service/app00: mistyped; set by port through web.yaml:4
[2 apps: app01, app02] web.yaml:4: Service/app01: mistyped
[app01] web.yaml:4: Service/second: mistyped
3 apps (0 passed, 3 failed), 0 objects (0 valid, 0 invalid, 0 unchecked)
`, write(t, report.Text, r, report.Style{}))
}

func TestWarningThatFailsOneOfItsAppsFailsInJUnit(t *testing.T) {
	r := sharedFault(2)
	r.Apps[0].Failed, r.Findings[0].Severity, r.Findings[1].Severity = false, finding.Warning, finding.Warning
	if got := junit(t, r); got.Failures != 1 {
		t.Errorf("%+v", got)
	}
}

func TestSkipsWithOneNeedAreOneWarning(t *testing.T) {
	r := report.Report{Apps: []report.App{{Name: "web"}}}
	for _, name := range []string{"a", "b"} {
		skip := finding.Failure{Reason: "no way to " + name + ".example", Cause: finding.Skipped, Need: finding.NeedsHost}
		f := skip.Finding()
		f.App, f.File = name, name+".yaml"
		r.Apps, r.Findings = append(r.Apps, report.App{Name: name, Skipped: skip.Reason}), append(r.Findings, f)
	}
	equal(t, `check passed: 1 warning in 2 of 3 apps, 2 skipped
[2 apps: a, b] a.yaml: warning: not checked: it needs a host that the rules refuse; for a: no way to a.example
skipped: a, b
3 apps (1 passed, 0 failed, 2 skipped), 0 objects (0 valid, 0 invalid, 0 unchecked)
`, write(t, report.Text, r, report.Style{}))
	if text := write(t, report.Text, r, report.Style{Verbose: true}); !strings.Contains(text, "no way to b.example") {
		t.Error(text)
	}
}

func TestGitHubAnnotatesEachKindOfFault(t *testing.T) {
	r := sharedFault(13)
	for i := range r.Findings {
		r.Findings[i].Line = i + 1
	}
	r.Findings[12].Code = finding.ImmutableField
	text := write(t, report.GitHub, r, report.Style{})
	if strings.Count(text, "::error ") != 10 || strings.Count(text, "mistyped") != 13 ||
		!strings.Contains(text, "title=immutable-field") || !strings.Contains(text, "The log has 3 errors more.") {
		t.Error(text)
	}
}

// oldFaults is a change to one app, beside a skipped app and a broken one.
func oldFaults() report.Report {
	return report.Report{
		Apps: []report.App{
			{Name: "broken", Untouched: true, Plan: report.Plan{NotCompared: "not rendered"}},
			{Name: "remote", Untouched: true, Skipped: "offline", Plan: report.Plan{NotCompared: "not rendered"}},
			{Name: "web"},
		},
		Findings: []finding.Finding{
			{Severity: finding.Error, Code: finding.RenderFailed, App: "broken", Message: "ancient", Existing: true},
			{Severity: finding.Warning, Code: finding.CheckIncomplete, App: "remote", Message: "offline", Existing: true},
		},
	}
}

func TestExistingFindingsAreCounted(t *testing.T) {
	all := everyFormat(t, oldFaults(), report.Style{})
	for format, text := range all {
		isListed, isCounted := strings.Contains(text, "ancient"), strings.Contains(text, "has 1 error and 1 warning")
		if isListed != (format == "json") || isCounted == isListed {
			t.Errorf("%s:\n%s", format, text)
		}
	}
	equal(t, `plan: no changes in 1 app

note: the base already has 1 error and 1 warning, which --verbose lists
note: not compared, and not touched by the change: 2 apps (1 skipped, 1 broken)
`, all["text"])
	if !strings.Contains(all["check"], "3 apps (1 passed, 0 failed, 1 skipped, 1 already broken)") ||
		!strings.Contains(all["junit"], `tests="3" failures="0" skipped="2"`) {
		t.Error(all["check"], all["junit"])
	}
	for format, text := range everyFormat(t, oldFaults(), report.Style{Verbose: true}) {
		if !strings.Contains(text, "ancient") || strings.Contains(text, "<failure") || strings.Contains(text, "::error") {
			t.Errorf("%s:\n%s", format, text)
		}
	}
}

func TestBlockedSkipComesOnce(t *testing.T) {
	r := oldFaults()
	r.Failed, r.Apps[1].Failed, r.Apps[1].Untouched, r.Apps[1].NotCompared = true, true, false, "not rendered: offline"
	r.Findings[1].Severity, r.Findings[1].Existing = finding.Error, false
	text := everyFormat(t, r, report.Style{})["text"]
	if strings.Count(text, "offline") != 1 || !strings.Contains(text, "1 app not compared, 1 error") {
		t.Error(text)
	}
}

func TestRemarksReachEveryFormat(t *testing.T) {
	r := sharedFault(2)
	r.Unread, r.Loosened, r.Footnotes = []string{"stray.yaml"}, []string{"ignore: unused-value"}, []string{"a guess"}
	all := everyFormat(t, r, report.Style{})
	for format, text := range all {
		for _, want := range []string{r.Unread[0], r.Loosened[0], r.Footnotes[0]} {
			if !strings.Contains(text, want) || strings.Contains(text, "no changes") {
				t.Errorf("%s lacks %q, or says no changes:\n%s", format, want, text)
			}
		}
	}
	var decoded any
	if err := json.Unmarshal([]byte(all["json"]), &decoded); err != nil {
		t.Fatal(err)
	}
	if err := jsonschema.MustCompile("../../docs/report.schema.json").Validate(decoded); err != nil {
		t.Errorf("%#v", err)
	}
}

func TestOneLineWarnsOnceOfManyFields(t *testing.T) {
	r := report.Report{Apps: []report.App{{Name: "web"}}}
	for i := range 5 {
		r.Findings = append(r.Findings, finding.Finding{
			Severity: finding.Warning, Code: finding.DuplicateItem, App: "web", File: "web/pod.yaml", Line: 9,
			Object: &manifest.Ref{Kind: "Pod", Name: "a"}, Path: manifest.Keys("env").Index(i), Message: "repeats",
		})
	}
	if text := write(t, report.Text, r, report.Style{}); strings.Count(text, "repeats") != 1 ||
		!strings.Contains(text, "env[0]: repeats; --verbose lists 4 more like it here") {
		t.Error(text)
	}
	if text := write(t, report.Text, r, report.Style{Verbose: true}); strings.Count(text, "repeats") != 5 {
		t.Error(text)
	}
}

func TestTheUnusedFilesOfADirectoryAreOneWarning(t *testing.T) {
	r := report.Report{Apps: []report.App{{Name: "web"}}}
	for _, file := range []string{"a/1.yaml", "a/2.yaml", "a/3.yaml", "a/4.yaml", "b/1.yaml"} {
		r.Findings = append(r.Findings, finding.Finding{
			App: "web", Severity: finding.Warning, Code: finding.UnusedFile, File: file, Message: "nothing reads " + file,
		})
	}
	var text strings.Builder
	if err := report.Write(&text, report.Text, r, report.Style{}); err != nil {
		t.Fatal(err)
	}
	if got := text.String(); strings.Count(got, "nothing reads") != 2 || !strings.Contains(got, "lists 3 more like it") {
		t.Errorf("got:\n%s", got)
	}
}
