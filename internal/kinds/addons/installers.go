package addons

import "github.com/argocdcmp/argocd-cmp/internal/kinds"

// installer is a kind that installs a Helm release. Its fields are patterns below spec, as in a [kinds.Outcome].
type installer struct {
	group, kind string
	// The chart's name and version are keys of each map that the pattern chart leads to.
	chart, name, version string
	// values are the other fields whose change upgrades the release.
	values string
	// identity tells the release from others. With another, the controller uninstalls the old release if it
	// reinstalls, and otherwise forgets it.
	identity   string
	reinstalls bool
	// selector chooses the clusters that get the release.
	selector string
}

func installers() []installer {
	const providerIdentity = "clusterName targetNamespace releaseName"
	return []installer{
		{
			group: providerGroup, kind: "HelmRelease", chart: "chart", name: "name", version: "version",
			values: "valuesSources chart.repo", identity: providerIdentity,
		},
		{
			group: providerGroup, kind: "Manifests", values: "manifestSources", identity: providerIdentity,
		},
		{
			group: clusterAPIGroup, kind: "HelmChartProxy", name: "chartName", version: "version",
			values: "valuesTemplate", identity: "chartName repoURL releaseName namespace", reinstalls: true,
			selector: "clusterSelector",
		},
		{
			group: fluxGroup, kind: "HelmRelease", chart: "chart.spec", name: "chart", version: "version",
			values:   "values valuesFrom postRenderers commonMetadata chartRef chart.spec.valuesFiles chart.spec.sourceRef",
			identity: "releaseName targetNamespace storageNamespace", reinstalls: true,
		},
		{
			group: k3sGroup, kind: "HelmChart", name: "chart", version: "version",
			values: "set values valuesContent valuesSecrets chartContent repo", identity: "targetNamespace",
		},
	}
}

// chartSources are where an Application names charts. What Argo CD does with their objects shows in its own app.
func chartSources() []installer {
	return []installer{
		{group: "argoproj.io", kind: "Application", chart: "source", name: "chart", version: "targetRevision"},
		{group: "argoproj.io", kind: "Application", chart: "sources[]", name: "chart", version: "targetRevision"},
	}
}

func declared() []kinds.Declaration {
	all := []kinds.Declaration{
		{Group: clusterAPIGroup, Kind: "ClusterResourceSet"},
	}
	for _, i := range installers() {
		all = append(all, kinds.Declaration{Group: i.group, Kind: i.kind})
	}
	return all
}
