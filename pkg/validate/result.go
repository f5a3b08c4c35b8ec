package validate

import (
	"cmp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

// Summary counts objects. Each is valid, invalid or unchecked.
// An object with an error is invalid even where its level turns that error into a warning.
type Summary struct {
	Objects   int `json:"objects"`
	Valid     int `json:"valid"`
	Invalid   int `json:"invalid"`
	Unchecked int `json:"unchecked"`
}

// Plus returns the sum of two summaries.
func (s Summary) Plus(other Summary) Summary {
	return Summary{
		s.Objects + other.Objects, s.Valid + other.Valid, s.Invalid + other.Invalid, s.Unchecked + other.Unchecked,
	}
}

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
		i, found := slices.BinarySearchFunc(sum, count, func(a, b KindCount) int {
			return cmp.Or(cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
		})
		if found {
			sum[i].Count += count.Count
		} else {
			sum = slices.Insert(sum, i, count)
		}
	}
	return sum
}

// Inspection is what was found about some objects.
type Inspection struct {
	Summary Summary
	// UncheckedKinds names the objects that the summary counts as unchecked.
	UncheckedKinds KindCounts
	Findings       []finding.Finding
	// Schemas names the schemas that were used.
	Schemas []string
}

// Add takes in what was found about more objects.
func (in *Inspection) Add(more Inspection) {
	in.Summary = in.Summary.Plus(more.Summary)
	in.UncheckedKinds = in.UncheckedKinds.Plus(more.UncheckedKinds)
	in.Findings = append(in.Findings, more.Findings...)
	in.Schemas = append(in.Schemas, more.Schemas...)
}

// Result is an Inspection to which the levels have been applied.
type Result struct {
	Inspection
	Failed bool
}

// Conclude applies the levels, and locates the findings that will be shown. These come first, sorted.
func (o Options) Conclude(in Inspection, budget finding.Budget) Result {
	result := Result{Inspection: in}
	result.Schemas = slices.Compact(slices.Sorted(slices.Values(in.Schemas)))
	result.Findings, result.Failed = finding.ApplyLevels(in.Findings, o.Levels())
	slices.SortStableFunc(result.Findings, func(a, b finding.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	shown := result.Findings[:min(len(result.Findings), cmp.Or(budget.Shown, len(result.Findings)))]
	finding.Locate(shown, budget)
	finding.Sort(shown)
	return result
}
