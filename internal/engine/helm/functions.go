package helm

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
)

// maxString bounds what one call may allocate. Go would end the process before the memory limit saw it.
const maxString = 256 << 20

// standardFunctions is taken before any render has changed sprig's table.
var standardFunctions = sync.OnceValue(func() map[string]any {
	functions := sprig.GenericFuncMap()
	boundSizes(functions)
	fixOrder(functions)
	copyQuickly(functions)
	return functions
})

// SprigFunctions returns a new table of sprig's functions, with the bounds and the fixed order that charts get.
func SprigFunctions() map[string]any { return maps.Clone(standardFunctions()) }

// setFunctions prepares sprig's table for one run of the engine.
func (r *rendering) setFunctions(functions map[string]any) {
	maps.Copy(functions, standardFunctions())
	// sprig picks an address at random, and knows no host rules.
	functions["getHostByName"] = r.lookUp
	if r.loader.Draws != nil {
		maps.Copy(functions, r.loader.Draws.functions(r.Name, func() { r.loader.Asked.Drew = true }))
	}
	if secrets := r.loader.Secrets; secrets.IsWatched {
		r.watch(&secrets.Trace, functions)
	}
}

// fixOrder sorts what sprig gives in Go's map order, which would make one input render differently each time.
func fixOrder(functions map[string]any) {
	functions["keys"] = func(dicts ...map[string]any) []string {
		keys := []string{}
		for _, dict := range dicts {
			keys = append(keys, slices.Sorted(maps.Keys(dict))...)
		}
		return keys
	}
	functions["values"] = func(dict map[string]any) []any {
		values := []any{}
		for _, key := range slices.Sorted(maps.Keys(dict)) {
			values = append(values, dict[key])
		}
		return values
	}
}

// copyQuickly spares decoded values the reflection of sprig's copy, which takes most of the time of a chart that
// copies its values in a loop. All else still goes to sprig.
func copyQuickly(functions map[string]any) {
	slow := functions["deepCopy"].(func(any) any)
	var other func(any) any
	other = func(value any) any {
		switch held, fields := reflect.ValueOf(value), reflect.TypeFor[map[string]any](); {
		case value == nil || held.Kind() == reflect.String || held.CanInt() || held.CanFloat():
			return value
		case held.CanConvert(fields):
			// Each Helm has its own name for a map of values.
			copied := values.CopyWith(held.Convert(fields).Interface(), other)
			return reflect.ValueOf(copied).Convert(held.Type()).Interface()
		case held.CanConvert(reflect.TypeFor[map[string][]byte]()):
			// These are the chart's files, which no template can change, and which sprig would walk byte by byte.
			return value
		}
		return slow(value)
	}
	quick := func(value any) any {
		if value == nil {
			return slow(value) // It fails, and so must the chart.
		}
		return values.CopyWith(value, other)
	}
	functions["deepCopy"], functions["mustDeepCopy"] = quick, quick
}

func boundSizes(functions map[string]any) {
	check := func(count, each int) error {
		if each > 0 && count > maxString/each {
			return fmt.Errorf("the result would be larger than %d MiB", maxString>>20)
		}
		return nil
	}
	lines := func(text string) int { return strings.Count(text, "\n") + 1 }
	length := func(text string) int { return len(text) }
	for name, each := range map[string]func(string) int{"repeat": length, "indent": lines, "nindent": lines} {
		plain := functions[name].(func(int, string) string)
		functions[name] = func(count int, text string) (string, error) {
			if err := check(count, each(text)); err != nil {
				return "", err
			}
			return plain(count, text), nil
		}
	}
	bounded := func(each int, draw func(int) (string, error)) any {
		return func(count int) (string, error) {
			if err := check(count, each); err != nil {
				return "", err
			}
			return draw(count)
		}
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii", "randNumeric"} {
		plain := functions[name].(func(int) string)
		functions[name] = bounded(4, func(count int) (string, error) { return plain(count), nil })
	}
	functions["randBytes"] = bounded(2, functions["randBytes"].(func(int) (string, error)))
}
