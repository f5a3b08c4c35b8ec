package experiment

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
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
func (r *Reader) At(key manifest.Path) Value {
	data, _ := key.Get(r.Final)
	return Value{r, key, data}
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
	_, known := v.Key.Get(v.Reader.Defaults)
	if len(v.Key) > 0 && len(fields) == 0 && (!isMap || !known) {
		return []Value{v}
	}
	var leaves []Value
	for _, inner := range v.inner() {
		leaves = append(leaves, inner.leaves()...)
	}
	return leaves
}

// innermost is leaves, but goes into the lists of maps too. A parameter that sets one item leaves the others null.
func (v Value) innermost() []Value {
	data := v.Data
	if items, isList := data.([]any); isList {
		data = filter(items, func(item any) bool { return item != nil })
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
	var scalars []Value
	for _, value := range inner {
		scalars = append(scalars, value.Scalars()...)
	}
	return scalars
}

// Parts returns the scalars within v that are not empty. Switches are tried apart from the others, whose effect they
// may hide.
func (v Value) Parts() (plain, switches []Value) {
	scalars := v.Scalars()
	return filter(scalars, func(v Value) bool { return !v.IsSwitch() && !v.IsEmpty() }), filter(scalars, Value.IsSwitch)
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

// Layers returns the layers that set the value, of which the last wins. A list replaces an earlier one whole, so
// a key in an earlier list has no winner.
func (v Value) Layers() (layers []values.Layer, winner int) {
	layers = v.Reader.Setting(v.Key)
	if _, isSet := v.Key.Get(v.Reader.Final); !isSet {
		return layers, -1
	}
	return layers, len(layers) - 1
}

// Winner returns the layer that gives the value, if there is one.
func (v Value) Winner() (values.Layer, bool) {
	layers, winner := v.Layers()
	if winner < 0 {
		return values.Layer{}, false
	}
	return layers[winner], true
}

// sameData compares decoded values. Helm's numbers are floats where an object's are integers.
func sameData(a, b any) bool { return reflect.DeepEqual(a, b) || encoded(a) == encoded(b) }

func encoded(data any) string {
	text, _ := json.Marshal(data) // Decoded YAML always encodes.
	return string(text)
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func transform[In, Out any](all []In, each func(In) Out) []Out {
	results := make([]Out, len(all))
	for i, item := range all {
		results[i] = each(item)
	}
	return results
}
