package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// reportUnused reports the values of some apps that nothing anywhere reads. Other apps are searched as far as it takes
// to tell that: those that share a file, parents and children. With a base, that is only done for what may be new.
func (r *run) reportUnused(apps []*review.App, searched *searches) {
	concerned, owners := map[*snapshot.App]bool{}, map[*snapshot.App]*review.App{}
	for _, a := range r.selected {
		owners[a.Now], owners[a.Base] = a, a
	}
	for _, a := range apps {
		concerned[a.Now], concerned[a.Base] = true, true
	}
	isConcerned := func(app *snapshot.App) bool { return concerned[app] }
	now, base := newLedger(r.Now, searched), newLedger(r.Base, searched)
	for {
		before, needed := base.judge(), map[*snapshot.App]bool{}
		for id, v := range now.judge() {
			// What waits for the same unchanged apps in both revisions has the same verdict in both.
			was, matters := before[id], slices.ContainsFunc(v.apps, isConcerned)
			if matters && v.state == open && (was == nil || was.state != open) {
				maps.Copy(needed, v.needs)
			} else if matters && v.state == unused && was != nil && was.state == open {
				maps.Copy(needed, was.needs)
			}
		}
		// A change may take away the last app that used a value of a shared file.
		for id, was := range before {
			if was.state == used && now.verdicts[id] == nil && was.Name != "" &&
				slices.ContainsFunc(was.apps, isConcerned) {
				for _, app := range now.readers[was.Name] {
					needed[app] = true
				}
			}
		}
		pending := lists.Filter(slices.Collect(maps.Keys(needed)), func(app *snapshot.App) bool {
			return searched.stateOf(app) == open
		})
		if len(pending) == 0 {
			break
		}
		snapshot.Each(r.loader, "following values", pending, func(app *snapshot.App) { r.search(app, searched) })
	}
	found, earlier := now.blocks(), base.blocks()
	found = lists.Filter(found, func(b *block) bool {
		b.compare(base.verdicts)
		// A plan tells of the values that its change has left without effect, or has set in vain.
		isWanted := !r.Quick || !b.IsChosen && (b.hadEffect || b.newLeaves > 0)
		return isWanted && (b.hadEffect || slices.ContainsFunc(b.apps, isConcerned))
	})
	// A block that was there before has the first claim to one of the base's findings.
	slices.SortStableFunc(found, func(a, b *block) int { return a.newLeaves - b.newLeaves })
	findings := now.findings(found)
	if slices.ContainsFunc(found, func(b *block) bool { return b.newLeaves > 0 && !b.hadEffect }) {
		match(findings, base.findings(earlier))
	}
	for i, b := range found {
		findings[i].Existing = r.Base != nil && (b.newLeaves == 0 || findings[i].Existing && !b.hadEffect)
	}
	isFolded := foldKnown(found, findings)
	for i, b := range found {
		if isFolded[i] {
			continue
		}
		// The app whose change matters comes first, and then the one that has the value at its line.
		candidates := slices.Concat(lists.Filter(b.apps, isConcerned), b.apps)
		if j := slices.IndexFunc(candidates, func(app *snapshot.App) bool { return owners[app] != nil }); j >= 0 {
			owners[candidates[j]].Warn(findings[i])
		}
	}
}

// foldKnown makes one finding of a file's many keys that its charts know, and do not read. Those are no typos: a part
// is switched off by a value elsewhere. It returns the places of the findings that the first now stands for.
func foldKnown(blocks []*block, findings []finding.Finding) (isFolded map[int]bool) {
	const named = 3
	type kind struct {
		file                  string
		isExisting, hadEffect bool
	}
	alike, isFolded := map[kind][]int{}, map[int]bool{}
	for i, b := range blocks {
		if b.IsKnown && b.Hint == "" && b.File != "" {
			of := kind{b.File, findings[i].Existing, b.hadEffect}
			alike[of] = append(alike[of], i)
		}
	}
	for _, places := range alike {
		if len(places) < named {
			continue
		}
		slices.SortStableFunc(places, func(a, b int) int { return findings[a].Line - findings[b].Line })
		var others []string
		for _, i := range places[1:] {
			others, isFolded[i] = append(others, findings[i].Path.String()), true
		}
		first := &findings[places[0]]
		first.Message += ", nor on " + report.FirstOf(others, named)
		first.AddHint("the chart knows these keys, so their part may be switched off")
	}
	return isFolded
}

// block is unused values that make one finding.
type block struct {
	// verdict is that of the first.
	*verdict
	depth  int
	leaves []written
	// newLeaves counts those that were not unused at the base, and hadEffect tells that one was used.
	newLeaves int
	hadEffect bool
}

func (b *block) compare(base map[written]*verdict) {
	for _, leaf := range b.leaves {
		was := base[leaf]
		if was == nil || was.state != unused {
			b.newLeaves++
		}
		b.hadEffect = b.hadEffect || was != nil && was.state == used
	}
}

// blocks gathers the unused values. A block that holds a value which may be used is not blamed as a whole.
func (l *ledger) blocks() (all []*block) {
	isAlive, byPlace, isTold := map[written]bool{}, map[written]*block{}, map[offSwitch]bool{}
	var dead []written
	for id, v := range l.verdicts {
		if v.state == unused && !experiment.IsPulled(id.place) {
			dead = append(dead, id)
			continue
		}
		for depth := 1; depth < len(v.ID); depth++ {
			isAlive[written{id.place, v.Block(depth)}] = true
		}
	}
	slices.SortFunc(dead, func(a, b written) int {
		return cmp.Or(strings.Compare(a.place, b.place), strings.Compare(a.key, b.key))
	})
	for _, id := range dead {
		v := l.verdicts[id]
		depth := max(1, len(v.ID)-v.Up)
		for ; !v.IsOff && depth < len(v.ID) && isAlive[written{id.place, v.Block(depth)}]; depth++ {
			v.Hint = ""
		}
		at := written{id.place, v.Block(depth)}
		if byPlace[at] == nil {
			byPlace[at] = &block{verdict: v, depth: depth}
			// Several files may set values for one part that is switched off.
			if off := (offSwitch{v.last, v.Hint}); !v.IsOff || !isTold[off] {
				all, isTold[off] = append(all, byPlace[at]), true
			}
		}
		byPlace[at].leaves = append(byPlace[at].leaves, id)
	}
	return all
}

type offSwitch struct {
	app  *snapshot.App
	hint string
}

func (l *ledger) findings(blocks []*block) (all []finding.Finding) {
	locators := map[*snapshot.App]func(manifest.Path) manifest.Position{}
	for _, b := range blocks {
		f := finding.Finding{Code: finding.UnusedValue, Path: b.Key[:b.depth], Hint: b.Hint, File: b.File}
		switch f.Message = "no output depends on this value"; {
		case len(b.leaves) > 1:
			f.Message = fmt.Sprintf("no output depends on the %d values in this block", len(b.leaves))
		case b.depth < len(b.Key):
			f.Message = "no output depends on the value in this block"
		}
		if b.hadEffect {
			f.Hint = strings.TrimSuffix("it had an effect at the base; "+f.Hint, "; ")
		}
		if app := b.apps[0]; b.Setting == "" {
			f.Line = b.Lines[b.depth-1]
		} else {
			if locators[app] == nil {
				locators[app] = experiment.Locator(app.Application())
			}
			at := locators[app](f.Path)
			f.File, f.Line = cmp.Or(at.File, b.Setting), at.Line
		}
		all = append(all, f)
	}
	return all
}
