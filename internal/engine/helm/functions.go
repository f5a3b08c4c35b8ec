package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	_ "unsafe" // For go:linkname.

	_ "github.com/Masterminds/sprig/v3" // Holds sprigFunctions.
)

// sprigFunctions is the table that Helm's engine copies for each render. Helm 3 offers no other way to
// replace a template function.
//
//go:linkname sprigFunctions github.com/Masterminds/sprig/v3.genericMap
var sprigFunctions map[string]any

// maxString bounds what one call may allocate. Go would end the process before the memory limit saw it.
const maxString = 256 << 20

// setFunctions prepares the table for one render.
func setFunctions(resolve func(host string) (string, error), draws Draws) {
	maps.Copy(sprigFunctions, standardFunctions())
	// sprig picks an address at random, and knows no host rules.
	sprigFunctions["getHostByName"] = resolve
	if draws != nil {
		draws.replace(sprigFunctions)
	}
}

// SprigFunctions returns a new table of sprig's functions, with the bounds and the fixed order that charts get.
func SprigFunctions() map[string]any { return maps.Clone(standardFunctions()) }

var standardFunctions = sync.OnceValue(func() map[string]any {
	boundSizes()
	// sprig gives these in Go's map order, which would make one input render differently each time.
	sprigFunctions["keys"] = func(dicts ...map[string]any) []string {
		keys := []string{}
		for _, dict := range dicts {
			keys = append(keys, slices.Sorted(maps.Keys(dict))...)
		}
		return keys
	}
	sprigFunctions["values"] = func(dict map[string]any) []any {
		values := []any{}
		for _, key := range slices.Sorted(maps.Keys(dict)) {
			values = append(values, dict[key])
		}
		return values
	}
	return maps.Clone(sprigFunctions)
})

func boundSizes() {
	check := func(count, each int) error {
		if each > 0 && count > maxString/each {
			return fmt.Errorf("the result would be larger than %d MiB", maxString>>20)
		}
		return nil
	}
	lines := func(text string) int { return strings.Count(text, "\n") + 1 }
	for name, each := range map[string]func(string) int{"repeat": func(text string) int { return len(text) }, "indent": lines, "nindent": lines} {
		plain := sprigFunctions[name].(func(int, string) string)
		sprigFunctions[name] = func(count int, text string) (string, error) {
			if err := check(count, each(text)); err != nil {
				return "", err
			}
			return plain(count, text), nil
		}
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii", "randNumeric"} {
		plain := sprigFunctions[name].(func(int) string)
		sprigFunctions[name] = func(count int) (string, error) {
			if err := check(count, 4); err != nil {
				return "", err
			}
			return plain(count), nil
		}
	}
	randBytes := sprigFunctions["randBytes"].(func(int) (string, error))
	sprigFunctions["randBytes"] = func(count int) (string, error) {
		if err := check(count, 2); err != nil {
			return "", err
		}
		return randBytes(count)
	}
}
