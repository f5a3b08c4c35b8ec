package report_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdown "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// rendered returns how often each element other than code is in a comment, and its text outside and inside code.
func rendered(t *testing.T, comment string) (elements map[string]int, prose, code string) {
	t.Helper()
	var page strings.Builder
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markdown.WithUnsafe()))
	if err := converter.Convert([]byte(comment), &page); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(strings.NewReader(page.String()))
	if err != nil {
		t.Fatal(err)
	}
	elements = map[string]int{}
	for node := range root.Descendants() {
		switch {
		case node.Type == html.ElementNode && node.Data != "code":
			elements[node.Data]++
		case node.Type == html.TextNode && node.Parent.Data == "code":
			code += node.Data + "\n"
		case node.Type == html.TextNode:
			prose += node.Data
		}
	}
	return elements, prose, code
}

// everywhere puts one text into each place where a user's can be.
func everywhere(text string) report.Report {
	ref, field := manifest.Ref{Kind: "K", Name: text}, report.Field{Path: text, From: "a\n" + text, To: text}
	return report.Report{
		Findings: []finding.Finding{
			{Severity: finding.Error, App: text, File: text, Object: &ref, Message: "m\n" + text, Hint: text},
		},
		Apps: []report.App{
			{Name: text + "1", Plan: report.Plan{NotCompared: text}},
			{Name: text, Plan: report.Plan{
				Effects: []report.Effect{{Action: kinds.RestartPods, Summary: "restarts " + text, Note: text,
					Reasons: []report.Reason{{Label: text, Field: report.Field{From: "a", To: text}}}}},
				Diffs: []report.Diff{{Action: report.Change, Object: ref, Fields: []report.Field{field}}},
			}},
		},
	}
}

func TestUsersTextStaysTextInAComment(t *testing.T) {
	want, _, _ := rendered(t, writePlan(t, report.Markdown, everywhere("plain")))
	for _, text := range []string{
		"@team", "#12", ":tada:", "https://example.com", "www.example.com", "a|b", `a\|b`, "`", "``a` `", "a\n```\n# b",
		"</details><img src=x>", "<!--", "**a** _b_ ~~c~~", "[a](b)", "![a](b)", "&amp;", "$a$", `a\`, "- [ ] a", "\x1b[31m",
	} {
		got, prose, _ := rendered(t, writePlan(t, report.Markdown, everywhere(text)))
		if !maps.Equal(want, got) {
			t.Errorf("%q gave the elements %v, and not %v", text, got, want)
		}
		if strings.ContainsAny(prose, "@#|`<*_[&$\\") || strings.Contains(prose, "example") || strings.Contains(prose, ":tada") {
			t.Errorf("%q is in the prose: %s", text, prose)
		}
	}
}

func TestCommentHasItsSummaryOnTopAndItsDiffFolded(t *testing.T) {
	comment := writePlan(t, report.Markdown, planReport())
	var places []int
	for _, part := range []string{
		"<!-- cmp plan -->\n### Plan failed: 1 of 3 apps changes", "This change **deletes machines of 1 group**",
		"#### Refused", "#### Destroyed", "#### Not compared", "| **replaces 5 machines of md-0** | flavor `small` → `large`",
		"#### Warnings", "<details><summary><code>prod</code> 2 added", "```diff\n@@ replaces Template/t-1 with t-2 @@",
	} {
		places = append(places, strings.Index(comment, part))
	}
	if places[0] != 0 || !slices.IsSorted(places) || strings.Contains(comment, "Cut to fit") {
		t.Errorf("%v in\n%s", places, comment)
	}
}

func TestCommentFitsAndSaysWhatWasCut(t *testing.T) {
	var r report.Report
	for i := range 400 {
		name := fmt.Sprint("app", i, strings.Repeat("é", i))
		app := everywhere(name)
		app.Apps[1].Diffs[0].Fields[0].To = strings.Repeat("line\n", 200)
		app.Apps[1].Effects = append(app.Apps[1].Effects, report.Effect{Summary: "deletes " + name, Destroys: true})
		r.Apps, r.Findings = append(r.Apps, app.Apps...), append(r.Findings, app.Findings...)
	}
	comment := writePlan(t, report.Markdown, r)
	_, prose, code := rendered(t, comment)
	if len(comment) > 65536 || strings.Count(comment, "<details>") != strings.Count(comment, "</details>") {
		t.Errorf("the comment has %d bytes, or a fold that is left open", len(comment))
	}
	for _, part := range []string{"Cut to fit", "of the 400 entries under Refused", "of the 400 diffs", "deletes app0", "restarts app0"} {
		if !strings.Contains(prose, part) || strings.Contains(code, part) {
			t.Errorf("the comment lacks %q", part)
		}
	}
}
