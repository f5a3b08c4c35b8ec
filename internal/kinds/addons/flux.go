package addons

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const fluxSources = "source.toolkit.fluxcd.io"

// fluxVariable is what a Kustomization of Flux fills in from the live cluster.
var fluxVariable = lazy.Regexp(`\$\{[A-Za-z_][^}]*\}`)

// fluxSourceOf returns the object from which a HelmRelease takes its chart, or nil.
func fluxSourceOf(set *kinds.Set, addon *kinds.Member) *kinds.Member {
	ref := tree.Map(addon.Data, "spec", "chartRef")
	if ref == nil {
		ref = tree.Map(addon.Data, "spec", "chart", "spec", "sourceRef")
	}
	id := addon.Beside(fluxSources, tree.Text(ref, "kind"), tree.Text(ref, "name"))
	id.Namespace = cmp.Or(tree.Text(ref, "namespace"), id.Namespace)
	return set.Get(id)
}

// fluxReleaseName is cut to the length that Helm takes.
func fluxReleaseName(addon *kinds.Member) string {
	const longest = 53
	name := strings.TrimPrefix(addon.Text("spec", "targetNamespace")+"-"+addon.ID.Name, "-")
	if name = cmp.Or(addon.Text("spec", "releaseName"), name); len(name) > longest {
		digest := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s-%x", name[:40], digest[:6])
	}
	return name
}

// fluxRename returns a reason if Flux uninstalls a release because its chart has another name. That is the name in
// Chart.yaml. Without both renders, the chart's address stands for it.
func fluxRename(before, after *kinds.Set, old, member *kinds.Member) []kinds.Reason {
	from, to := old.Chart, member.Chart
	if from == "" || to == "" {
		from, to = likelyChartName(before, old), likelyChartName(after, member)
	}
	isInPlace := member.Text("spec", "upgrade", "chartNameChangeStrategy") == "InPlaceUpdate"
	if member.ID.Group != fluxGroup || from == "" || to == "" || from == to || isInPlace {
		return nil
	}
	at := tree.Path("spec.chart.spec.chart")
	if tree.At(member.Data, at) == nil {
		at = tree.Path("spec.chartRef")
	}
	return []kinds.Reason{{Label: ChartLabel, Object: member.Ref(), Path: at, From: from, To: to}}
}

// WaitsForVersion tells whether Flux keeps the chart that it has built from Git until that gets another version.
func WaitsForVersion(old, member *kinds.Member) bool {
	chart := tree.Map(member.Data, "spec", "chart", "spec")
	return member.ID.Group == fluxGroup && tree.Text(chart, "sourceRef", "kind") == "GitRepository" &&
		chart["reconcileStrategy"] != "Revision" && kinds.ChangedFields(old, member, "chart") == nil
}

// likelyChartName is empty where the address does not tell.
func likelyChartName(set *kinds.Set, addon *kinds.Member) string {
	source := fluxSourceOf(set, addon)
	name := path.Base(cmp.Or(addon.Text("spec", "chart", "spec", "chart"),
		textOf(source, "spec", "chart"), textOf(source, "spec", "url")))
	if name == "." || strings.HasSuffix(name, ".tgz") {
		return ""
	}
	return name
}

// fluxSourceChanges returns the changes by which a release's source gives another chart.
func fluxSourceChanges(before, after *kinds.Set, member *kinds.Member) []kinds.Reason {
	old, source := fluxSourceOf(before, member), fluxSourceOf(after, member)
	if old == nil || source == nil {
		return nil
	}
	return kinds.ChangedFields(old, source, "url ref chart version")
}

