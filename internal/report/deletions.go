package report

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

// withFewerDeletions returns the apps as people read them. An object's plain deletion is left to the row that sums up
// the diffs, and the objects that are made again for one reason share a row.
func withFewerDeletions(apps []App) []App {
	apps = slices.Clone(apps)
	for i, app := range apps {
		var effects []Effect
		rows, counts := map[string]int{}, map[string]int{}
		for _, effect := range app.Effects {
			switch row, isShared := rows[effect.Note]; {
			case effect.Action != kinds.DeleteObject || len(effect.Reasons) > 0:
			case effect.Recreates && isShared:
				counts[effect.Note]++
				effects[row].Summary = "deletes " + count(counts[effect.Note], "object")
				continue
			case effect.Recreates:
				rows[effect.Note], counts[effect.Note] = len(effects), 1
			case effect.IsPlain:
				continue
			}
			effects = append(effects, effect)
		}
		apps[i].Effects = effects
	}
	return apps
}
