package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"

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

func writeJUnit(w io.Writer, r Report) error {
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
	for _, f := range r.Findings {
		if _, known := byApp[f.App]; !known {
			apps = append(slices.Clip(apps), App{Name: f.App})
		}
		byApp[f.App] = append(byApp[f.App], f)
	}
	all := junitSuites{Name: "cmp"}
	for _, app := range apps {
		suite := suiteOf(app, byApp[app.Name])
		all.Suites, all.Tests, all.Failures = append(all.Suites, suite), all.Tests+suite.Tests, all.Failures+suite.Failures
		all.Skipped += suite.Skipped
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	return writeEscaped(w, xml.Header+string(text)+"\n", func(r rune) string { return fmt.Sprintf("&#x%X;", r) })
}

// suiteOf makes a case of each finding, or one case if there is none. No case of a skipped app passes.
func suiteOf(app App, findings []finding.Finding) junitSuite {
	suite := junitSuite{Name: cmp.Or(app.Name, "validation")}
	// Errors sort first. If the app failed without one, its warnings are the cause.
	warningsFail := app.Failed && len(findings) > 0 && findings[0].Severity == finding.Warning
	for _, f := range findings {
		test := junitCase{Name: string(f.Code), Class: suite.Name, File: f.File, Line: f.Line}
		if len(f.Path) > 0 {
			test.Name = f.Path.String() + ": " + test.Name
		}
		if f.Object != nil {
			test.Name = f.Object.String() + ": " + test.Name
		}
		if f.Severity == finding.Error || warningsFail {
			test.Failure = &junitFailure{Type: string(f.Code), Message: sentence(f), Text: Style{}.line(f)}
			suite.Failures++
		} else {
			test.Out = Style{}.line(f)
		}
		if test.Failure == nil && app.Skipped != "" {
			test.Skipped = &junitSkip{Message: sentence(f)}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	nameApart(suite.Cases)
	switch {
	case len(findings) > 0:
	case app.Skipped != "":
		suite.Cases = []junitCase{{Name: "objects", Class: suite.Name, Skipped: &junitSkip{printable(app.Skipped)}}}
		suite.Skipped = 1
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