// readFluxRelease reads a HelmRelease of Flux whose source is in Git too.
func readFluxRelease(set *kinds.Set, addon, _ *kinds.Member, child *Child) error {
	spec, source := tree.Map(addon.Data, "spec"), fluxSourceOf(set, addon)
	if len(tree.List(spec, "postRenderers")) > 0 || spec["kubeConfig"] != nil {
		return finding.Skip("it has post-renderers, or is for another cluster")
	}
	values, err := fluxValues(set, addon, child)
	if err != nil {
		return err
	}
	chart := tree.Map(spec, "chart", "spec")
	if source == nil || fluxVariable().MatchString(fmt.Sprint(chart, source.Data["spec"])) {
		return finding.Skip("Git does not have the source of its chart")
	}
	url, name := source.Text("spec", "url"), tree.Text(chart, "chart")
	revision := ""
	for _, field := range []string{"commit", "digest", "name", "semver", "tag", "branch"} {
		revision = cmp.Or(revision, source.Text("spec", "ref", field))
	}
	// valuesFiles start at the top of a Git repository, and otherwise in the chart.
	written, top, dir := chartSource(url, name, tree.Text(chart, "version")), "", ""
	switch kind := source.ID.Kind; {
	case kind == "OCIRepository":
		written = map[string]any{"repoURL": url, "path": ".", "targetRevision": cmp.Or(revision, "latest")}
	case kind == "GitRepository" && !strings.HasSuffix(name, ".tgz"):
		top, dir = "/", path.Join(".", name)
		written = map[string]any{"repoURL": url, "path": dir, "targetRevision": cmp.Or(revision, "master")}
	case kind != "HelmRepository":
		return finding.Skip("its chart is an archive from a %s", kind)
	}
	var files []any
	for _, file := range tree.List(chart, "valuesFiles") {
		files = append(files, path.Join(top, tree.Text(file)))
	}
	if files != nil && !slices.Contains(files, any(path.Join(top, dir, "values.yaml"))) {
		return finding.Skip("its valuesFiles take the place of the chart's own values")
	}
	namespace, install := cmp.Or(tree.Text(spec, "targetNamespace"), addon.ID.Namespace), tree.Map(spec, "install")
	helm := child.installChart(namespace, fluxReleaseName(addon), written, values)
	helm["valueFiles"], helm["ignoreMissingValueFiles"] = files, chart["ignoreMissingValuesFiles"] == true
	helm["skipCrds"] = install["crds"] == "Skip" || install["skipCRDs"] == true
	helm["skipSchemaValidation"] = install["disableSchemaValidation"] == true
	return nil
}

// fluxValues merges valuesFrom in its order, and the release's own values over that. A null stays, for Helm to
// delete a default with.
func fluxValues(set *kinds.Set, addon *kinds.Member, child *Child) (map[string]any, error) {
	values, own := map[string]any{}, runtime.DeepCopyJSON(tree.Map(addon.Data, "spec", "values"))
	for _, from := range tree.List(addon.Data, "spec", "valuesFrom") {
		kind, name, target := tree.Text(from, "kind"), tree.Text(from, "name"), tree.Text(from, "targetPath")
		text, err := textIn(set, addon, kind, name, cmp.Or(tree.Text(from, "valuesKey"), "values.yaml"))
		isOutsideGit := err != nil && finding.FailureOf(err, finding.Broken).Cause == finding.Skipped
		switch {
		case isOutsideGit && target != "":
			// One value that lies outside Git is no reason to leave the whole chart unchecked.
			text = sops.LiveStandIn
		case err != nil && !isOutsideGit && tree.Get(from, "optional") == true:
			continue
		case err != nil:
			return nil, err
		}
		var read any = strings.Trim(text, `'"`)
		if target != "" {
			// The merge shares the maps that only own has. So, as in Flux, the target wins within those alone.
			values = loader.MergeMaps(values, own)
			if setTarget(values, target, text, tree.Get(from, "literal") == true) != nil {
				// The parser's message quotes the value.
				return nil, fmt.Errorf("the value for %s in %s/%s is not one that --set takes, so Flux fails; "+
					"if it has commas or braces, add literal: true", target, kind, name)
			}
		} else if read, err = parseValues(kind+"/"+name, text); err != nil {
			return nil, err
		}
		if kind == "Secret" {
			child.noteSecrets(read, true)
		}
		values = loader.MergeMaps(values, tree.Map(read))
	}
	values = loader.MergeMaps(values, own)
	manifest.Walk(values, func(at manifest.Path, value any) {
		if text, isText := value.(string); isText {
			at.Set(values, fluxVariable().ReplaceAllLiteralString(text, sops.LiveStandIn))
		}
	})
	return values, nil
}

// setTarget reads a value as --set does, or as --set-string does if it is literal or in quotes.
func setTarget(values map[string]any, target, text string, isLiteral bool) error {
	if isLiteral {
		escaped := strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace(text)
		return strvals.ParseIntoString(target+"="+escaped, values)
	}
	if text != "" && strings.ContainsAny(text[:1], `'"`) && strings.HasSuffix(text, text[:1]) {
		return strvals.ParseIntoString(target+"="+strings.Trim(text, `'"`), values)
	}
	return strvals.ParseInto(target+"="+text, values)
}
