package admission

import (
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// change is an update under judgement. Its messages quote no value, since a Job's environment or a
// StorageClass's parameters can hold a credential as well as a Secret can.
type change struct {
	before, after map[string]any
	hint          string
	found         []Violation
}

func (c *change) refuse(path manifest.Path, message, hint string) {
	c.found = append(c.found, Violation{Code: codeImmutable, Path: path, Message: message, Hint: hint})
}

// changed refuses a field, in words that fit what the author wrote.
func (c *change) changed(path manifest.Path) {
	old, _ := path.Get(c.before)
	value, _ := path.Get(c.after)
	verb := "change"
	switch {
	case old == nil && value != nil:
		verb = "be added"
	case old != nil && value == nil:
		verb = "be removed"
	}
	message := "cannot " + verb + " once the object exists"
	if verb != "change" && blank(old) && blank(value) {
		message += ": the cluster tells an empty, false or zero value from an absent one"
	}
	c.refuse(path, message, c.hint)
}

// compare refuses each field that differs between two values, which must be in a normal form.
func (c *change) compare(path manifest.Path, old, value any) {
	switch old := old.(type) {
	case map[string]any:
		if fields, ok := value.(map[string]any); ok {
			for _, key := range keysOf(old, fields) {
				c.compare(path.Key(key), old[key], fields[key])
			}
			return
		}
	case []any:
		// Once the length differs, no item is surely the one that stood at its index before.
		if items, ok := value.([]any); ok && len(items) == len(old) {
			for i := range items {
				c.compare(path.Index(i), old[i], items[i])
			}
			return
		}
	}
	if !reflect.DeepEqual(old, value) {
		c.changed(path)
	}
}

// keysOf returns the keys of both maps, sorted.
func keysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
