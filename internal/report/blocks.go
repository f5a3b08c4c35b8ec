package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	// minShared is how many objects must have a change in common for it to be shown only once.
	minShared = 3
	// maxAddedLines is how much of a new object is shown. The JSON report has all of it.
	maxAddedLines = 40
)

// chapter is the diff of one app, or that of the changes which several apps share.
type chapter struct {
	// app is empty for the shared changes.
	app    string
	counts string
	blocks []block
}

// block is the changes of one object, or the same changes of many.
type block struct {
	title string
	lines []line
	// deletes is set for an object that is deleted, which has no lines.
	deletes bool
}

// holder is an object that has a change.
type holder struct {
	app    string
	object manifest.Ref
}

// changeKey is equal for changes that read the same.
type changeKey struct{ verb, content string }

// sharing knows which objects have each change.
type sharing struct {
	holders map[changeKey][]holder
	lines   map[changeKey][]line
	// order has the keys as they first came.
	order []changeKey
}

// changesOf returns the parts of a diff that other objects may share: each field, or all of a new object.
func changesOf(diff Diff) [][]line {
	var changes [][]line
	for _, field := range diff.Fields {
		changes = append(changes, field.lines())
	}
	if !diff.isNew() {
		return changes
	}
	lines := slices.Concat(changes...)
	if len(lines) > maxAddedLines+1 {
		rest := fmt.Sprintf("... and %d more lines", len(lines)-maxAddedLines)
		lines = append(lines[:maxAddedLines], line{markSame, rest})
	}
	return [][]line{lines}
}

func (d Diff) isNew() bool { return d.Action == Add && d.Replaces == "" }

func keyOf(diff Diff, change []line) changeKey {
	if diff.isNew() {
		return changeKey{"adds", fmt.Sprint(diff.Object, diff.Fields)}
	}
	return changeKey{"changes", fmt.Sprint(change)}
}

func chaptersOf(apps []App) []chapter {
	shared := sharing{holders: map[changeKey][]holder{}, lines: map[changeKey][]line{}}
	for _, app := range apps {
		for _, diff := range app.Diffs {
			for _, change := range changesOf(diff) {
				key := keyOf(diff, change)
				if shared.holders[key] == nil {
					shared.order, shared.lines[key] = append(shared.order, key), change
				}
				shared.holders[key] = append(shared.holders[key], holder{app.Name, diff.Object})
			}
		}
	}
	common := shared.blocks()
	var chapters []chapter
	if len(common[""]) > 0 {
		chapters = append(chapters, chapter{blocks: common[""]})
	}
	for _, app := range apps {
		own := chapter{app: app.Name, blocks: append(shared.ownBlocks(app), common[app.Name]...)}
		if app.Changes != nil {
			own.counts = app.Changes.String()
		}
		if len(own.blocks) > 0 {
			chapters = append(chapters, own)
		}
	}
	return chapters
}

// ownBlocks returns the changes of an app that few other objects have.
func (s sharing) ownBlocks(app App) []block {
	var blocks []block
	if len(app.Application) > 0 {
		lines := slices.Concat(changesOf(Diff{Fields: app.Application})...)
		blocks = append(blocks, block{title: "changes its Application", lines: lines})
	}
	for _, diff := range app.Diffs {
		own := block{title: titleOf(diff), deletes: diff.Action == Remove && diff.Kept == ""}
		changes := changesOf(diff)
		rare := slices.DeleteFunc(slices.Clone(changes), func(change []line) bool {
			return len(s.holders[keyOf(diff, change)]) >= minShared
		})
		own.lines = slices.Concat(rare...)
		toldElsewhere := len(rare) == 0 && len(changes) > 0 && diff.Replaces == "" && diff.MovedFrom == app.MovedFrom
		if !toldElsewhere && diff.ReplacedBy == "" {
			blocks = append(blocks, own)
		}
	}
	return blocks
}

func titleOf(diff Diff) string {
	switch name := diff.Object.String(); {
	case diff.Replaces != "":
		return fmt.Sprintf("replaces %s/%s with %s", diff.Object.Kind, diff.Replaces, diff.Object.Name)
	case diff.Action == Add:
		return "adds " + name
	case diff.Kept != "":
		return "leaves " + name + " behind"
	case diff.Action == Remove:
		return "deletes " + name
	case diff.MovedFrom != "":
		return "takes over " + name + " from " + diff.MovedFrom
	default:
		return "changes " + name
	}
}

// blocks returns a block for each set of objects that share changes, by their app, or under "" if they span apps.
func (s sharing) blocks() map[string][]block {
	byApp, places := map[string][]block{}, map[string]int{}
	for _, key := range s.order {
		holders := s.holders[key]
		if len(holders) < minShared {
			continue
		}
		title, app := describeHolders(holders)
		set := fmt.Sprintf("%s %#v", key.verb, holders)
		if _, started := places[set]; !started {
			places[set] = len(byApp[app])
			byApp[app] = append(byApp[app], block{title: key.verb + " " + title})
		}
		common := &byApp[app][places[set]]
		common.lines = append(common.lines, s.lines[key]...)
	}
	return byApp
}

// describeHolders counts objects by kind, and returns their app if they all have the same.
func describeHolders(holders []holder) (text, app string) {
	byKind, names := map[string]int{}, map[string]bool{}
	var apps []string
	for _, h := range holders {
		byKind[h.object.Kind]++
		names[h.object.String()] = true
		apps = append(apps, h.app)
	}
	apps = slices.Compact(apps)
	parts := slices.Sorted(maps.Keys(byKind))
	slices.SortStableFunc(parts, func(a, b string) int { return cmp.Compare(byKind[b], byKind[a]) })
	for i, kind := range parts {
		parts[i] = fmt.Sprint(byKind[kind], " ", kind)
	}
	text = fmt.Sprintf("%d objects (%s)", len(holders), FirstOf(parts, maxDetails))
	if len(names) == 1 {
		text = holders[0].object.String()
	}
	if len(apps) == 1 {
		return text, apps[0]
	}
	return fmt.Sprintf("%s in %d apps: %s", text, len(apps), FirstOf(apps, maxDetails)), ""
}
