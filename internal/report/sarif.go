package report

import (
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

const codesPage = "https://github.com/argocdcmp/argocd-cmp/blob/main/docs/codes.md"

type sarifLog struct {
	Schema  string      `json:"$schema"`
	Version string      `json:"version"`
	Runs    [1]sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results     []sarifResult     `json:"results"`
	Invocations []sarifInvocation `json:"invocations,omitempty"`
}

// sarifInvocation holds what is said of the run as a whole.
type sarifInvocation struct {
	Successful bool        `json:"executionSuccessful"`
	Notes      []sarifNote `json:"toolExecutionNotifications"`
}

type sarifNote struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifRule struct {
	ID      finding.Code `json:"id"`
	Short   sarifText    `json:"shortDescription,omitzero"`
	Full    sarifText    `json:"fullDescription,omitzero"`
	Help    sarifText    `json:"help,omitzero"`
	HelpURI string       `json:"helpUri,omitempty"`
}

type sarifText struct {
	Text string `json:"text"`
}

// ruleOf gives a code the title, the description and the help that GitHub shows with an alert.
func ruleOf(code finding.Code) sarifRule {
	rule := sarifRule{ID: code}
	if entry, known := code.Entry(); known {
		rule.Short.Text, rule.Full.Text = entry.Title, entry.Means
		rule.Help.Text, rule.HelpURI = entry.Means+" "+entry.Help, codesPage
	}
	return rule
}

var sarifPlaceholder = regexp.MustCompile(`\{\d+\}`)

// sarifMessage escapes a text that SARIF would read as having a [link](target) or a {0} placeholder.
// Other brackets and braces stay, since some viewers show an escape as it is.
func sarifMessage(text string) string {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	if sarifPlaceholder.MatchString(text) {
		text = strings.NewReplacer("{", "{{", "}", "}}").Replace(text)
	}
	return text
}

type sarifResult struct {
	RuleID    finding.Code     `json:"ruleId"`
	Level     finding.Severity `json:"level"`
	Message   sarifText        `json:"message"`
	Locations []sarifLocation  `json:"locations,omitempty"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region,omitzero"`
	} `json:"physicalLocation"`
}

func writeSARIF(w io.Writer, d digest) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Rules = "cmp", []sarifRule{}
	for _, f := range slices.Concat(d.listed(), silentSkips(d)) {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Code }) {
			driver.Rules = append(driver.Rules, ruleOf(f.Code))
		}
		result := sarifResult{RuleID: f.Code, Level: f.Severity}
		if f.Existing {
			result.Level = "note"
		}
		result.Message.Text = sentence(f)
		if f.App != "" {
			result.Message.Text = d.names(appsOf(f)) + ": " + result.Message.Text
		}
		result.Message.Text = sarifMessage(result.Message.Text)
		// Code scanning refuses a result without a location, so the app's directory stands in for a file.
		var at sarifLocation
		at.Physical.Artifact.URI = (&url.URL{Path: f.App}).String()
		if f.File != "" {
			at.Physical.Artifact.URI, at.Physical.Region.StartLine = (&url.URL{Path: f.File}).String(), f.Line
		}
		if at.Physical.Artifact.URI != "" {
			result.Locations = []sarifLocation{at}
		}
		run.Results = append(run.Results, result)
	}
	var notes []sarifNote
	for _, remark := range d.remarks() {
		notes = append(notes, sarifNote{"note", sarifText{sarifMessage(remark)}})
	}
	if notes != nil {
		run.Invocations = []sarifInvocation{{Successful: true, Notes: notes}}
	}
	return Encode(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", [1]sarifRun{run}})
}

// silentSkips has a note for each skipped app that no finding speaks of. SARIF has no other place for an app.
func silentSkips(d digest) []finding.Finding {
	var notes []finding.Finding
	explained := appsWith(d.listed(), isIncomplete)
	for _, app := range skippedApps(d.Report) {
		if !explained[app.Name] && !app.isAside() {
			notes = append(notes, finding.Finding{
				Severity: "note", Code: finding.CheckIncomplete, App: app.Name, Message: "skipped: " + app.Skipped,
			})
		}
	}
	return notes
}
