package reads

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"
	"unsafe"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
)

// A wrapper calls a function, and notes what that does with its arguments. The last call gives the result.
type wrapper func(r *Record, args []any, call func(args []any) any)

// wrappers names the functions whose effect on values is known. A nil wrapper is for those that only hand their
// arguments on. Any other function reads all that it is given.
var wrappers = sync.OnceValue(func() map[string]wrapper {
	all := map[string]wrapper{}
	for names, wrap := range map[string]wrapper{
		`include tpl required default empty coalesce ternary all any kindIs kindOf typeIs typeIsLike typeOf
			dict set unset list tuple first last rest initial append push prepend concat compact reverse slice chunk
			indent nindent trim trimAll trimPrefix trimSuffix`: nil,
		"print printf println quote squote toString cat":    (*Record).format,
		"merge mergeOverwrite deepCopy pick omit":           (*Record).copy,
		"toYaml toYamlPretty toJson toRawJson toPrettyJson": (*Record).encode,
		"fromYaml fromYamlArray fromJson fromJsonArray":     (*Record).decode,
		"index get hasKey": (*Record).index,
		"dig":              (*Record).dig,
		"pluck":            (*Record).pluck,
		"keys values":      (*Record).keys,
		"b64enc":           (*Record).base64,
	} {
		for name := range strings.FieldsSeq(names) {
			all[name], all["must"+strings.ToUpper(name[:1])+name[1:]] = wrap, wrap
		}
	}
	return all
})

// Functions returns those that must take the place of a chart's plain ones, for a set of instrumented templates.
func (r *Record) Functions(set *template.Template, plain template.FuncMap) template.FuncMap {
	functions := template.FuncMap{
		"index": index, "print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
	}
	maps.Copy(functions, plain)
	for name, function := range functions {
		switch wrap, isKnown := wrappers()[name]; {
		case !isKnown:
			functions[name] = r.wrapped(function, (*Record).consume)
		case wrap != nil:
			functions[name] = r.wrapped(function, wrap)
		default:
			delete(functions, name)
		}
	}
	functions["tpl"] = tpl(set, plain)
	functions[lookupHook] = func(receiver reflect.Value, keys ...any) reflect.Value {
		r.follow(dataOf(receiver), keys, true)
		return receiver
	}
	functions[rangeHook] = func(block reflect.Value) reflect.Value {
		r.list(dataOf(block))
		return block
	}
	functions[printHook] = func(value reflect.Value) reflect.Value {
		r.readBlock(dataOf(value))
		return value
	}
	return functions
}

func dataOf(value reflect.Value) any {
	if !value.IsValid() {
		return nil
	}
	return value.Interface()
}

// wrapped returns a function of the same type. Its wrapper gets variadic arguments one by one.
func (r *Record) wrapped(function any, wrap wrapper) any {
	inner := reflect.ValueOf(function)
	return reflect.MakeFunc(inner.Type(), func(given []reflect.Value) (results []reflect.Value) {
		if last := len(given) - 1; inner.Type().IsVariadic() {
			rest := given[last]
			given = given[:last]
			for i := range rest.Len() {
				given = append(given, rest.Index(i))
			}
		}
		args := make([]any, len(given))
		for i := range given {
			args[i] = dataOf(given[i])
		}
		wrap(r, args, func(args []any) any {
			for i, arg := range args {
				if arg != nil {
					given[i] = reflect.ValueOf(arg)
				}
			}
			results = inner.Call(given)
			return dataOf(results[0])
		})
		return results
	}).Interface()
}

