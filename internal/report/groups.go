package report

import (
	"fmt"
	"slices"
	"strings"
)

// group is the rows that hold alike for each of its apps.
type group struct {
	apps []string
	rows []row
}

// row is one thing that happens to an app.
type row struct {
	what string
	// details are the reasons of an effect, or the names of objects.
	details []detail
	// notes are shown below the row, a line for each.
	notes []string
	// minor is set for a row that only sums up the diff.
	minor bool
}

// detail reads "label from -> to". Any part may be empty.
type detail struct{ label, from, to string }

// gather takes a group for each app, and says only once what several apps have in common. Apps with the same rows
// become one group. A row that many such groups still share goes into a group of all its apps, which comes first.
func gather(single []group) []group {
	distinct := merge(single, func(g group) string { return fmt.Sprint(g.rows) })
	groupsWith, appsWith := map[string]int{}, map[string][]string{}
	for _, g := range distinct {
		for _, r := range g.rows {
			groupsWith[fmt.Sprint(r)]++
			appsWith[fmt.Sprint(r)] = append(appsWith[fmt.Sprint(r)], g.apps...)
		}
	}
	var common, own []group
	for _, g := range distinct {
		rest := group{apps: g.apps}
		for _, r := range g.rows {
			if key := fmt.Sprint(r); groupsWith[key] < minShared {
				rest.rows = append(rest.rows, r)
			} else if apps := appsWith[key]; apps != nil {
				common = append(common, group{apps: slices.Compact(slices.Sorted(slices.Values(apps))), rows: []row{r}})
				delete(appsWith, key)
			}
		}
		own = append(own, rest)
	}
	all := merge(slices.Concat(common, own), func(g group) string { return strings.Join(g.apps, "\x00") })
	// An app that only has a new label must not push one that loses its machines out of sight.
	slices.SortStableFunc(all, func(a, b group) int { return b.weight() - a.weight() })
	return all
}

// merge joins the groups that have the same key, which is either their apps or their rows. It drops empty ones.
func merge(groups []group, key func(group) string) []group {
	var merged []group
	places := map[string]int{}
	for _, g := range groups {
		switch i, seen := places[key(g)]; {
		case len(g.rows) == 0:
		case !seen:
			places[key(g)], merged = len(merged), append(merged, g)
		case slices.Equal(merged[i].apps, g.apps):
			merged[i].rows = slices.Concat(merged[i].rows, g.rows)
		default:
			merged[i].apps = append(merged[i].apps, g.apps...)
		}
	}
	return merged
}

func (g group) weight() int {
	if slices.ContainsFunc(g.rows, func(r row) bool { return !r.minor }) {
		return 1
	}
	return 0
}

// noted returns the notes that are not empty.
func noted(notes ...string) []string {
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}
