package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

// digest is a report as every format but JSON gives it. Its Findings are the new ones, and each fault comes once.
type digest struct {
	Report
	Style
	existing []finding.Finding
}

func digestOf(r Report, style Style) digest {
	all := merged(sorted(atValues(r.Findings), style.Max), !style.Verbose)
	if len(r.Apps) > 0 && !style.Verbose {
		all = withoutEchoes(all)
	}
	d := digest{Report: r, Style: style}
	d.Findings = nil
	for _, f := range all {
		if f.Existing {
			d.existing = append(d.existing, f)
		} else {
			d.Findings = append(d.Findings, f)
		}
	}
	return d
}

// sorted puts errors first, and sorts as many findings as are listed. The others have no position to sort by.
func sorted(findings []finding.Finding, listed int) []finding.Finding {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	finding.Sort(findings[:min(len(findings), cmp.Or(listed, len(findings)))])
	return findings
}

// fault is what findings of several apps have in common if one edit fixes them all.
type fault struct {
	severity                        finding.Severity
	code                            finding.Code
	existing                        bool
	need, file, kind, path, message string
	line                            int
	setBy                           finding.SetBy
	// apps is set once the findings have been merged.
	apps string
	// nth keeps apart the objects that one template makes for one app.
	nth int
}

func faultOf(f finding.Finding, byNeed bool) fault {
	key := fault{severity: f.Severity, code: f.Code, existing: f.Existing}
	if byNeed && f.Need != "" {
		key.need = f.Need
		return key
	}
	key.file, key.line, key.path, key.message = f.File, f.Line, f.Path.String(), f.Message
	if f.Object != nil {
		key.kind = f.Object.Kind
	}
	if f.SetBy != nil {
		key.setBy = *f.SetBy
	}
	return key
}

// merged gives each fault once, with its apps. The findings must be sorted. With byNeed, the skips that have the same
// Need are one fault too.
func merged(findings []finding.Finding, byNeed bool) []finding.Finding {
	type inApp struct {
		fault
		app string
	}
	result, places, seen := []finding.Finding{}, map[fault]int{}, map[inApp]int{}
	for _, f := range findings {
		key := faultOf(f, byNeed)
		if own := (inApp{key, f.App}); key.need == "" {
			key.nth = seen[own]
			seen[own]++
		}
		i, isKnown := places[key]
		if !isKnown {
			places[key], result = len(result), append(result, f)
			continue
		}
		first := &result[i]
		if slices.Contains(appsOf(*first), f.App) {
			continue
		}
		first.Apps = append(appsOf(*first), f.App)
		if f.Message != first.Message && first.Example != "" {
			first.Message = first.Need + "; for " + first.App + ": " + first.Example
		} else if f.Message != first.Message {
			first.Message = first.Need
		}
	}
	return result
}

// withoutEchoes keeps the first of the warnings that one line of a template gives for many fields, of those about
// the unused files of one directory, the objects that the same two apps share, or the unstable fields of one app.
func withoutEchoes(findings []finding.Finding) []finding.Finding {
	keyOf := func(f finding.Finding) fault {
		if f.Path = f.Path[:max(len(f.Path)-1, 0)]; f.Code == finding.UnusedFile {
			f.File, f.Line, f.Message = path.Dir(f.File), 0, ""
		} else if f.Code == finding.SharedObject || f.Code == finding.UnstableOutput {
			f.File, f.Line, f.Object, f.Path = "", 0, nil, nil
		}
		key := faultOf(f, false)
		key.apps = strings.Join(appsOf(f), "\x00")
		return key
	}
	mayEcho := func(f finding.Finding) bool {
		isOfField := f.Object != nil && len(f.Path) > 0
		return !isError(f) && (isOfField || f.Code == finding.UnusedFile || f.Code == finding.SharedObject)
	}
	alike := map[fault]int{}
	for _, f := range findings {
		if mayEcho(f) {
			alike[keyOf(f)]++
		}
	}
	var kept []finding.Finding
	for _, f := range findings {
		switch n := alike[keyOf(f)]; {
		case !mayEcho(f) || n > 0 && n <= maxDetails:
			kept = append(kept, f)
		case n > 0:
			f.AddHint(fmt.Sprintf("--verbose lists %d more like it here", n-1))
			kept, alike[keyOf(f)] = append(kept, f), 0
		}
	}
	return kept
}

func appsOf(f finding.Finding) []string {
	if len(f.Apps) > 0 {
		return f.Apps
	}
	return []string{f.App}
}

// appsWith holds the apps that have a finding that passes a test.
func appsWith(findings []finding.Finding, test func(finding.Finding) bool) map[string]bool {
	apps := map[string]bool{}
	for _, f := range findings {
		if test(f) {
			for _, app := range appsOf(f) {
				apps[app] = true
			}
		}
	}
	return apps
}

func isError(f finding.Finding) bool      { return f.Severity == finding.Error }
func isIncomplete(f finding.Finding) bool { return f.Code == finding.CheckIncomplete }

// names lists apps or files, and cuts a long list short.
func (s Style) names(names []string) string {
	if s.Verbose {
		return printable(strings.Join(names, ", "))
	}
	return printable(FirstOf(names, maxAppNames))
}

// listedExisting returns the existing findings if they were asked for.
func (d digest) listedExisting() []finding.Finding {
	if d.Verbose {
		return d.existing
	}
	return nil
}

func (d digest) listed() []finding.Finding { return slices.Concat(d.Findings, d.listedExisting()) }

// isAside tells that the app is skipped or broken, and that this is no concern of the change.
func (a App) isAside() bool {
	return a.Untouched && !a.Failed && (a.Skipped != "" || a.NotCompared != "")
}

// leftOut counts what the report does not list.
func (d digest) leftOut() []string {
	var lines []string
	if found := tally(d.existing); found != "" && !d.Verbose {
		lines = append(lines, "the base already has "+found+", which --verbose lists")
	}
	skipped, broken := 0, 0
	for _, app := range d.Apps {
		if app.isAside() && app.Skipped != "" {
			skipped++
		} else if app.isAside() {
			broken++
		}
	}
	if n := skipped + broken; n > 0 {
		parts := slices.Concat(counted(skipped, "skipped"), counted(broken, "broken"))
		lines = append(lines, fmt.Sprintf("not compared, and not touched by the change: %s (%s)",
			count(n, "app"), strings.Join(parts, ", ")))
	}
	return lines
}

func (d digest) cloudLines() []string {
	var lines []string
	for _, cloud := range d.Clouds {
		lines = append(lines, cloud.Lines()...)
	}
	return lines
}

// remarks are what a report of findings says of the run as a whole. A plan has sections for some of them.
func (d digest) remarks() []string {
	lines := d.cloudLines()
	if len(d.Unread) > 0 {
		lines = append(lines, "changed, but read by no app: "+d.names(d.Unread))
	}
	if len(d.Loosened) > 0 {
		lines = append(lines, "loosened once this is merged: "+d.names(d.Loosened))
	}
	lines = append(lines, d.leftOut()...)
	for _, note := range d.Footnotes {
		lines = append(lines, "note: "+note)
	}
	return printables(lines)
}
