package why

import (
	"cmp"
	"encoding/json"
	"strings"
	"text/tabwriter"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// page is text under headings, whose rows line up in columns.
type page struct{ strings.Builder }

func (p *page) line(text string) { p.WriteString(report.Printable(text) + "\n") }

// section writes nothing if there are no rows.
func (p *page) section(heading string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	p.line(heading)
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.ReplaceAll(report.Printable(cell), "\t", `\t`)
		}
		// Writing to memory cannot fail.
		_, _ = table.Write([]byte(strings.Join(row, "\v") + "\n"))
	}
	_ = table.Flush()
	for row := range strings.Lines(aligned.String()) {
		p.WriteString("  " + strings.TrimRight(row, " \n") + "\n")
	}
}

// String is the answer for people.
func (a KeyAnswer) String() string {
	var p page
	if len(a.Layers) == 0 {
		p.line("Nothing sets " + a.Key + ".")
	}
	p.section(a.Key+" is set by", layerRows(a.Layers, func(l Layer) string { return word(l.Wins, "wins") }))
	overridden := func(l Layer) string { return word(!l.Wins, "overridden") }
	p.section("It goes into Helm's values", layerRows(a.Feeds, overridden))
	p.reaches("It", Child{Use: a.Use})
	return p.String()
}

// reaches writes what a value does in one app, and then in its children.
func (p *page) reaches(subject string, in Child) {
	switch {
	case in.NotRendered != "":
		p.line(subject + " is not followed: " + in.NotRendered)
	case in.Reason != nil:
		p.line(subject + " reaches nothing: " + in.Reason.Message)
	default:
		p.line(subject + " reaches")
	}
	for start, end := 0, 0; start < len(in.Reaches); start = end {
		var rows [][]string
		for ; end < len(in.Reaches) && in.Reaches[end].Object == in.Reaches[start].Object; end++ {
			reach := in.Reaches[end]
			what := cmp.Or(reach.Path, "the whole object") + word(reach.Absent, " (not there now)")
			rows = append(rows, []string{"  " + what, reach.String()})
		}
		p.section("  "+in.Reaches[start].Object.String(), rows)
	}
	for _, child := range in.Children {
		p.reaches("In "+child.App+", as "+child.Key+", it", child)
	}
}

// String is the answer for people.
func (a FieldAnswer) String() string {
	var p page
	p.line(a.Object.String() + " " + a.Path + " is " + a.Shown.String())
	p.section("It is written at", [][]string{{a.Place.String()}})
	p.section("It is changed by", lists.Map(a.TouchedBy, func(t Touch) []string { return []string{t.String(), t.By} }))
	plain := func(Layer) string { return "" }
	p.section("It depends on", layerRows(a.Values, plain))
	if len(a.Values) == 0 {
		p.line("It depends on no value.")
	}
	p.section("It is there because of", layerRows(a.Switches, plain))
	return p.String()
}

func layerRows(layers []Layer, remark func(Layer) string) [][]string {
	var rows [][]string
	for _, layer := range layers {
		source := layer.Source
		if layer.Reader == values.Ytt && !strings.HasPrefix(source, values.Ytt) {
			source = "ytt " + source
		}
		place := layer.Place.String()
		if place == "" {
			place, source = layer.Source, ""
		}
		rows = append(rows, []string{layer.Key, place, source, layer.Shown.String(), remark(layer)})
		for _, from := range layer.From {
			at := cmp.Or(Place{from.File, from.Line}.String(), from.Setting)
			rows = append(rows, []string{"", "  from " + at, from.Key + " of " + from.App})
		}
	}
	return rows
}

func word(isSaid bool, text string) string {
	if isSaid {
		return text
	}
	return ""
}

// maxShown is how many characters of a value fit a row. The JSON form has all of it.
const maxShown = 60

func (s Shown) String() string {
	switch {
	case s.Value == nil:
		return ""
	case s.Hidden:
		return redact.Mask
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(*s.Value) // Decoded YAML always encodes.
	runes := []rune(strings.TrimSpace(text.String()))
	if len(runes) > maxShown {
		return string(runes[:maxShown-3]) + "..."
	}
	return string(runes)
}
