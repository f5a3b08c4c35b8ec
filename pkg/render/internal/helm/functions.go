package helm

import (
	"fmt"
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

// guardFunctions replaces getHostByName, where sprig picks an address at random and ignores the host rules.
func guardFunctions(resolve func(host string) (string, error)) {
	boundSizes()
	sprigFunctions["getHostByName"] = resolve
}

var boundSizes = sync.OnceFunc(func() {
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
})
