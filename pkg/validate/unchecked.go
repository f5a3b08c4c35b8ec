package validate

import (
	"cmp"
	"slices"
)

// KindCount says how many objects there are of one version of a kind.
type KindCount struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Count      int    `json:"count"`
}

// KindCounts is in the order of API version and kind.
type KindCounts []KindCount

// Plus returns the sum of two counts.
func (counts KindCounts) Plus(other KindCounts) KindCounts {
	sum := slices.Clone(counts)
	for _, count := range other {
		sum = sum.with(count)
	}
	return sum
}

// with adds a count in place, as append does.
func (counts KindCounts) with(count KindCount) KindCounts {
	i, found := slices.BinarySearchFunc(counts, count, func(a, b KindCount) int {
		return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
	})
	if !found {
		return slices.Insert(counts, i, count)
	}
	counts[i].Count += count.Count
	return counts
}
