package addons

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"sync"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const fluxSources = "source.toolkit.fluxcd.io"

// fluxVariable is what a Kustomization of Flux fills in from the live cluster.
var fluxVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[A-Za-z_][^}]*\}`) })

// readFluxRelease reads a HelmRelease of Flux whose source is in Git too.
func readFluxRelease(set *kinds.Set, addon, _ *kinds.Member, child *Child) error {
	spec := tree.Map(addon.Data, "spec")
	if len(tree.List(spec, "postRenderers")) > 0 || spec["kubeConfig"] != nil {
		return finding.Skip("it has post-renderers, or is for another cluster")
	}
	values, err := fluxValues(set, addon, child)
	if err != nil {
		return err
	}
	ref, chart := tree.Map(spec, "chartRef"), tree.Map(spec, "chart", "spec")
	if ref == nil {
		ref = tree.Map(chart, "sourceRef")
	}
	source := set.Get(manifest.ID{
		Group: fluxSources, Kind: tree.Text(ref, "kind"),
		Namespace: cmp.Or(tree.Text(ref, "namespace"), addon.ID.Namespace), Name: tree.Text(ref, "name"),
	})
	if source == nil || fluxVariable().MatchString(fmt.Sprint(chart, source.Data["spec"])) {
		return finding.Skip("Git does not have the source of its chart")
	}
	namespace, release := cmp.Or(tree.Text(spec, "targetNamespace"), addon.ID.Namespace), releaseOf(addon)
	url, at := source.Text("spec", "url"), tree.Map(source.Data, "spec", "ref")
	revision := cmp.Or(tree.Text(at, "commit"), tree.Text(at, "digest"), tree.Text(at, "semver"),
		tree.Text(at, "tag"), tree.Text(at, "branch"))
	child.installChart(namespace, release, url, tree.Text(chart, "chart"), tree.Text(chart, "version"), values)
	written := tree.Map(child.Application.Data, "spec", "source")
	switch source.ID.Kind {
	case "HelmRepository":
		return nil
	case "OCIRepository":
		written["path"], written["targetRevision"] = ".", cmp.Or(revision, "latest")
	case "GitRepository":
		written["path"], written["targetRevision"] = path.Clean(tree.Text(chart, "chart")), cmp.Or(revision, "master")
	default:
		return finding.Skip("its chart comes from a %s", source.ID.Kind)
	}
	written["repoURL"] = url
	delete(written, "chart")
	return nil
}

// fluxValues merges valuesFrom in its order, and the release's own values over that.
func fluxValues(set *kinds.Set, addon *kinds.Member, child *Child) (map[string]any, error) {
	values := map[string]any{}
	for _, from := range tree.List(addon.Data, "spec", "valuesFrom") {
		kind, name, target := tree.Text(from, "kind"), tree.Text(from, "name"), tree.Text(from, "targetPath")
		text, err := textIn(set, addon, kind, name, cmp.Or(tree.Text(from, "valuesKey"), "values.yaml"))
		var read any = text
		switch {
		case target != "":
			// One value that lies outside Git is no reason to leave the whole chart unchecked.
			err = strvals.ParseLiteralInto(target+"="+cmp.Or(text, sops.LiveStandIn), values)
		case err == nil:
			var more map[string]any
			more, err = parseValues(kind+"/"+name, text)
			// The merge fills its first map, so what this source gave is copied first.
			read = tree.Rewrite(nil, more, func(_ tree.Place, value any) any { return value })
			values = chartutil.MergeTables(more, values)
		}
		if kind == "Secret" {
			child.noteSecrets(read, true)
		}
		if err != nil {
			return nil, err
		}
	}
	own := tree.Rewrite(nil, tree.Get(addon.Data, "spec", "values"), func(_ tree.Place, value any) any { return value })
	merged := tree.Rewrite(nil, chartutil.MergeTables(tree.Map(own), values), func(_ tree.Place, value any) any {
		if text, isText := value.(string); isText {
			return fluxVariable().ReplaceAllLiteralString(text, sops.LiveStandIn)
		}
		return value
	})
	return tree.Map(merged), nil
}