// follow notes a lookup. A key that is not spelt out may come from a list of the map's keys, which proves nothing.
func (r *Record) follow(block any, keys []any, isSpeltOut bool) {
	for _, key := range keys {
		if items, isList := block.([]any); isList {
			i, err := strconv.Atoi(fmt.Sprint(key))
			if err != nil || i < 0 || i >= len(items) {
				return
			}
			block = items[i]
			continue
		}
		name, _ := key.(string)
		fields, _ := asMap(block)
		inner, has := fields[name]
		switch {
		case !has && name == "AsMap":
			continue
		case !has && slices.Contains([]string{"Table", "PathValue", "YAML"}, name):
			// These are methods of Helm's type for values.
			r.each(block, map[unsafe.Pointer]bool{}, doubt)
			return
		case !has:
			return
		case isSpeltOut || !r.listed[identity(fields)]:
			visitAll(r.at(fields, name), read)
			if r.at(fields, name) == nil {
				r.strays[name] = true
			}
		}
		block = inner
	}
	if !values.IsLeaf(block) {
		r.taken = append(r.taken, block)
	}
}

func (r *Record) list(block any) {
	if fields, isMap := asMap(block); isMap && !r.listed[identity(fields)] {
		r.listed[identity(fields)] = true
		for key := range fields {
			visitAll(r.at(fields, key), doubt)
		}
	}
}

// readBlock leaves text alone, whose marks go wherever it goes.
func (r *Record) readBlock(value any) {
	if _, isText := value.(string); !isText {
		r.each(value, map[unsafe.Pointer]bool{}, read)
	}
}

func (r *Record) consume(args []any, call func([]any) any) {
	for i, arg := range args {
		r.each(arg, map[unsafe.Pointer]bool{}, read)
		if text, isText := arg.(string); isText {
			args[i] = Unmarked(text)
		}
	}
	call(args)
}

func (r *Record) format(args []any, call func([]any) any) {
	for _, arg := range args {
		r.readBlock(arg)
	}
	call(args)
}

func (r *Record) copy(args []any, call func([]any) any) {
	result := call(args)
	for _, arg := range args {
		r.inherit(result, arg)
	}
}

func (r *Record) index(args []any, call func([]any) any) {
	r.follow(args[0], args[1:], false)
	call(args)
}

// dig takes keys, a default and a map.
func (r *Record) dig(args []any, call func([]any) any) {
	if len(args) > 2 {
		r.follow(args[len(args)-1], args[:len(args)-2], false)
	}
	call(args)
}

func (r *Record) pluck(args []any, call func([]any) any) {
	for _, fields := range args[1:] {
		r.follow(fields, args[:1], false)
	}
	call(args)
}

func (r *Record) keys(args []any, call func([]any) any) {
	for _, fields := range args {
		r.list(fields)
	}
	call(args)
}

// base64 keeps the marks for whoever decodes a Secret.
func (r *Record) base64(args []any, call func([]any) any) {
	r.each(args[0], nil, count)
	call(args)
}

func (r *Record) encode(args []any, call func([]any) any) { call([]any{r.marked(args[0], 0)}) }

// maxDepth ends a block that holds itself, which no encoder takes either.
const maxDepth = 1000

// marked returns a copy of a block with a mark after each key that stands for a leaf.
func (r *Record) marked(block any, depth int) any {
	if depth > maxDepth {
		panic("a block of values holds itself")
	}
	if items, _ := block.([]any); items != nil {
		return lists.Map(items, func(item any) any { return r.marked(item, depth+1) })
	}
	fields, _ := asMap(block)
	if fields == nil {
		return block
	}
	copied := make(map[string]any, len(fields))
	for key, value := range fields {
		for _, leaf := range r.at(fields, key) {
			key += markStart + strconv.Itoa(leaf.number) + "~"
		}
		copied[key] = r.marked(value, depth+1)
	}
	return copied
}

// decode gives what the plain text would, and learns from the marked one which leaves that holds.
func (r *Record) decode(args []any, call func([]any) any) {
	text, _ := args[0].(string)
	plain := Unmarked(text)
	if plain == text {
		call(args)
		return
	}
	marked, restored := call(args), map[*Leaf]bool{}
	for _, leaf := range r.inherit(call([]any{plain}), marked) {
		restored[leaf] = true
	}
	for _, leaf := range r.Marked(text) {
		leaf.IsRead = leaf.IsRead || !restored[leaf]
	}
}
