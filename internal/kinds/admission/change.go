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
	if reflect.DeepEqual(old, value) {
		return
	}
	found := len(c.found)
	if isMap(path, c.before, old) && isMap(path, c.after, value) {
		for _, key := range keysOf(object(old), object(value)) {
			c.compare(path.Key(key), get(old, key), get(value, key))
		}
	}
	// Once the length differs, no item is surely the one that stood at its index before.
	if oldItems, items := list(old), list(value); len(oldItems) == len(items) {
		for i := range items {
			c.compare(path.Index(i), oldItems[i], items[i])
		}
	}
	if len(c.found) == found {
		c.changed(path)
	}
}

// isMap also holds for a map that the author wrote and that the normal form dropped as blank.
func isMap(path manifest.Path, written map[string]any, normal any) bool {
	if normal == nil {
		normal, _ = path.Get(written)
	}
	_, ok := normal.(map[string]any)
	return ok
}

// keysOf returns the keys of both maps, sorted.
func keysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
