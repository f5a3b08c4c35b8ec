package main

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// pages is the whole manual. A new subject goes into one of them.
var pages = []string{
	"README.md", "docs/check.md", "docs/install.md",
	"docs/ci.md", "docs/plan.md", "docs/why.md", "docs/cloud.md", "docs/private.md", "docs/migrate.md",
	"docs/settings.md", "docs/codes.md", "docs/limits.md",
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestManualStaysSmall(t *testing.T) {
	const mostWords = 16000
	entries, err := os.ReadDir("../../docs")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := "docs/" + entry.Name(); !slices.Contains(pages, name) && path.Ext(name) != ".json" {
			t.Errorf("%s is none of the manual's pages", name)
		}
	}
	words, readme := 0, readPage(t, "README.md")
	for _, page := range pages {
		words += len(strings.Fields(readPage(t, page)))
		if page != "README.md" && !strings.Contains(readme, "]("+page+")") {
			t.Errorf("the README has no link to %s", page)
		}
	}
	if words > mostWords {
		t.Errorf("the manual has %d words, and may have %d", words, mostWords)
	}
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range append([]string{"CONTRIBUTING.md", "CHANGELOG.md"}, pages...) {
		for _, match := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if text := readPage(t, target); anchor != "" && !slices.Contains(anchorsOf(text), anchor) {
				t.Errorf("%s links to #%s, which %s lacks", page, anchor, target)
			}
		}
	}
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(text string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestManualsFirstCommandRuns(t *testing.T) {
	command := regexp.MustCompile(`(?m)^go run ./cmd/cmp ([^#\n]*)`).FindStringSubmatch(readPage(t, "README.md"))
	if command == nil {
		t.Fatal("the README has no command that runs from a checkout")
	}
	environ := []string{"PATH=" + os.Getenv("PATH")}
	runIn(t, "../..", environ, strings.Fields(command[1])...).want(t, 0, "did you mean upstream?")
}
