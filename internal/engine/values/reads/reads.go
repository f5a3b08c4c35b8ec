// Package reads records which values a chart's templates read, in one run of them.
//
// A leaf is known by the map that holds it. [Instrument] has a template report each key that it looks up, and
// [Record.Functions] follow the leaves into copies of their maps. Text has no identity, so toYaml and toJson put a mark
// after each leaf's key. fromYaml takes it off again, and the marks in the output tell where each leaf went.
// Such output is never for deploying.
package reads

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unsafe"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Leaf is what became of one value. See [values.IsLeaf].
type Leaf struct {
	Key manifest.Path
	// IsRead tells that a template looked the value up, or gave it to a function that may do anything with it.
	IsRead bool
	// Printed counts the marks of the leaf in the output.
	Printed int
	// IsDoubtful tells that the value may count although it was not read: a template went through the keys of its
	// map, or may have asked only whether a block around it is empty.
	IsDoubtful bool
	// number is the place among the record's leaves.
	number int
}

// Record serves one run of the templates.
type Record struct {
	Leaves []*Leaf
	// Output is the text of each template, with its marks.
	Output map[string]string

	// places holds the leaves that a key of a map may stand for.
	places map[place][]*Leaf
	// taken are the blocks that a template took whole, and listed the maps whose keys it went through.
	taken  []any
	listed map[unsafe.Pointer]bool
	// strays are the keys that were looked up in maps whose leaves are not known.
	strays map[string]bool
}

type place struct {
	of  unsafe.Pointer
	key string
}

func identity(block any) unsafe.Pointer { return reflect.ValueOf(block).UnsafePointer() }

// asMap also takes Helm's own type for a map.
func asMap(value any) (map[string]any, bool) {
	fields, isMap := value.(map[string]any)
	plain := reflect.TypeFor[map[string]any]()
	if named := reflect.ValueOf(value); !isMap && named.Kind() == reflect.Map && named.CanConvert(plain) {
		return asMap(named.Convert(plain).Interface())
	}
	return fields, isMap
}

// New starts a record of the values that the templates are about to get. subcharts are the keys of those that have
// a copy of global.
func New(all map[string]any, subcharts []values.Subchart) *Record {
	r := &Record{places: map[place][]*Leaf{}, listed: map[unsafe.Pointer]bool{}, strays: map[string]bool{}}
	r.register(nil, all)
	for _, sub := range slices.Backward(subcharts) {
		copied, _ := sub.At.Key("global").Get(all)
		for depth := range sub.At {
			above, _ := sub.At[:depth].Key("global").Get(all)
			r.inherit(copied, above)
		}
	}
	return r
}

func (r *Record) register(at manifest.Path, block any) {
	items, _ := block.([]any)
	for i, item := range items {
		r.register(at.Index(i), item)
	}
	fields, _ := asMap(block)
	for key, value := range fields {
		if !values.IsLeaf(value) {
			r.register(at.Key(key), value)
			continue
		}
		leaf := &Leaf{Key: at.Key(key), number: len(r.Leaves)}
		r.Leaves = append(r.Leaves, leaf)
		r.link(fields, key, leaf)
	}
}

// inherit has a copy of a block stand for the leaves that it shares with the original. The original's keys may have
// marks, and it returns the leaves of those that the copy took over.
func (r *Record) inherit(copied, original any) (marked []*Leaf) {
	items, _ := copied.([]any)
	if from, _ := original.([]any); len(from) == len(items) {
		for i := range items {
			marked = append(marked, r.inherit(items[i], from[i])...)
		}
	}
	fields, _ := asMap(copied)
	from, _ := asMap(original)
	if identity(fields) == identity(from) {
		return marked
	}
	for key, value := range from {
		if inner, has := fields[Unmarked(key)]; has {
			leaves := r.Marked(key)
			r.link(fields, Unmarked(key), append(leaves, r.at(from, key)...)...)
			marked = append(append(marked, leaves...), r.inherit(inner, value)...)
		}
	}
	return marked
}

