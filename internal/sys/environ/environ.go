// Package environ reads and narrows the variables that are handed to git and sops.
package environ

import (
	"slices"
	"strings"
)

// List is a list of NAME=VALUE in which the last of a name wins, as it does for os/exec.
type List []string

// Get returns the first of the named variables that is not empty.
func (l List) Get(names ...string) string {
	for _, name := range names {
		for _, entry := range slices.Backward(l) {
			if value, found := strings.CutPrefix(entry, name+"="); found && value != "" {
				return value
			} else if found {
				break
			}
		}
	}
	return ""
}

// With returns a copy with more entries of the form NAME=VALUE.
func (l List) With(entries ...string) List { return slices.Concat(l, entries) }

// Without returns a copy less the named variables. A name that ends in * is a prefix.
func (l List) Without(names ...string) List {
	return slices.DeleteFunc(slices.Clone(l), func(entry string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			prefix, isPrefix := strings.CutSuffix(name, "*")
			return strings.HasPrefix(entry, name+"=") || isPrefix && strings.HasPrefix(entry, prefix)
		})
	})
}
