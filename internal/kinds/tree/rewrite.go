package tree

import "slices"

// Place is the keys that lead to a value. A list's items share the list's place.
type Place []string

// Up returns the key that many levels above the value; Up(0) is its own.
func (p Place) Up(levels int) string {
	if levels >= len(p) {
		return ""
	}
	return p[len(p)-1-levels]
}

// Name returns parent.key, which is enough to tell most fields of an API apart.
func (p Place) Name() string {
	return p.Up(1) + "." + p.Up(0)
}

// Rewrite returns a deep copy of value in which edit has replaced every value, innermost first.
// A key whose value is or becomes nil is left out, and a whole number becomes an int64.
func Rewrite(at Place, value any, edit func(Place, any) any) any {
	switch original := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(original))
		for key, field := range original {
			if field = Rewrite(append(slices.Clip(at), key), field, edit); field != nil {
				fields[key] = field
			}
		}
		value = fields
	case []any:
		items := make([]any, len(original))
		for i, item := range original {
			items[i] = Rewrite(at, item, edit)
		}
		value = items
	case float64:
		if whole := int64(original); float64(whole) == original {
			value = whole
		}
	}
	return edit(at, value)
}
