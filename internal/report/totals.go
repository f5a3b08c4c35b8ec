package report

import (
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// total sums up one action over all apps. Its words are ours alone.
type total struct {
	text     string
	destroys bool
}

func totalsOf(apps []App) []total {
	var totals []total
	for _, action := range kinds.Actions() {
		var effects []Effect
		for _, app := range apps {
			for _, effect := range app.Effects {
				if effect.Action == action {
					effects = append(effects, effect)
				}
			}
		}
		// The least of deletions comes last, and adds nothing to a summary that names a graver one.
		isMinor := action == kinds.DeleteObject && slices.ContainsFunc(totals, func(t total) bool { return t.destroys })
		if len(effects) > 0 && !isMinor {
			destroys := slices.ContainsFunc(effects, func(effect Effect) bool { return effect.Destroys })
			totals = append(totals, total{text: sumUp(action, effects), destroys: destroys})
		}
	}
	return totals
}

func sumUp(action kinds.Action, effects []Effect) string {
	n, deletes := len(effects), "deletes "
	if !slices.ContainsFunc(effects, func(effect Effect) bool { return !effect.Uncertain }) {
		deletes = "may delete "
	}
	switch action {
	case kinds.DeleteCluster:
		return deletes + count(n, "cluster")
	case kinds.DeleteMachines:
		return "deletes " + machines(effects)
	case kinds.DeleteData:
		return deletes + "the data of " + count(n, "object")
	case kinds.DeleteAddon:
		return "uninstalls " + count(n, "addon")
	case kinds.DeleteObject:
		return "deletes " + count(n, "object")
	case kinds.ChangeAccess:
		return "makes " + count(n, "change") + " to access"
	case kinds.ChangeNetwork:
		return "changes " + count(n, "network")
	case kinds.ReplaceMachines:
		return "replaces " + machines(effects)
	case kinds.Orphan:
		return "orphans " + count(n, "object")
	case kinds.CreateCluster:
		return "creates " + count(n, "cluster")
	case kinds.AddMachines:
		return "adds " + machines(effects)
	case kinds.NoRollout:
		return "changes only the future machines of " + count(n, "group")
	case kinds.UpgradeAddon:
		if !slices.ContainsFunc(effects, isOtherThanUpgrade) {
			return "upgrades " + count(n, "addon")
		}
		return "changes the chart of " + count(n, "addon")
	case kinds.RestartPods:
		return "restarts the pods of " + count(n, "workload")
	}
	return "changes " + count(n, "resource") + " in OpenStack"
}

func isOtherThanUpgrade(effect Effect) bool {
	return slices.ContainsFunc(effect.Reasons, func(r Reason) bool {
		return r.Label == addons.ChartLabel || addons.IsDowngrade(tree.Text(r.From), tree.Text(r.To))
	})
}

// machines counts what Git can tell, and says how many groups that leaves out.
func machines(effects []Effect) string {
	known, unknown := 0, 0
	for _, effect := range effects {
		if effect.Machines == nil {
			unknown++
		} else {
			known += *effect.Machines
		}
	}
	switch {
	case unknown == 0:
		return count(known, "machine")
	case known == 0:
		return "machines of " + count(unknown, "group")
	}
	return fmt.Sprintf("%s (and those of %s)", count(known, "machine"), count(unknown, "more group"))
}
