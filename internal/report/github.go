package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

// maxAnnotations is how many annotations of each severity GitHub shows for a step.
const maxAnnotations = 10

// writeGitHub writes workflow commands, which GitHub Actions shows on the lines of a pull request. The findings that
// it would not show are plain lines of the log.
func writeGitHub(w io.Writer, d digest) error {
	var out strings.Builder
	var rest []finding.Finding
	annotated := map[finding.Severity]int{}
	for _, f := range mostUsefulFirst(d.Findings) {
		if annotated[f.Severity]++; annotated[f.Severity] > maxAnnotations {
			rest = append(rest, f)
		} else {
			out.WriteString(d.annotation(f))
		}
	}
	if len(rest) > 0 {
		fmt.Fprintf(&out, "::notice title=cmp::GitHub shows only %d annotations of each severity. The log has %s more.\n",
			maxAnnotations, tally(rest))
	}
	finding.Sort(rest)
	lines := slices.Concat([]string{verdict(d.Report)}, d.findingLines(append(rest, d.listedExisting()...)), appLines(d))
	// The prefix keeps an app's name from the start of a line.
	for line := range strings.SplitSeq(strings.Join(lines, "\n"), "\n") {
		fmt.Fprintf(&out, "cmp: %s\n", Printable(line))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// mostUsefulFirst takes the codes in turn if there are too many findings, so that one frequent fault cannot hide the
// others. Within a turn, those that can be shown on a line come first.
func mostUsefulFirst(findings []finding.Finding) []finding.Finding {
	if len(findings) <= maxAnnotations {
		return findings
	}
	var turns [][]finding.Finding
	seen := map[finding.Code]int{}
	for _, f := range findings {
		if seen[f.Code] == len(turns) {
			turns = append(turns, nil)
		}
		turns[seen[f.Code]] = append(turns[seen[f.Code]], f)
		seen[f.Code]++
	}
	for _, turn := range turns {
		slices.SortStableFunc(turn, func(a, b finding.Finding) int { return min(b.Line, 1) - min(a.Line, 1) })
	}
	findings = slices.Concat(turns...)
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return findings
}

func (s Style) annotation(f finding.Finding) string {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	place, title := "", string(f.Code)
	if f.File != "" {
		place = "file=" + property.Replace(Printable(f.File)) + ","
	}
	if f.File != "" && f.Line > 0 {
		place += fmt.Sprintf("line=%d,", f.Line)
	}
	if f.App != "" {
		title += " in " + Printable(s.names(appsOf(f)))
	}
	message := data.Replace(PrintableLines(sentence(f)))
	return fmt.Sprintf("::%s %stitle=%s::%s\n", f.Severity, place, property.Replace(title), message)
}
