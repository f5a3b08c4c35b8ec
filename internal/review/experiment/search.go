package experiment

import (
	"math/bits"
	"slices"
)

// effect is what became of the output when some values were changed.
type effect struct {
	failed, differs bool
	// atoms are the pieces of output that came or went.
	atoms []string
}

// trial renders with the given candidates changed.
type trial func(changed []int) effect

// few candidates are cheaper to try one by one.
const few = 5

// withoutEffect returns the candidates whose change makes no difference.
//
// Most values do have an effect, so halving groups would cost more than trying each. Instead each candidate is
// changed in its own half of about log n renders. A piece of output that differs in exactly those renders
// depends on that candidate, which is thereby settled. The rest go round again, until no render differs.
func withoutEffect(open []int, try trial) []int {
	if len(open) > few {
		open = without(open, breaking(open, try))
	}
	for len(open) > few {
		codes, rounds := codesFor(len(open))
		signatures := map[string]uint{}
		var differing, failing uint
		for round := range rounds {
			result := try(pick(open, func(i int) bool { return codes[i]>>round&1 == 1 }))
			if result.differs {
				differing |= 1 << round
			}
			if result.failed {
				failing |= 1 << round
			}
			for _, atom := range result.atoms {
				signatures[atom] |= 1 << round
			}
		}
		if differing == 0 {
			return open
		}
		seen := map[uint]bool{}
		for _, signature := range signatures {
			seen[signature] = failing == 0
		}
		used := pick(open, func(i int) bool { return seen[codes[i]] })
		if len(used) == 0 {
			// All that is left shows only in a checksum, or only together with another.
			suspects := pick(open, func(i int) bool { return codes[i]&^differing == 0 })
			if len(suspects) == 0 {
				suspects = pick(open, func(i int) bool { return codes[i]&differing != 0 })
			}
			if used = without(suspects, singly(suspects, try)); len(used) == 0 {
				return singly(open, try)
			}
		}
		open = without(open, used)
	}
	return singly(open, try)
}

func singly(open []int, try trial) []int {
	return pick(open, func(i int) bool { return !try(open[i : i+1]).differs })
}

// breaking returns the candidates whose change makes the render fail, which would hide what the others do.
func breaking(open []int, try trial) []int {
	switch {
	case !try(open).failed:
		return nil
	case len(open) == 1:
		return open
	}
	return slices.Concat(breaking(open[:len(open)/2], try), breaking(open[len(open)/2:], try))
}

// codesFor returns n sets of rounds, all of one size. So no union of two is a third, and none holds another.
func codesFor(n int) (codes []uint, rounds int) {
	for rounds = 4; ; rounds++ {
		codes = codes[:0]
		for code := range uint(1) << rounds {
			if bits.OnesCount(code) == rounds/2 {
				codes = append(codes, code)
			}
		}
		if len(codes) >= n {
			return codes[:n], rounds
		}
	}
}

func pick(from []int, keep func(position int) bool) []int {
	var kept []int
	for i, candidate := range from {
		if keep(i) {
			kept = append(kept, candidate)
		}
	}
	return kept
}

func without(from, gone []int) []int {
	return pick(from, func(i int) bool { return !slices.Contains(gone, from[i]) })
}
