package clusterapi

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// limitsText is what the CRDs ask beyond the Go types. A test in test/clusterapi writes it.
//
//go:embed limits.json
var limitsText []byte

// limitTable holds the limits of each kind as VERSION/KIND, and those of the maps within them by other names.
var limitTable = sync.OnceValue(func() (table map[string]*limits) {
	if err := json.Unmarshal(limitsText, &table); err != nil {
		panic(err)
	}
	return table
})

// limits are those of one field.
type limits struct {
	// Like names the entry of the table that has them.
	Like     string
	Required []string
	Fields   map[string]*limits
	Items    *limits
	// Keys tell the items of a list apart.
	Keys    []string
	Enum    []string
	Pattern string
	// Min and Max bound a number, or the size of a string, a list or a map.
	Min, Max *int
}

// crdLimits checks the object as it is written, apart from the fields that have a fault already.
func (v *verdict) crdLimits() {
	ref, earlier := v.object.Ref(), v.faults
	v.faults = nil
	v.within(nil, limitTable()[ref.Version()+"/"+ref.Kind], v.object.Data)
	isKnown := func(fault finding.Finding) bool { return hasPath(earlier, fault.Path) }
	v.faults = slices.Concat(earlier, slices.DeleteFunc(v.faults, isKnown))
}

func (v *verdict) within(path manifest.Path, l *limits, value any) {
	if l == nil || value == nil {
		return
	}
	l = cmp.Or(limitTable()[l.Like], l)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range l.Required {
			if value[key] == nil && !v.isDefaulted(path.Key(key)) {
				v.refuseWritten(finding.MissingField, path.Key(key), "required field is missing", "")
			}
		}
		if isBounded := l.Min != nil || l.Max != nil; isBounded && !v.isDefaulted(path) {
			v.size(path, l, len(value), "field")
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			v.within(path.Key(key), l.Fields[key], value[key])
		}
	case []any:
		v.size(path, l, len(value), "item")
		v.distinctItems(path, l.Keys, value)
		for i, item := range value {
			v.within(path.Index(i), l.Items, item)
		}
	case string:
		v.text(path, l, value)
	default:
		if number, isNumber := tree.Int(value); isNumber && l.Min != nil && number < *l.Min {
			v.refuseWritten(finding.InvalidValue, path, fmt.Sprintf("must be at least %d", *l.Min), "")
		} else if isNumber && l.Max != nil && number > *l.Max {
			v.refuseWritten(finding.InvalidValue, path, fmt.Sprintf("must be at most %d", *l.Max), "")
		}
	}
}

func (v *verdict) text(path manifest.Path, l *limits, text string) {
	switch {
	case l.Enum != nil && !slices.Contains(l.Enum, text):
		message := "must be one of " + strings.Join(l.Enum, ", ")
		v.refuseWritten(finding.UnsupportedValue, path, message, kinds.DidYouMean(text, l.Enum))
	case l.Pattern != "" && !regexp.MustCompile(l.Pattern).MatchString(text):
		v.refuseWritten(finding.InvalidValue, path, "must match the pattern "+l.Pattern, "")
	default:
		v.size(path, l, utf8.RuneCountInString(text), "character")
	}
}

func (v *verdict) size(path manifest.Path, l *limits, size int, unit string) {
	switch {
	case l.Min != nil && size == 0 && *l.Min > 0:
		v.refuseWritten(finding.InvalidValue, path, "must not be empty", "give it a value, or leave it out")
		// v1beta1 long had no such limits, and its empty fields are dropped where a webhook fills in a default.
		if v.object.Ref().Version() == v1beta1 {
			v.faults[len(v.faults)-1].Refusal = finding.Never
		}
	case l.Min != nil && size < *l.Min:
		v.refuseWritten(finding.InvalidValue, path, fmt.Sprintf("must have at least %d %ss", *l.Min, unit), "")
	case l.Max != nil && size > *l.Max:
		v.refuseWritten(finding.InvalidValue, path, fmt.Sprintf("must have at most %d %ss", *l.Max, unit), "")
	}
}

func (v *verdict) distinctItems(path manifest.Path, keys []string, items []any) {
	if keys == nil {
		return
	}
	seen := map[string]bool{}
	for i, item := range items {
		identity := ""
		for _, key := range keys {
			identity += fmt.Sprintln(tree.Get(item, key))
		}
		if seen[identity] {
			v.refuseWritten(finding.DuplicateItem, path.Index(i).Key(keys[0]), "is that of an earlier item", "")
		}
		seen[identity] = true
	}
}

// isDefaulted tells whether a webhook fills in a field, or a field within it, before the CRD checks the object.
func (v *verdict) isDefaulted(path manifest.Path) bool {
	return slices.ContainsFunc(defaultedFields(v.object.Ref().Kind), func(field string) bool {
		filled := authored(v.object, tree.Path(field))
		return len(path) <= len(filled) && slices.Equal(path, filled[:len(path)])
	})
}

func defaultedFields(kind string) []string {
	switch kind {
	case deploymentKind:
		return []string{
			"spec.selector", "spec.template.metadata.labels", "spec.rollout.strategy.type",
			"spec.rollout.strategy.rollingUpdate.maxSurge",
		}
	case controlPlaneKind:
		return []string{"spec.rollout.strategy.type", "spec.rollout.strategy.rollingUpdate.maxSurge"}
	case poolKind:
		return []string{"spec.template.spec.deletion.nodeDeletionTimeoutSeconds"}
	case healthCheckKind:
		return []string{"spec.checks.nodeStartupTimeoutSeconds"}
	}
	return nil
}
