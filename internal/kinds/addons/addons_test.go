package addons_test

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/addons"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestEffects(t *testing.T) {
	const (
		release = "addons.stackhpc.com/v1alpha1, kind: HelmRelease"
		app     = "argoproj.io/v1alpha1, kind: Application"
		upgrade = "upgrade-addon: upgrades addon a [version 1.9.0 1.10.0]"
	)
	for name, test := range map[string]struct{ kind, before, after, want string }{
		"a newer version": {release, "releaseName: cni, chart: {name: c, version: 1.9.0}",
			"releaseName: cni, chart: {name: c, version: 1.10.0}", "upgrade-addon: upgrades addon cni [version 1.9.0 1.10.0]"},
		"an older version": {release, "chart: {name: c, version: v2.0.0}", "chart: {name: c, version: v1.0.0}",
			"upgrade-addon: downgrades addon a [version v2.0.0 v1.0.0]"},
		"another chart": {release, "chart: {name: c, version: 1.0.0}", "chart: {name: d, version: 1.0.0}",
			"upgrade-addon: gives addon a another chart [chart c d]"},
		"other values": {release, "chart: {name: c, version: 1.0.0}", "chart: {name: c, version: 1.0.0}, values: {}", ""},
		"a range": {"helm.toolkit.fluxcd.io/v2, kind: HelmRelease", "chart: {spec: {chart: c, version: 1.x}}",
			"chart: {spec: {chart: c, version: 2.x}}", "upgrade-addon: upgrades addon a [version 1.x 2.x] " +
				"(a version is not exact, so the chart's repository decides which one is installed)"},
		"Cluster API's provider": {"addons.cluster.x-k8s.io/v1alpha1, kind: HelmChartProxy",
			"chartName: c, version: 1.9.0", "chartName: c, version: 1.10.0", upgrade},
		"k3s": {"helm.cattle.io/v1, kind: HelmChart", "chart: c, version: 1.9.0", "chart: c, version: 1.10.0", upgrade},
		"k3s's repository": {"helm.cattle.io/v1, kind: HelmChart", "chart: c, repo: a", "chart: c, repo: b",
			"upgrade-addon: upgrades addon a [repo a b]"},
		"one of an Application's sources": {app, "source: {chart: c, targetRevision: 1.9.0}",
			"sources: [{chart: d, targetRevision: 3.0.0}, {chart: c, targetRevision: 1.10.0}]", upgrade},
		"a branch": {app, "source: {path: c, targetRevision: a}", "source: {path: c, targetRevision: b}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			start := "apiVersion: " + test.kind + ", metadata: {name: a}, spec: {"
			before, after := kindstest.Set(t, start+test.before+"}"), kindstest.Set(t, start+test.after+"}")
			if got := kindstest.Describe(addons.Owner().Effects(before, after)); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
