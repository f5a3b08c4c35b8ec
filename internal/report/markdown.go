package report

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	// commentMarker lets a workflow find the comment that it wrote before.
	commentMarker = "<!-- cmp plan -->\n"
	// commentRoom is in bytes, which are never fewer than characters. It leaves enough of GitHub's 65,536
	// characters for the note of what was cut, and for a line that a workflow adds.
	commentRoom = 61000
	// sectionRoom keeps one long section from crowding out the next.
	sectionRoom = commentRoom / 3
	// maxOpenRows is how many rows of a section are shown before the rest is folded.
	maxOpenRows   = 15
	maxBlockLines = 150
	maxAppNames   = 8
	maxNotes      = 10
	maxOpenDiffs  = 5
)

// comment is Markdown of a bounded size.
type comment struct {
	strings.Builder
	// notes end the comment, and have their room from the start.
	notes string
	// cut says what did not fit.
	cut []string
}

// listing is a list or a table. Its items are whole lines.
type listing struct {
	title, head string
	items       []string
	// open is how many items are shown unfolded.
	open int
}

func planMarkdown(o outline) string {
	var c comment
	for _, note := range o.footnotes[:min(len(o.footnotes), maxNotes)] {
		c.notes += "\n<sub>Note: " + prose(note) + "</sub>\n"
	}
	if len(o.footnotes) > maxNotes {
		c.cut = append(c.cut, count(len(o.footnotes)-maxNotes, "note"))
	}
	c.writeSummary(o)
	c.writeListing(listing{title: titleCloud, items: itemsOf(o.clouds, prose), open: maxAppNames})
	c.writeListing(listing{title: titleRefused, items: findingItems(o.refused), open: maxOpenRows})
	c.writeListing(tableOf(titleDestroyed, o.destroyed))
	unknown := append(findingItems(o.unseen), unknownItems(o.unknown)...)
	c.writeListing(listing{title: titleUnknown, items: unknown, open: maxDetails})
	c.writeListing(listing{title: titleUnread, items: itemsOf(o.unread, code), open: maxDetails})
	c.writeListing(listing{title: titleLoosened, items: itemsOf(o.loosened, code), open: maxDetails})
	c.writeListing(tableOf(titleEffects, o.effects))
	c.writeListing(listing{title: titleWarnings, items: findingItems(o.warnings), open: maxDetails})
	c.writeListing(listing{title: titleExisting, items: findingItems(o.existing)})
	c.writeDiffs(o.diffs)
	c.WriteString(c.notes)
	if len(c.cut) > 0 {
		fmt.Fprintf(&c, "\n> [!NOTE]\n> Cut to fit a comment: %s. Run `cmp plan` to see all.\n", strings.Join(c.cut, ", "))
	}
	return c.String()
}

func (c *comment) room() int { return commentRoom - c.Len() - len(c.notes) }

func (c *comment) writeSummary(o outline) {
	title := "Plan"
	if o.failed {
		title = "Plan failed"
	}
	fmt.Fprintf(c, "%s### %s: %s\n", commentMarker, title, o.verdict)
	var losses, others []string
	for _, t := range o.totals {
		if t.destroys {
			losses = append(losses, "**"+t.text+"**")
		} else {
			others = append(others, t.text)
		}
	}
	if len(losses) > 0 {
		fmt.Fprintf(c, "\n> [!CAUTION]\n> This change %s.\n", inSeries(losses))
	}
	if len(others) > 0 {
		fmt.Fprintf(c, "\n- %s\n", strings.Join(others, "\n- "))
	}
	if o.stopped != "" {
		fmt.Fprintf(c, "\nIt is stopped by %s.\n", code(o.stopped))
	}
}

func (c *comment) writeListing(l listing) {
	if len(l.items) == 0 {
		return
	}
	fits, room := 0, min(sectionRoom, c.room())
	for fits < len(l.items) && len(l.items[fits]) <= room {
		room -= len(l.items[fits])
		fits++
	}
	if fits < len(l.items) {
		c.cut = append(c.cut, fmt.Sprintf("%d of the %d entries under %s", len(l.items)-fits, len(l.items), l.title))
	}
	open := min(l.open, fits)
	if fits == open+1 {
		open++
	}
	fmt.Fprintf(c, "\n#### %s\n\n%s%s", l.title, l.head, strings.Join(l.items[:open], ""))
	if open < fits {
		rest := strings.Join(l.items[open:fits], "")
		summary := fmt.Sprint(fits-open, " more")
		if l.head != "" {
			summary = count(strings.Count(rest, "\n"), "more row")
		}
		c.WriteString(folded(summary, l.head+rest))
	}
}

func folded(summary, body string) string {
	return "\n<details><summary>" + summary + "</summary>\n\n" + body + "\n</details>\n"
}

