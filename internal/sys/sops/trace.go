package sops

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Value is what a render tells of one encrypted string or number. It is plain data. A boolean has none, because its
// stand-in is the real value.
type Value struct {
	File, Key string
	// ID is a digest of the ciphertext.
	ID string
	// Reaches is set if the output shows the stand-in, or a text that was made from it.
	Reaches bool
	// Decides is set if a template may take another branch for the real value.
	Decides bool
}

// followed is a value whose stand-in is being followed through a render.
type followed struct {
	Value
	// keys lead to the value, and length is that of its plaintext.
	keys     []string
	length   int
	isNumber bool
	// texts holds the stand-in, and then what functions made of it.
	texts []string
}

func (f *followed) isIn(text string) bool {
	return slices.ContainsFunc(f.texts, func(own string) bool { return strings.Contains(text, own) })
}

// Trace follows stand-ins through one render. The zero value is ready.
type Trace struct{ values []*followed }

// Add takes in the stand-ins of a file.
func (t *Trace) Add(file string, plain Plaintext) {
	for _, value := range plain.followed {
		value.File = file
		t.values = append(t.values, &value)
	}
}

// Use is a way in which code uses a value.
type Use int

const (
	// Compared values are operands of a comparison, or keys of a lookup.
	Compared Use = iota
	// Condition values count as true or false. SOPS leaves an empty string as it is, so only a digit can be false.
	Condition
	// Encoded values go into a checksum or an encoding.
	Encoded
)

// Named records a use of the values under some keys, for code that cannot be watched as it runs.
func (t *Trace) Named(use Use, names map[string]bool) {
	for _, v := range t.values {
		// The name "values" stands for all of them.
		isNamed := names["values"] || slices.ContainsFunc(v.keys, func(key string) bool { return names[key] })
		switch use {
		case Compared:
			v.Decides = v.Decides || isNamed
		case Condition:
			v.Decides = v.Decides || v.isNumber && v.length == 1 && len(v.keys) > 0 && names[v.keys[len(v.keys)-1]]
		case Encoded:
			v.Reaches = v.Reaches || isNamed
		}
	}
}

// each calls a function for every value that shows in one of some scalars and is not yet known to decide a branch.
func (t *Trace) each(scalars []any, do func(v *followed, text string, index int)) {
	for i, scalar := range scalars {
		text := scalarText(scalar)
		for _, v := range t.values {
			if !v.Decides && v.isIn(text) {
				do(v, text, i)
			}
		}
	}
}

func scalarText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case int, int64, float64:
		return fmt.Sprint(value)
	}
	return ""
}

// Tested records that a template has asked something about the content of the operands.
func (t *Trace) Tested(operands []any) {
	t.each(operands, func(v *followed, _ string, _ int) { v.Decides = true })
}

// Equated records a test for equality. The cipher keeps a string's length, so one of another length is unequal
// whatever the real value is.
func (t *Trace) Equated(left, right any) {
	operands := []any{left, right}
	t.each(operands, func(v *followed, text string, i int) {
		other := scalarText(operands[1-i])
		hasOtherLength := !v.isNumber && text == v.texts[0] && len(other) != v.length && !IsStandIn(other)
		v.Decides = other != "" && !hasOtherLength
	})
}

// minDerived is the length below which a text may be in the output by chance.
const minDerived = 4

// Derived records what a function has made of its arguments.
func (t *Trace) Derived(args []any, result any) {
	made := strings.Trim(scalarText(result), "\"' \n")
	t.each(args, func(v *followed, text string, _ int) {
		switch result.(type) {
		case []string, map[string]string, []int:
			// The value has decided how many items there are.
			v.Decides = slices.Contains(v.texts, text)
		case int, int64, float64, string:
			_, isText := result.(string)
			switch {
			case v.isIn(made), slices.Contains(args, result):
			case len(made) < minDerived, !isText && !v.isNumber:
				v.Decides = true
			default:
				v.texts = append(v.texts, made)
			}
		}
	})
}

// Values returns what is known of each value, given the render's output.
func (t *Trace) Values(objects []manifest.Object) []Value {
	var output strings.Builder
	for _, object := range objects {
		manifest.Walk(object.Data, func(_ manifest.Path, value any) {
			text := scalarText(value)
			decoded, _ := base64.StdEncoding.DecodeString(text)
			output.WriteString(text + "\n" + string(decoded) + "\n")
		})
	}
	values := make([]Value, len(t.values))
	for i, v := range t.values {
		values[i] = v.Value
		values[i].Reaches = v.Reaches || v.isIn(output.String())
	}
	return values
}
