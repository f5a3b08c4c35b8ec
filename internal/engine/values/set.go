package values

import (
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Set is the values of one reader: ytt, or one Helm release. Its maps hold JSON types.
type Set struct {
	// Reader names the set in an Override. It is the same in each render of an app.
	Reader string
	// Supplied is what the user gave that differs from Defaults, which is what holds without it.
	Supplied, Defaults map[string]any
	// Origin tells where a supplied value was written.
	Origin manifest.Origin
	// Words are further key names that the reader mentions.
	Words []string
	// Mentions are the keys that templates spell out in full, as in .Values.image.tag.
	Mentions []manifest.Path
	// Layers are all the places that set values. A later one wins.
	Layers []Layer
	// Subcharts are a chart's dependencies, at any depth.
	Subcharts []Subchart
}

// The readers that are not an entry of helmCharts.
const (
	Ytt  = "ytt"
	Helm = "helm"
)

// Layer is one place that sets values.
type Layer struct {
	// Source is the name of a setting, or one of the constants below.
	Source string
	Value  any
	Origin manifest.Origin
	// At is where Value belongs in the set. It is empty, except for a subchart's own values.
	At manifest.Path
}

// The sources that are not settings.
const (
	ChartDefault  = "chart default"
	SchemaDefault = "schema default"
	DataValues    = "data values"
	PluginEnv     = "plugin.env"
)

// Subchart is a dependency of a chart.
type Subchart struct {
	// At is the key that holds its values.
	At manifest.Path
	// Switches are the keys of its conditions and tags, in the order in which Helm heeds them.
	Switches []manifest.Path
}

// Override replaces one value after all others are merged.
type Override struct {
	Reader string
	Path   manifest.Path
	Value  any
	Remove bool
}

// For returns the overrides of one reader.
func For(reader string, overrides []Override) []Override {
	return lists.Filter(overrides, func(o Override) bool { return o.Reader == reader })
}

// Setting returns the layers that set a key. The last one wins.
func (s Set) Setting(key manifest.Path) []Layer {
	return lists.Filter(s.Layers, func(layer Layer) bool {
		_, sets := layer.Get(key)
		return sets
	})
}

// IsDefault tells whether the layer belongs to the templates, and not to one use of them.
func (l Layer) IsDefault() bool {
	return l.Source == ChartDefault || l.Source == SchemaDefault || l.Source == DataValues
}

// IsFile tells whether the layer is a values file that a setting or a kustomization names.
func (l Layer) IsFile() bool {
	return strings.HasSuffix(l.Source, "-files") || l.Source == "helmCharts"
}

// IsSetting tells whether the layer's values stand in a setting itself, so that they have no file.
func (l Layer) IsSetting() bool { return !l.IsDefault() && !l.IsFile() }

// ReplacesLists tells whether a list in the layer takes the place of an earlier one. A parameter edits it instead.
func (l Layer) ReplacesLists() bool { return !strings.HasSuffix(l.Source, "-parameters") }

// Get returns the value that the layer gives to a key of the set.
func (l Layer) Get(key manifest.Path) (any, bool) {
	if !key.HasPrefix(l.At) {
		return nil, false
	}
	return key[len(l.At):].Get(l.Value)
}

// Locate returns where the layer sets a key of the set.
func (l Layer) Locate(key manifest.Path) manifest.Position { return l.Origin.Locate(key[len(l.At):]) }

// Describe names the place where the layer sets a key: a line, or else the setting.
func (l Layer) Describe(key manifest.Path) string {
	if l.IsSetting() {
		return l.Source
	}
	return l.Locate(key).String()
}

// Copy returns a decoded value with maps and lists of its own.
func Copy[T any](value T) T {
	copied, _ := CopyWith(value, func(leaf any) any { return leaf }).(T) // Nil is no T, and gives the zero value.
	return copied
}

// CopyWith is Copy with a function for all that is neither a decoded map nor a decoded list.
func CopyWith(value any, other func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := maps.Clone(value)
		for key, inner := range fields {
			switch inner.(type) {
			case string, bool, float64, int64, nil:
			default:
				fields[key] = CopyWith(inner, other)
			}
		}
		return fields
	case []any:
		items := slices.Clone(value)
		for i, inner := range items {
			items[i] = CopyWith(inner, other)
		}
		return items
	}
	return other(value)
}
