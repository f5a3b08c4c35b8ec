package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

// The titles of a plan's sections, in their order.
const (
	titleCloud     = "Cloud"
	titleRefused   = "Refused"
	titleUnknown   = "Not compared"
	titleDestroyed = "Destroyed"
	titleUnread    = "Changed, but read by no app"
	titleLoosened  = "Loosened once this is merged"
	titleEffects   = "Effects"
	titleWarnings  = "Warnings"
	titleExisting  = "Already at the base"
	titleDiff      = "Diff"
	titleShared    = "In several apps"
)

const (
	faint       = "2"
	plainRed    = "31"
	plainGreen  = "32"
	plainYellow = "33"
	cyan        = "36"
)

// maxAligned is the longest row that moves the column of details to the right.
const maxAligned = 48

func (s Style) planText(o outline) []string {
	lines := []string{s.paint(green, "plan: "+o.verdict)}
	if o.failed {
		lines[0] = s.paint(red, "plan failed: "+o.verdict)
	}
	if len(o.totals) > 0 {
		var totals []string
		for _, t := range o.totals {
			totals = append(totals, t.text)
		}
		lines = append(lines, "It "+inSeries(totals)+".")
	}
	if o.stopped != "" {
		lines = append(lines, s.paint(red, "It is stopped by "+o.stopped+"."))
	}
	section := func(title, color string, body []string) {
		if len(body) > 0 {
			lines = append(append(lines, "", s.paint(color, "== "+title+" ==")), body...)
		}
	}
	section(titleCloud, bold, printables(o.clouds))
	section(titleRefused, red, s.findingLines(o.refused))
	section(titleDestroyed, red, s.groupLines(o.destroyed))
	section(titleUnknown, yellow, append(s.findingLines(o.unseen), s.groupLines(o.unknown)...))
	section(titleUnread, yellow, printables(o.unread))
	section(titleLoosened, yellow, printables(o.loosened))
	section(titleEffects, bold, s.groupLines(o.effects))
	section(titleWarnings, yellow, s.findingLines(o.warnings))
	section(titleExisting, faint, s.findingLines(o.existing))
	section(titleDiff, bold, s.diffLines(o.diffs))
	if len(o.footnotes) > 0 {
		lines = append(lines, "")
	}
	for _, note := range o.footnotes {
		lines = append(lines, s.paint(faint, "note: "+printable(note)))
	}
	return lines
}

func (s Style) findingLines(findings []finding.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.ReplaceAll(s.line(f), "\n", "\n    "))
	}
	return lines
}

func (s Style) groupLines(groups []group) []string {
	var lines []string
	for _, g := range groups {
		names := s.names(g.apps)
		if len(g.apps) > 1 {
			names = fmt.Sprintf("each of %d apps: %s", len(g.apps), names)
		}
		lines = append(lines, s.paint(bold, names))
		width := 0
		for _, r := range g.rows {
			if n := utf8.RuneCountInString(r.what); len(r.details) > 0 && n <= maxAligned {
				width = max(width, n)
			}
		}
		for _, r := range g.rows {
			text := fmt.Sprintf("  %-*s   %s", width, printable(r.what), r.explain(printable, printable, " -> "))
			lines = append(lines, strings.TrimRight(text, " "))
			for _, note := range r.notes {
				lines = append(lines, "    "+s.paint(faint, printable(note)))
			}
		}
	}
	return lines
}

// explain lists a row's details. The two functions make a label and a value safe for the format.
func (r row) explain(label, value func(string) string, arrow string) string {
	var parts []string
	for _, d := range r.details {
		text := label(d.label)
		if d.from != "" {
			text = strings.TrimSpace(text + " " + value(d.from) + arrow + value(d.to))
		}
		parts = append(parts, text)
	}
	return FirstOf(parts, maxDetails)
}

func (s Style) diffLines(chapters []chapter) []string {
	colors := map[mark]string{markGone: plainRed, markNew: plainGreen, markChanged: plainYellow}
	var lines []string
	for _, c := range chapters {
		title := s.paint(bold, printable(cmp.Or(c.app, titleShared)))
		if c.counts != "" {
			title += ": " + c.counts
		}
		lines = append(lines, title)
		for _, b := range c.blocks {
			lines = append(lines, "  "+s.paint(cyan, printable(b.title)))
			for _, l := range b.lines {
				text := string(l.mark) + " " + printable(l.text)
				if l.mark != markSame {
					text = s.paint(colors[l.mark], text)
				}
				lines = append(lines, "    "+text)
			}
		}
	}
	return lines
}
