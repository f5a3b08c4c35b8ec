package helm

import (
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// watch wraps a render's functions, so that the trace learns what the templates do with each stand-in.
func (r *rendering) watch(trace *sops.Trace, functions map[string]any) {
	for name := range strings.FieldsSeq("eq ne lt le gt ge len index") {
		functions[name] = builtin(name)
	}
	// These look only at a value's type, or at whether it is there.
	blind := strings.Fields("kindIs kindOf typeIs typeIsLike typeOf empty all any")
	for name, function := range functions {
		if plain := reflect.ValueOf(function); !slices.Contains(blind, name) {
			functions[name] = reflect.MakeFunc(plain.Type(), func(args []reflect.Value) []reflect.Value {
				call, spread := plain.Call, args
				if plain.Type().IsVariadic() {
					call, spread = plain.CallSlice, slices.Clone(args[:len(args)-1])
					for _, arg := range args[len(args)-1].Seq2() {
						spread = append(spread, arg)
					}
				}
				results, given := call(args), make([]any, len(spread))
				for i, arg := range spread {
					given[i] = arg.Interface()
				}
				note(trace, name, given, results[0].Interface())
				return results
			}).Interface()
		}
	}
	trace.Named(sops.Condition, r.conditionWords())
}

func note(trace *sops.Trace, function string, args []any, result any) {
	_, isAnswer := result.(bool)
	switch {
	case len(args) == 0:
	case function == "eq", function == "ne":
		for _, other := range args[1:] {
			trace.Equated(args[0], other)
		}
	case function == "has", function == "mustHas":
		items, _ := args[1].([]any)
		for _, item := range items {
			trace.Equated(args[0], item)
		}
	case function == "contains" && args[0] == "{{":
		// Many charts ask this of every value, to see whether it needs tpl.
	case function == "hasPrefix":
		// The text may be a whole file, whose later lines cannot change the answer.
		lines := strings.SplitAfter(args[1].(string), "\n")
		reached := min(len(lines), strings.Count(strings.TrimSuffix(args[0].(string), "\n"), "\n")+1)
		trace.Tested([]any{args[0], strings.Join(lines[:reached], "")})
	case isAnswer, slices.Contains([]string{"index", "get", "dig", "pluck"}, function):
		trace.Tested(args)
	default:
		trace.Derived(args, result)
	}
}

// conditionWords returns the keys that an if or a with may test. No function sees that happen.
func (r *rendering) conditionWords() map[string]bool {
	words := map[string]bool{}
	condition := regexp.MustCompile(`\{\{-?\s*(?:if|else|with|\$\w+\s*:?=)[^}]*`)
	word := regexp.MustCompile(`[\w-]+`)
	for _, file := range r.templates {
		for _, action := range condition.FindAll(file.Data, -1) {
			for _, found := range word.FindAll(action, -1) {
				words[string(found)] = true
			}
		}
	}
	return words
}

// builtin returns one of text/template's own functions, which only a template can call.
func builtin(name string) func(...any) (any, error) {
	var result any
	keep := template.FuncMap{"keep": func(value any) string {
		result = value
		return ""
	}}
	callers := map[int]*template.Template{}
	return func(args ...any) (any, error) {
		if callers[len(args)] == nil {
			call := name
			for i := range args {
				call += fmt.Sprintf(" (index . %d)", i)
			}
			callers[len(args)] = template.Must(template.New(name).Funcs(keep).Parse("{{ keep (" + call + ") }}"))
		}
		err := callers[len(args)].Execute(io.Discard, args)
		return result, err
	}
}
