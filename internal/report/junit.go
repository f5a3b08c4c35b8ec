package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

type junitSuites struct {
	XMLName  xml.Name     `xml:"testsuites"`
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Skipped  int          `xml:"skipped,attr,omitempty"`
	Suites   []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr,omitempty"`
	Cases    []junitCase `xml:"testcase"`
	Out      string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Skipped *junitSkip    `xml:"skipped"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitSkip struct {
	Message string `xml:"message,attr"`
}

func writeJUnit(w io.Writer, d digest) error {
	r := d.Report
	apps := r.Apps
	if len(apps) == 0 {
		apps = []App{{Summary: r.Summary, Failed: r.Failed}}
		if r.CheckedNothing {
			apps[0].Skipped = "nothing was checked"
		}
	}
	byApp := map[string][]finding.Finding{}
	for _, app := range apps {
		byApp[app.Name] = nil
	}
	for _, f := range d.listed() {
		if _, known := byApp[f.App]; !known {
			apps = append(slices.Clip(apps), App{Name: f.App})
		}
		byApp[f.App] = append(byApp[f.App], f)
	}
	// If an app failed without an error, its warnings are the cause.
	hasError, failsOnWarnings := appsWith(d.Findings, isError), map[string]bool{}
	for _, app := range apps {
		failsOnWarnings[app.Name] = app.Failed && !hasError[app.Name]
	}
	fails := func(f finding.Finding) bool {
		return !f.Existing &&
			(isError(f) || slices.ContainsFunc(appsOf(f), func(a string) bool { return failsOnWarnings[a] }))
	}
	all, hasFailure := junitSuites{Name: "cmp"}, appsWith(d.Findings, fails)
	for _, app := range apps {
		// A fault that apps share is a case of the first alone, and the others must not seem to pass.
		if app.Failed && hasFailure[app.Name] && len(byApp[app.Name]) == 0 {
			continue
		}
		suite := d.suiteOf(app, byApp[app.Name], fails)
		all.Suites, all.Tests, all.Failures = append(all.Suites, suite), all.Tests+suite.Tests, all.Failures+suite.Failures
		all.Skipped += suite.Skipped
	}
	all.Suites[0].Out = strings.Join(d.remarks(), "\n")
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	return writeEscaped(w, xml.Header+string(text)+"\n", func(r rune) string { return fmt.Sprintf("&#x%X;", r) })
}

// suiteOf makes a case of each finding, or one case if there is none. No case of a skipped app passes.
func (d digest) suiteOf(app App, findings []finding.Finding, fails func(finding.Finding) bool) junitSuite {
	suite := junitSuite{Name: cmp.Or(app.Name, "validation")}
	for _, f := range findings {
		test := junitCase{Name: string(f.Code), Class: suite.Name, File: f.File, Line: f.Line}
		if len(f.Path) > 0 {
			test.Name = f.Path.String() + ": " + test.Name
		}
		if f.Object != nil {
			test.Name = f.Object.String() + ": " + test.Name
		}
		if fails(f) {
			test.Failure = &junitFailure{Type: string(f.Code), Message: sentence(f), Text: d.line(f)}
			suite.Failures++
		} else {
			test.Out = d.line(f)
		}
		if test.Failure == nil && (app.Skipped != "" || app.isAside()) {
			test.Skipped = &junitSkip{Message: sentence(f)}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	nameApart(suite.Cases)
	switch {
	case len(findings) > 0:
	case app.Failed && len(d.StoppedOn) > 0:
		stopped := &junitFailure{Type: "fail-on", Message: "stopped by --fail-on " + strings.Join(d.StoppedOn, ",")}
		suite.Cases, suite.Failures = []junitCase{{Name: "effects", Class: suite.Name, Failure: stopped}}, 1
	case app.Skipped != "" || app.isAside():
		skip := &junitSkip{printable(cmp.Or(app.Skipped, app.NotCompared))}
		suite.Cases, suite.Skipped = []junitCase{{Name: "objects", Class: suite.Name, Skipped: skip}}, 1
	default:
		suite.Cases = []junitCase{{Name: "objects", Class: suite.Name, Out: counts(app.Summary)}}
	}
	suite.Tests = len(suite.Cases)
	return suite
}

// nameApart numbers the cases that have the name of an earlier one, since GitLab shows only the first of a name.
func nameApart(cases []junitCase) {
	seen := map[string]int{}
	for i, test := range cases {
		if seen[test.Name]++; seen[test.Name] > 1 {
			cases[i].Name = fmt.Sprintf("%s (%d)", test.Name, seen[test.Name])
		}
	}
}
