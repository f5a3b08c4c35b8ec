package manifest

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Path leads from the top of a document to one value. The empty Path is the document.
type Path []Step

// Step is a key of a map or, if IsIndex is set, an index into a list.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// Keys returns the path through the given nested keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

// Key returns a new path that goes on to a key.
func (p Path) Key(key string) Path {
	return append(slices.Clip(p), Step{Key: key})
}

// Index returns a new path that goes on to a list item.
func (p Path) Index(index int) Path {
	return append(slices.Clip(p), Step{Index: index, IsIndex: true})
}

// Get returns the value at the path, and whether there is one.
func (p Path) Get(value any) (any, bool) {
	for _, step := range p {
		if step.IsIndex {
			items, _ := value.([]any)
			if step.Index < 0 || step.Index >= len(items) {
				return nil, false
			}
			value = items[step.Index]
			continue
		}
		fields, _ := value.(map[string]any)
		var found bool
		if value, found = fields[step.Key]; !found {
			return nil, false
		}
	}
	return value, true
}

// Set puts a value at the path. It does nothing unless the path's parent exists.
func (p Path) Set(within, value any) {
	last := p[len(p)-1]
	switch parent, _ := p[:len(p)-1].Get(within); parent := parent.(type) {
	case map[string]any:
		parent[last.Key] = value
	case []any:
		parent[last.Index] = value
	}
}

// HasPrefix tells whether the path leads to prefix, or to something within it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// String writes the path as spec.rules[0].name. A key that would be ambiguous there is quoted in brackets.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.IsIndex:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || strings.ContainsAny(step.Key, ".[]\" \t\r\n"):
			text.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

// MarshalText makes the path a string in JSON.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// Walk visits a value and all within it, keys in their order.
func Walk(value any, visit func(Path, any)) { walk(value, nil, visit) }

func walk(value any, at Path, visit func(Path, any)) {
	visit(at, value)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walk(value[key], at.Key(key), visit)
		}
	case []any:
		for i, item := range value {
			walk(item, at.Index(i), visit)
		}
	}
}
