package helm

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Supplied describes a release's values. What a chart's own values.yaml gives to its dependencies counts as
// supplied, since that is how an umbrella chart configures them.
func (c *Chart) Supplied(release Release) values.Set {
	set := values.Set{Reader: release.Reader, Defaults: values.Merge(nil, c.root.Values)}
	given := map[string]any{}
	for _, sub := range subcharts(c.root) {
		if value, found := set.Defaults[sub.key]; found {
			given[sub.key] = value
		}
		set.Defaults[sub.key] = defaultsOf(sub.Chart)
	}
	user := asHelmReads(release.Values.merged).(map[string]any)
	set.Supplied = values.Changed(values.Merge(given, user), set.Defaults)
	set.Origin = slices.Concat(c.defaults[c.root], release.Values.layers)

	c.describe(&set, c.root, nil)
	slices.Sort(set.Words)
	set.Words = slices.Compact(set.Words)
	for _, doc := range release.Values.layers {
		set.Layers = append(set.Layers, c.userLayers(release.Reader, doc)...)
	}
	return set
}

// userLayers names the setting that a document came by.
func (c *Chart) userLayers(reader string, doc manifest.Document) []values.Layer {
	if merged, isMerged := doc.Origin.(values.Layers); isMerged {
		var layers []values.Layer
		for _, part := range merged {
			layers = append(layers, c.userLayers(reader, part)...)
		}
		return layers
	}
	layer := values.Layer{Source: "helm-values-files", Value: doc.Value, Origin: doc.Origin}
	switch file := doc.Origin.Locate(nil).File; {
	case reader != values.Helm && file == c.own.Name:
		// kustomize passes a chart its own values once more.
		return nil
	case reader != values.Helm:
		layer.Source = "helmCharts"
	case file == "helm-values", file == "helm-parameters", file == "helm-string-parameters":
		layer.Source = file
	}
	return []values.Layer{layer}
}

// describe adds what a chart and its dependencies know of their values. at is the key that holds the chart's.
func (c *Chart) describe(set *values.Set, of *chart.Chart, at manifest.Path) {
	for _, sub := range subcharts(of) {
		set.Subcharts = append(set.Subcharts, values.Subchart{At: at.Key(sub.key), Switches: sub.switches(at)})
		c.describe(set, sub.Chart, at.Key(sub.key))
	}
	for _, doc := range c.defaults[of] {
		layer := values.Layer{Source: values.ChartDefault, Value: doc.Value, Origin: doc.Origin, At: at}
		set.Layers = append(set.Layers, layer)
	}
	// A key that a chart reads need not have a default.
	field := regexp.MustCompile(`\.([a-z]\w*)`)
	inFull := regexp.MustCompile(`\.Values\.([\w.]*\w)`)
	for _, template := range of.Templates {
		for _, action := range strings.Split(string(template.Data), "{{")[1:] {
			action, _, _ = strings.Cut(action, "}}")
			for _, match := range field.FindAllStringSubmatch(action, -1) {
				set.Words = append(set.Words, match[1])
			}
			for _, match := range inFull.FindAllStringSubmatch(action, -1) {
				set.Mentions = append(set.Mentions, slices.Concat(at, dotted(match[1])))
			}
		}
	}
}

func dotted(key string) manifest.Path { return manifest.Keys(strings.Split(key, ".")...) }

// subchart is a dependency under the key that holds its values.
type subchart struct {
	*chart.Chart
	key string
	// declared is empty for a chart in charts/ that Chart.yaml does not name.
	declared *chart.Dependency
}

// subcharts returns a chart's dependencies in the order of their keys.
func subcharts(of *chart.Chart) []subchart {
	byKey := map[string]subchart{}
	for _, sub := range of.Dependencies() {
		for _, dependency := range of.Metadata.Dependencies {
			if dependency.Name == sub.Name() {
				key := cmp.Or(dependency.Alias, dependency.Name)
				byKey[key] = subchart{sub, key, dependency}
			}
		}
		if !names(of.Metadata.Dependencies, sub) {
			byKey[sub.Name()] = subchart{sub, sub.Name(), &chart.Dependency{}}
		}
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b subchart) int { return strings.Compare(a.key, b.key) })
}

// switches returns the keys that can turn the dependency off. parent is the key that holds its parent's values.
func (s subchart) switches(parent manifest.Path) []manifest.Path {
	var keys []manifest.Path
	for condition := range strings.SplitSeq(strings.TrimSpace(s.declared.Condition), ",") {
		if condition != "" {
			keys = append(keys, slices.Concat(parent, dotted(condition)))
		}
	}
	for _, tag := range s.declared.Tags {
		keys = append(keys, manifest.Keys("tags", tag))
	}
	return keys
}

func defaultsOf(of *chart.Chart) map[string]any {
	defaults := map[string]any{}
	for _, sub := range subcharts(of) {
		defaults[sub.key] = defaultsOf(sub.Chart)
	}
	return values.Merge(defaults, of.Values)
}

// Unevaluated returns the chart's YAML files that ytt never sees: its templates and CRDs. It leaves out archives.
func (c *Chart) Unevaluated() []input.File { return c.unevaluated(c.root) }

func (c *Chart) unevaluated(of *chart.Chart) (files []input.File) {
	if c.packed[of] {
		return nil
	}
	for _, file := range slices.Concat(of.Templates, of.Files) {
		dir, _, _ := strings.Cut(file.Name, "/")
		if (dir == "templates" || dir == "crds") && !strings.HasSuffix(file.Name, ".txt") {
			files = append(files, input.File{Name: c.names[file], Text: file.Data})
		}
	}
	for _, sub := range of.Dependencies() {
		files = append(files, c.unevaluated(sub)...)
	}
	return files
}

// LikelyKinds returns the kinds that the templates spell out on the line after an apiVersion. It is a guess: a
// template may be switched off, or may compute its kind.
func (c *Chart) LikelyKinds() []manifest.Ref {
	var kinds []manifest.Ref
	pair := regexp.MustCompile(`\napiVersion: (\S+) *\r?\nkind: (\S+)`)
	for _, of := range charts(c.root) {
		for _, template := range of.Templates {
			for _, match := range pair.FindAllStringSubmatch("\n"+string(template.Data), -1) {
				if kind := (manifest.Ref{APIVersion: match[1], Kind: match[2]}); !slices.Contains(kinds, kind) {
					kinds = append(kinds, kind)
				}
			}
		}
	}
	return kinds
}
