// Package lists has the functions on slices that the standard library lacks.
package lists

import "slices"

// Filter returns a copy of a slice with only the items that pass a test.
func Filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// Map returns the result of a function for each item.
func Map[In, Out any](all []In, each func(In) Out) []Out {
	results := make([]Out, len(all))
	for i, item := range all {
		results[i] = each(item)
	}
	return results
}

// Bisect visits a group of items, and then in the same way each of its halves, if visit asks for that.
// It never visits an empty group.
func Bisect[T any](group []T, visit func(group []T) (split bool)) {
	if len(group) > 0 && visit(group) && len(group) > 1 {
		Bisect(group[:len(group)/2], visit)
		Bisect(group[len(group)/2:], visit)
	}
}
