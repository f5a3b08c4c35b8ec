// Package addons knows the kinds that install a Helm chart: those of the addon providers for Cluster API, of Flux
// and of k3s, and an Argo CD Application whose source is a chart.
package addons

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Owner returns what we know about these kinds.
func Owner() kinds.Owner {
	owns := func(group string) bool {
		return slices.Contains([]string{providerGroup, clusterAPIGroup, fluxGroup, k3sGroup}, group)
	}
	return kinds.Owner{Owns: owns, References: references, Effects: effects, Declared: declared()}
}

// chart is one chart that an object names.
type chart struct {
	name, version     string
	nameAt, versionAt manifest.Path
}

func chartsOf(member *kinds.Member) []chart {
	var charts []chart
	for _, kind := range slices.Concat(installers(), chartSources()) {
		if member == nil || !member.Is(kind.group, kind.kind) {
			continue
		}
		for at, fields := range tree.Match(member.Data, strings.TrimSuffix("spec."+kind.chart, ".")) {
			if name := tree.Text(fields, kind.name); name != "" {
				version := tree.Text(fields, kind.version)
				charts = append(charts, chart{name, version, at.Key(kind.name), at.Key(kind.version)})
			}
		}
	}
	return charts
}

// upgrades returns the charts that an object names with another version, or in place of another. old may be nil.
func upgrades(old, member *kinds.Member) []kinds.Effect {
	var found []kinds.Effect
	earlier, charts := chartsOf(old), chartsOf(member)
	for _, now := range charts {
		i := slices.IndexFunc(earlier, func(old chart) bool { return old.name == now.name })
		if len(earlier) == 1 && len(charts) == 1 {
			i = 0
		}
		if i >= 0 && !slices.ContainsFunc(earlier, now.equals) {
			found = append(found, upgrade(member, earlier[i], now))
		}
	}
	return found
}

func (c chart) equals(other chart) bool { return c.name == other.name && c.version == other.version }

// ChartLabel marks the reason that an addon gets another chart.
const ChartLabel = "chart"

// IsDowngrade tells whether two versions of a chart are exact, and the second is the older.
func IsDowngrade(old, now string) bool {
	from, errFrom := semver.NewVersion(old)
	to, errTo := semver.NewVersion(now)
	return errFrom == nil && errTo == nil && to.LessThan(from)
}

func upgrade(member *kinds.Member, old, now chart) kinds.Effect {
	name := releaseOf(member)
	effect := kinds.NewEffect(kinds.UpgradeAddon, member, "upgrades addon "+name)
	because := func(label string, at manifest.Path, from, to string) {
		if from != to {
			reason := kinds.Reason{Label: label, Object: member.Ref(), Path: at, From: orNil(from), To: orNil(to)}
			effect.Reasons = append(effect.Reasons, reason)
		}
	}
	because(ChartLabel, now.nameAt, old.name, now.name)
	because("version", now.versionAt, old.version, now.version)

	_, errFrom := semver.NewVersion(old.version)
	_, errTo := semver.NewVersion(now.version)
	switch {
	case old.name != now.name:
		effect.Summary = "gives addon " + name + " another chart"
	case errFrom != nil || errTo != nil:
		effect.Note = "a version is not exact, so the chart's repository decides which one is installed"
	case IsDowngrade(old.version, now.version):
		effect.Summary = "downgrades addon " + name
	}
	return effect
}

func orNil(text string) any {
	if text == "" {
		return nil
	}
	return text
}
