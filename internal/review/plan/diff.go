package plan

import (
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

func (a *app) addDiffs() {
	a.Changes = &report.Changes{}
	if len(a.changes) == 0 {
		return
	}
	replaced := a.replacements()
	for _, c := range a.changes {
		diff := report.Diff{Action: report.Change, Kept: c.kept}
		switch other := replaced[c]; {
		case c.after == nil:
			diff.Action, diff.Object = report.Remove, a.refOf(c.before)
			if other != nil {
				diff.ReplacedBy = a.refOf(other.after).Name
			}
			a.Changes.Removed++
		case c.before == nil:
			diff.Action, diff.Object = report.Add, a.refOf(c.after)
			diff.Fields = wholeFields(c.content)
			if other != nil {
				diff.Replaces = a.refOf(other.before).Name
				diff.Fields = fieldsOf(other.oldContent, c.content)
			}
			a.Changes.Added++
		default:
			diff.Object = a.refOf(c.after)
			diff.Fields = fieldsOf(c.oldContent, c.content)
			if c.from != a {
				diff.MovedFrom = c.from.Name
			}
			if len(diff.Fields) > 0 {
				a.Changes.Changed++
			} else if c.from == a || c.from.Name == a.MovedFrom {
				continue
			}
		}
		a.Diffs = append(a.Diffs, diff)
	}
}

// replacements pairs a removed object with an added one of its kind, both ways, if a field of a third changes from
// the one's name to the other's. That is how a template or a generated ConfigMap is edited.
func (a *app) replacements() map[*change]*change {
	removed, added := map[string][]*change{}, map[kinds.ID]*change{}
	for _, c := range a.changes {
		if c.after == nil {
			removed[c.before.ID.Name] = append(removed[c.before.ID.Name], c)
		} else if c.before == nil {
			added[c.after.ID] = c
		}
	}
	pairs := map[*change]*change{}
	for _, c := range a.changes {
		if c.before == nil || c.after == nil || len(removed) == 0 || len(added) == 0 {
			continue
		}
		for _, field := range tree.Differences(nil, c.before.Data, c.after.Data) {
			for _, old := range removed[tree.Text(field.From)] {
				id := old.before.ID
				id.Name = tree.Text(field.To)
				if successor := added[id]; successor != nil && pairs[old] == nil && pairs[successor] == nil {
					pairs[old], pairs[successor] = successor, old
				}
			}
		}
	}
	return pairs
}

func fieldsOf(before, after map[string]any) []report.Field {
	var fields []report.Field
	for _, change := range tree.Changes(nil, before, after) {
		if shown := redact.Uncover(change.From, change.To); !shown.Same {
			field := fieldOf(change.Name, shown)
			field.Reordered = change.Reordered
			fields = append(fields, field)
		}
	}
	return fields
}

// wholeFields returns a new object's content, with its metadata last since that says the least.
func wholeFields(content map[string]any) []report.Field {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(content)), func(key string) bool {
		return key == "apiVersion" || key == "metadata"
	})
	if !tree.Blank(content["metadata"]) {
		keys = append(keys, "metadata")
	}
	var fields []report.Field
	for _, key := range keys {
		if content[key] != nil {
			fields = append(fields, report.Field{Path: key, To: redact.Uncover(nil, content[key]).To})
		}
	}
	return fields
}