// at returns the leaves that a key of a map may stand for.
func (r *Record) at(fields map[string]any, key string) []*Leaf {
	return r.places[place{identity(fields), key}]
}

func (r *Record) link(fields map[string]any, key string, leaves ...*Leaf) {
	for _, leaf := range leaves {
		if known := r.at(fields, key); !slices.Contains(known, leaf) {
			r.places[place{identity(fields), key}] = append(known, leaf)
		}
	}
}

// each visits the leaves within a block, those in marked text too. It passes over the maps that seen has.
func (r *Record) each(block any, seen map[unsafe.Pointer]bool, visit func(*Leaf)) {
	switch block := block.(type) {
	case string:
		visitAll(r.Marked(block), visit)
	case []any:
		for _, item := range block {
			r.each(item, seen, visit)
		}
	}
	if fields, isMap := asMap(block); isMap && !seen[identity(fields)] {
		seen[identity(fields)] = true
		for key, value := range fields {
			visitAll(r.at(fields, key), visit)
			r.each(value, seen, visit)
		}
	}
}

func visitAll(leaves []*Leaf, visit func(*Leaf)) {
	for _, leaf := range leaves {
		visit(leaf)
	}
}

func read(leaf *Leaf)  { leaf.IsRead = true }
func doubt(leaf *Leaf) { leaf.IsDoubtful = true }
func count(leaf *Leaf) { leaf.Printed++ }

const markStart = "~leaf"

var mark = regexp.MustCompile(markStart + `\d+~`)

// Unmarked returns a text without its marks.
func Unmarked(text string) string {
	if !strings.Contains(text, markStart) {
		return text
	}
	return mark.ReplaceAllString(text, "")
}

// Marked returns the leaf of each mark in a text.
func (r *Record) Marked(text string) (leaves []*Leaf) {
	if !strings.Contains(text, markStart) {
		return nil
	}
	for _, found := range mark.FindAllString(text, -1) {
		if number, err := strconv.Atoi(found[len(markStart) : len(found)-1]); err == nil && number < len(r.Leaves) {
			leaves = append(leaves, r.Leaves[number])
		}
	}
	return leaves
}

// Finish takes the output, and settles the leaves.
func (r *Record) Finish(output map[string]string) {
	r.Output = output
	for _, text := range output {
		visitAll(r.Marked(text), count)
	}
	r.settleListed()
	counted, doubted := map[unsafe.Pointer]bool{}, map[unsafe.Pointer]bool{}
	for _, block := range r.taken {
		if !r.counts(block, counted) {
			r.each(block, doubted, doubt)
		}
	}
}

// counts tells whether a leaf within a block is read or printed. known holds the answers for maps.
func (r *Record) counts(block any, known map[unsafe.Pointer]bool) bool {
	if items, isList := block.([]any); isList {
		return slices.ContainsFunc(items, func(item any) bool { return r.counts(item, known) })
	}
	fields, _ := asMap(block)
	found, isKnown := known[identity(fields)]
	if isKnown {
		return found
	}
	// A map may hold itself.
	known[identity(fields)] = false
	for key, value := range fields {
		isUsed := func(leaf *Leaf) bool { return leaf.IsRead || leaf.Printed > 0 }
		found = found || slices.ContainsFunc(r.at(fields, key), isUsed) || r.counts(value, known)
	}
	known[identity(fields)] = found
	return found
}

// settleListed takes a leaf of a listed map for read if its key turns up again: in a lookup, or in the output.
func (r *Record) settleListed() {
	if len(r.listed) == 0 {
		return
	}
	endsWord := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-./", c)
	}
	for _, text := range r.Output {
		for word := range strings.FieldsFuncSeq(text, endsWord) {
			r.strays[word] = true
		}
	}
	for _, leaf := range r.Leaves {
		leaf.IsRead = leaf.IsRead || leaf.IsDoubtful && r.strays[leaf.Key[len(leaf.Key)-1].Key]
	}
}