func itemsOf(texts []string, markUp func(string) string) []string {
	var items []string
	for _, text := range texts {
		items = append(items, "- "+markUp(text)+"\n")
	}
	return items
}

func findingItems(findings []finding.Finding) []string {
	var items []string
	for _, f := range findings {
		first, rest, _ := strings.Cut(sentence(f), "\n")
		place := appNames(appsOf(f), maxAppNames)
		if f.File != "" {
			place += ", " + code(manifest.Position{File: f.File, Line: f.Line}.String())
		}
		item := "- " + place + ": " + prose(first) + "\n"
		if rest != "" {
			excerpt := fenced("", strings.Split(clip(rest), "\n"))
			item += "  " + strings.ReplaceAll(strings.TrimSuffix(excerpt, "\n"), "\n", "\n  ") + "\n"
		}
		items = append(items, item)
	}
	return items
}

func unknownItems(groups []group) []string {
	var items []string
	for _, g := range groups {
		items = append(items, "- "+appNames(g.apps, maxAppNames)+": "+prose(g.rows[0].what)+"\n")
	}
	return items
}

func appNames(apps []string, most int) string {
	names := make([]string, len(apps))
	for i, app := range apps {
		names[i] = code(app)
	}
	return FirstOf(names, most)
}

// tableOf names the app in every row that may follow a fold, and otherwise only in its first.
func tableOf(title string, groups []group) listing {
	table := listing{title: title, head: "| App | What happens | Details |\n|---|---|---|\n"}
	rows := 0
	for _, g := range groups {
		apps := appNames(g.apps, maxAppNames)
		if len(g.apps) > 1 {
			apps = fmt.Sprintf("**each of %d apps:** %s", len(g.apps), apps)
		}
		var item strings.Builder
		for _, r := range g.rows {
			what, details := prose(r.what), r.explain(prose, code, " → ")
			if !r.minor {
				what = "**" + what + "**"
			}
			for _, note := range r.notes {
				details = strings.TrimPrefix(details+"<br>", "<br>") + "<sub>" + prose(note) + "</sub>"
			}
			// An app with very many rows goes on in a further item, so that it need not be cut as a whole.
			if item.Len() > sectionRoom/10 {
				table.items = append(table.items, item.String())
				item.Reset()
			}
			if item.Len() == 0 {
				item.WriteString(tableRow(apps, what, details))
			} else {
				item.WriteString(tableRow("", what, details))
			}
		}
		table.items = append(table.items, item.String())
		if rows < maxOpenRows {
			table.open, rows = len(table.items), rows+len(g.rows)
		}
	}
	return table
}

// writeDiffs gives each chapter a fair share of the room that is left.
func (c *comment) writeDiffs(chapters []chapter) {
	var parts []string
	room, blocks, cutBlocks := c.room(), 0, 0
	for i, ch := range chapters {
		part, left := chapterMarkdown(ch, min(room, max(room/(len(chapters)-i), maxMarkedUp*4)))
		blocks, cutBlocks, room = blocks+len(ch.blocks), cutBlocks+left, room-len(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	if cutBlocks > 0 {
		c.cut = append(c.cut, fmt.Sprintf("%d of the %d diffs", cutBlocks, blocks))
	}
	if len(parts) == 0 {
		return
	}
	fmt.Fprintf(c, "\n#### %s\n", titleDiff)
	open := min(len(parts), maxOpenDiffs)
	c.WriteString(strings.Join(parts[:open], ""))
	if open < len(parts) {
		c.WriteString(folded(count(len(parts)-open, "more app"), strings.Join(parts[open:], "")))
	}
}

// chapterMarkdown folds the blocks that fit into some room, and counts those that it leaves out or shortens.
func chapterMarkdown(ch chapter, room int) (text string, left int) {
	summary := titleShared
	if ch.app != "" {
		summary = "<code>" + html.EscapeString(clip(printable(ch.app))) + "</code> " + ch.counts
	}
	var lines []string
	for _, b := range ch.blocks {
		title := "@@ " + clip(printable(b.title)) + " @@"
		if b.deletes {
			title = string(markGone) + " " + clip(printable(b.title))
		}
		more := append(slices.Clip(lines), title)
		for _, l := range b.lines[:min(len(b.lines), maxBlockLines)] {
			more = append(more, string(l.mark)+" "+clip(printable(l.text)))
		}
		if len(b.lines) > maxBlockLines {
			more = append(more, fmt.Sprintf("  ... and %d more lines", len(b.lines)-maxBlockLines))
		}
		longer := folded(summary, fenced("diff", more))
		if len(longer) <= room {
			lines, text = more, longer
		}
		if len(longer) > room || len(b.lines) > maxBlockLines {
			left++
		}
	}
	return text, left
}
