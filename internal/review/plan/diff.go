package plan

import (
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func (p *planner) addDiffs(a *review.App) {
	a.Counts = &report.Changes{}
	if len(a.Changes) == 0 {
		return
	}
	for _, c := range a.Changes {
		diff := report.Diff{Action: report.Change, Kept: c.Kept}
		switch other := p.replaced[c]; {
		case c.After == nil:
			diff.Action, diff.Object = report.Remove, p.refOf(c.Before)
			if other != nil {
				diff.ReplacedBy = p.refOf(other.After).Name
			}
			a.Counts.Removed++
		case c.Before == nil:
			diff.Action, diff.Object = report.Add, p.refOf(c.After)
			diff.Fields = wholeFields(p.contents[c.After])
			if other != nil {
				diff.Replaces = p.refOf(other.Before).Name
				diff.Fields = fieldsOf(p.contents[other.Before], p.contents[c.After])
			}
			a.Counts.Added++
		default:
			diff.Object = p.refOf(c.After)
			diff.Fields = fieldsOf(p.contents[c.Before], p.contents[c.After])
			if c.From != a {
				diff.MovedFrom = c.From.Name
			}
			if len(diff.Fields) > 0 {
				a.Counts.Changed++
			} else if c.From == a || c.From.Name == a.MovedFrom {
				continue
			}
		}
		a.Diffs = append(a.Diffs, diff)
	}
}

// replacements pairs a removed object with an added one of its kind, both ways, if a field of a third changes from
// the one's name to the other's. That is how a template or a generated ConfigMap is edited.
func replacements(changes []*review.Change) map[*review.Change]*review.Change {
	removed, added := map[string][]*review.Change{}, map[manifest.ID]*review.Change{}
	for _, c := range changes {
		if c.After == nil {
			removed[c.Before.ID.Name] = append(removed[c.Before.ID.Name], c)
		} else if c.Before == nil {
			added[c.After.ID] = c
		}
	}
	pairs := map[*review.Change]*review.Change{}
	for _, c := range changes {
		if c.Before == nil || c.After == nil || len(removed) == 0 || len(added) == 0 {
			continue
		}
		for _, field := range manifest.Differences(nil, c.Before.Data, c.After.Data) {
			for _, old := range removed[tree.Text(field.From)] {
				id := old.Before.ID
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
			field := fieldOf(change.Name, change.Path, shown)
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

// MarkUnstable marks the fields of an app's diffs that hold what differs between any two renders.
func MarkUnstable(a *review.App, unstable []finding.Finding) {
	for _, f := range unstable {
		for _, diff := range a.Diffs {
			for i, field := range diff.Fields {
				isHere := f.Object != nil && *f.Object == diff.Object && f.Path.HasPrefix(field.At)
				diff.Fields[i].Unstable = field.Unstable || isHere && diff.Action == report.Change
			}
		}
	}
}
