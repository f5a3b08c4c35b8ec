package addons

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// readChartProxy runs the Go template that gives a HelmChartProxy its values.
func readChartProxy(set *kinds.Set, addon, cluster *kinds.Member, child *Child) error {
	objects := map[string]any{"Cluster": variablesOf(set, addon, cluster)["cluster"]}
	for name, field := range map[string]string{"ControlPlane": "controlPlaneRef", "InfraCluster": "infrastructureRef"} {
		if member := referred(set, cluster, field); member != nil {
			objects[name] = member.Data
		}
	}
	// These functions leave out the environment, the network, the clock and chance.
	parsed, err := template.New("valuesTemplate").Funcs(sprig.HermeticTxtFuncMap()).
		Parse(addon.Text("spec", "valuesTemplate"))
	var text strings.Builder
	if err != nil || parsed.Execute(&text, objects) != nil {
		return finding.Skip("its template cannot be filled in from Git")
	}
	values, err := parseValues("valuesTemplate", strings.ReplaceAll(text.String(), "<no value>", sops.LiveStandIn))
	spec := tree.Map(addon.Data, "spec")
	child.installChart(tree.Text(spec, "namespace"), cmp.Or(tree.Text(spec, "releaseName"), tree.Text(spec, "chartName")),
		chartSource(tree.Text(spec, "repoURL"), tree.Text(spec, "chartName"), tree.Text(spec, "version")), values)
	return err
}

func readResourceSet(set *kinds.Set, addon, _ *kinds.Member, child *Child) error {
	var documents []string
	for _, resource := range tree.List(addon.Data, "spec", "resources") {
		data, err := dataOf(set, addon, tree.Text(resource, "kind"), tree.Text(resource, "name"))
		if err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			documents = append(documents, data[key])
		}
	}
	child.installManifests("", documents)
	return nil
}
