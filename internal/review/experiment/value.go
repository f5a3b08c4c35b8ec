package experiment

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Reader is ytt or one Helm release, with its values.
type Reader struct {
	values.Set
	// Final is what the reader ends up with.
	Final map[string]any
	// encrypted names the files whose values are only stand-ins.
	encrypted []string
	// fates tells what the templates do with each leaf. See [Subject.fatesOf].
	fates func() map[string]fate
	// known holds the keys that have a default or that a template spells out, by their last steps.
	known map[manifest.Step][]manifest.Path
}

// Value is a key of one reader.
type Value struct {
	Reader *Reader
	Key    manifest.Path
	// Data is the key's final value.
	Data any
}

// At returns one of the reader's values, which need not be set.
func (r *Reader) At(key manifest.Path) Value { return Value{r, key, tree.At(r.Final, key)} }

func (r *Reader) hasDefault(key manifest.Path) bool {
	_, has := key.Get(r.Defaults)
	return has
}

// supplied returns the root of all that the user supplied.
func (r *Reader) supplied() Value { return Value{Reader: r, Data: r.Supplied} }

// inner returns the values directly within a map or a list.
func (v Value) inner() []Value {
	var inner []Value
	switch data := v.Data.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			inner = append(inner, Value{v.Reader, v.Key.Key(key), data[key]})
		}
	case []any:
		for i, item := range data {
			inner = append(inner, Value{v.Reader, v.Key.Index(i), item})
		}
	}
	return inner
}

// leaves returns the values within v that are not maps with keys. A list counts as one. An empty map counts only if
// it has no default, since it would otherwise change nothing.
func (v Value) leaves() []Value {
	fields, isMap := v.Data.(map[string]any)
	if len(v.Key) > 0 && len(fields) == 0 && (!isMap || !v.Reader.hasDefault(v.Key)) {
		return []Value{v}
	}
	return slices.Concat(lists.Map(v.inner(), Value.leaves)...)
}

// innermost is leaves, but goes into the lists of maps too. A parameter that sets one item leaves the others null.
func (v Value) innermost() []Value {
	data := v.Data
	if items, isList := data.([]any); isList {
		data = lists.Filter(items, func(item any) bool { return item != nil })
	}
	if values.IsLeaf(data) {
		return v.leaves()
	}
	var leaves []Value
	for _, inner := range v.inner() {
		if inner.Data != nil || !inner.Key[len(v.Key)].IsIndex {
			leaves = append(leaves, inner.innermost()...)
		}
	}
	return leaves
}

// Scalars returns the values within v that hold no others, those in lists included.
func (v Value) Scalars() []Value {
	inner := v.inner()
	if len(inner) == 0 && len(v.Key) > 0 {
		return []Value{v}
	}
	return slices.Concat(lists.Map(inner, Value.Scalars)...)
}

// Parts returns the scalars within v that are not empty. Switches are tried apart from the others, whose effect they
// may hide.
func (v Value) Parts() (plain, switches []Value) {
	scalars := v.Scalars()
	plain = lists.Filter(scalars, func(v Value) bool { return !v.IsSwitch() && !v.IsEmpty() })
	return plain, lists.Filter(scalars, Value.IsSwitch)
}

// MayShow tells whether the value may be printed, as far as its own key and data can tell.
func (v Value) MayShow() bool { return redact.MayShow(v.Reader.Final, v.Key) && !v.IsStandIn() }

// IsStandIn tells whether some of the value is made up, because the real one is encrypted.
func (v Value) IsStandIn() bool {
	if len(v.Reader.encrypted) == 0 {
		return false
	}
	return slices.ContainsFunc(v.Scalars(), func(scalar Value) bool {
		layer, isSet := scalar.Winner()
		return sops.IsStandIn(scalar.Data) || isSet && v.Reader.IsEncrypted(layer)
	})
}

// IsEncrypted tells whether a layer is an encrypted file.
func (r *Reader) IsEncrypted(layer values.Layer) bool {
	return slices.Contains(r.encrypted, layer.Origin.Locate(nil).File)
}

// IsSwitch tells whether the value is a boolean. To change one may hide what the values around it do.
func (v Value) IsSwitch() bool {
	_, is := v.Data.(bool)
	return is
}

// IsEmpty tells whether the value is null, or an empty string, map or list.
func (v Value) IsEmpty() bool {
	return v.Data == nil || v.Data == "" || isBlock(v.Data) && len(v.inner()) == 0
}

func isBlock(data any) bool {
	switch data.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// isDefault is for a value in a list, which a user must copy whole to change one item.
func (v Value) isDefault() bool {
	standard, known := v.Key.Get(v.Reader.Defaults)
	return known && reflect.DeepEqual(standard, v.Data)
}

// list returns the key of the outermost list that holds the value, or nil.
func (v Value) list() manifest.Path {
	if i := slices.IndexFunc(v.Key, func(step manifest.Step) bool { return step.IsIndex }); i >= 0 {
		return v.Key[:i]
	}
	return nil
}

// IsSet tells whether the reader ends up with the key. A list replaces an earlier one whole, so a key that a layer
// sets may still be lost.
func (v Value) IsSet() bool {
	_, isSet := v.Key.Get(v.Reader.Final)
	return isSet
}

// Winner returns the layer that gives the value, if there is one.
func (v Value) Winner() (values.Layer, bool) {
	last := v.LastLayer()
	if last < 0 || !v.IsSet() {
		return values.Layer{}, false
	}
	return v.Reader.Layers[last], true
}

// LastLayer is the place among the reader's layers of the last that sets the key, or -1.
func (v Value) LastLayer() int {
	for i, layer := range slices.Backward(v.Reader.Layers) {
		if _, sets := layer.Get(v.Key); sets {
			return i
		}
	}
	return -1
}

// sameData compares decoded values. Helm's numbers are floats where an object's are integers.
func sameData(a, b any) bool { return reflect.DeepEqual(a, b) || encoded(a) == encoded(b) }

func encoded(data any) string {
	text, _ := json.Marshal(data) // Decoded YAML always encodes.
	return string(text)
}
