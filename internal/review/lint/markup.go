package lint

import (
	"bytes"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Other tools put an @ in comments too, as in "# @param" and "# @default". So these know ytt's own words.
const (
	annotation = `(data/values(-schema)?|(overlay|schema|assert|library|yaml)/[a-z-]+)`
	statement  = `(load\("|(if|elif|for|def)(/end)? .*:$|(else:|end)$)`
)

var (
	markup     = lazy.Regexp(`^#@(` + annotation + `|\s*` + statement + `|.*\bdata\.values\b)`)
	spacedOut  = lazy.Regexp(`^#\s+@(` + annotation + `(\s|$)|\s*` + statement + `|\s*\S*\bdata\.values\b)`)
	lostAtLine = lazy.Regexp(`^#\s?(` + annotation + `($|\s+\w+=)|load\("@ytt:)`)
	// lostAtValue starts as an expression does, where a remark would start with a word.
	lostAtValue = lazy.Regexp(`^#\s*(data\.values\b|(["'\[(]|[\w.]+\().*\bdata\.values\b)`)
	quoted      = lazy.Regexp(`(:|^\s*-)\s+["']#@ .*\bdata\.values\b`)
	blockStart  = lazy.Regexp(`(:|^\s*-)\s+[|>][-+\d]*$`)
)

// inertMarkup reports ytt markup that is never evaluated: the first in a file that only Helm reads, and each line
// that falls just short of being markup in the others.
func inertMarkup(s *experiment.Subject) []finding.Finding {
	var findings []finding.Finding
	helmOnly := map[string]bool{}
	for _, release := range s.Releases {
		for _, file := range release.Chart.Unevaluated() {
			if !helmOnly[file.Name] {
				findings = append(findings, unevaluated(file.Name, file.Text)...)
			}
			helmOnly[file.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		if file := s.Files[name]; !helmOnly[name] && isOwnYAML(s, file) {
			findings = append(findings, almostMarkup(name, workspace.Text(file.Text))...)
		}
	}
	return findings
}

// isOwnYAML leaves out remote files, and those of other apps that lie below this one.
func isOwnYAML(s *experiment.Subject, file *probe.File) bool {
	extension := path.Ext(file.Name)
	if extension != ".yaml" && extension != ".yml" || strings.Contains(file.Display, "://") {
		return false
	}
	isBesideOpened := func(other *probe.File) bool {
		return other.Opened && other.Workspace == file.Workspace && path.Dir(other.Name) == path.Dir(file.Name)
	}
	if file.Opened || !s.Pipeline.Helm && !s.Pipeline.Kustomize {
		return true
	}
	// A schema or an overlay is never opened, and least of all if its annotation is broken.
	mayBeForYtt := bytes.Contains(file.Text, []byte("data/values")) || bytes.Contains(file.Text, []byte("overlay/"))
	return mayBeForYtt && slices.ContainsFunc(slices.Collect(maps.Values(s.Files)), isBesideOpened)
}

func unevaluated(name string, text []byte) []finding.Finding {
	if !bytes.Contains(text, []byte("#@")) {
		return nil
	}
	for l := range yamlLines(text) {
		if markup().MatchString(l.comment) || l.lacksValue() && strings.HasPrefix(l.comment, "#@ ") {
			return []finding.Finding{warning(finding.InertMarkup, manifest.Position{File: name, Line: l.number},
				"ytt does not evaluate this part of a chart, so its markup is only a comment",
				"put the markup in the app's values.yaml, and read the result from .Values")}
		}
	}
	return nil
}

func almostMarkup(name string, text []byte) []finding.Finding {
	if !bytes.Contains(text, []byte("#")) && !bytes.Contains(text, []byte("(@=")) {
		return nil
	}
	var findings []finding.Finding
	report := func(number int, message, hint string) {
		findings = append(findings, warning(finding.InertMarkup, manifest.Position{File: name, Line: number}, message, hint))
	}
	hasMarkup := bytes.Contains(text, []byte("#@"))
	for l := range yamlLines(text) {
		switch {
		case spacedOut().MatchString(l.comment), hasMarkup && l.lacksValue() && strings.HasPrefix(l.comment, "# @ "):
			report(l.number, "this is a comment, because of the space before the @", "ytt's markup starts with #@")
		case l.code == "" && lostAtLine().MatchString(l.comment), l.lacksValue() && lostAtValue().MatchString(l.comment):
			report(l.number, "this is a comment, because it has lost its @", "ytt's markup starts with #@")
		case strings.Contains(l.code, "#@") && quoted().MatchString(l.code):
			report(l.number, "markup in quotes is only text", "take the quotes away")
		}
	}
	before, _, found := bytes.Cut(text, []byte("(@= "))
	if found && !bytes.Contains(text, []byte("text-templated-strings")) {
		report(bytes.Count(before, []byte("\n"))+1, "(@= @) is only text in a YAML file",
			"put #@yaml/text-templated-strings before the document or the key")
	}
	return findings
}

// line is a line of YAML that is not part of a block scalar.
type line struct {
	number        int
	code, comment string
}

func (l line) lacksValue() bool {
	return strings.HasSuffix(l.code, ":") || strings.TrimSpace(l.code) == "-"
}

// yamlLines needs no parser, since a chart's template is not YAML yet.
func yamlLines(text []byte) iter.Seq[line] {
	return func(yield func(line) bool) {
		number, blockIndent := 0, -1
		for whole := range strings.Lines(string(text)) {
			number++
			whole = strings.TrimRight(whole, " \t\r\n")
			content := strings.TrimLeft(whole, " ")
			indent := len(whole) - len(content)
			if content == "" || blockIndent >= 0 && (indent > blockIndent || strings.HasPrefix(content, "{{")) {
				continue
			}
			l := splitComment(whole)
			l.number, blockIndent = number, -1
			if strings.ContainsAny(l.code, "|>") && blockStart().MatchString(l.code) {
				// The block of `- key: |` ends at the item's next key.
				blockIndent = indent
				if strings.Contains(l.code, ":") {
					blockIndent = len(whole) - len(strings.TrimLeft(whole, " -"))
				}
			}
			if !yield(l) {
				return
			}
		}
	}
}

// splitComment cuts a line at the first # that follows a space and lies outside quotes.
func splitComment(whole string) line {
	var quote byte
	for i := range len(whole) {
		c, startsWord := whole[i], i == 0 || strings.IndexByte(" \t[{,", whole[i-1]) >= 0
		switch {
		case quote != 0:
			if c == quote && whole[i-1] != '\\' {
				quote = 0
			}
		case (c == '"' || c == '\'') && startsWord:
			quote = c
		case c == '#' && (i == 0 || whole[i-1] == ' ' || whole[i-1] == '\t'):
			return line{code: strings.TrimRight(whole[:i], " \t"), comment: whole[i:]}
		}
	}
	return line{code: whole}
}
