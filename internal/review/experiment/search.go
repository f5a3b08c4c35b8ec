package experiment

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// effect is what became of the output when some values were changed.
type effect struct {
	failed, differs bool
	// atoms are the pieces of output that came or went.
	atoms []string
}

// trials renders once for each group of candidates, with that group changed.
type trials func(groups ...[]int) []effect

// few candidates are cheaper to try one by one.
const few = 16

// withoutEffect returns the candidates whose change makes no difference.
//
// Most values do have an effect, so halving groups would cost more than trying each. Instead each candidate is
// changed in its own half of about 2 log n renders. A piece of output that differs in exactly those renders
// depends on that candidate, which is thereby settled. The rest go round again, until no render differs.
func withoutEffect(open []int, try trials) []int {
	for len(open) > 0 {
		if !try(open)[0].differs {
			return open
		} else if len(open) <= few {
			break
		}
		codes, rounds := codesFor(len(open))
		groups := make([][]int, rounds)
		for round := range groups {
			groups[round] = pick(open, func(i int) bool { return codes[i]>>round&1 == 1 })
		}
		var differing uint
		failed := false
		signatures := map[string]uint{}
		for round, result := range try(groups...) {
			if result.differs {
				differing |= 1 << round
			}
			failed = failed || result.failed
			for _, atom := range result.atoms {
				signatures[atom] |= 1 << round
			}
		}
		if differing == 0 {
			return open
		}
		var used []int
		if !failed {
			seen := map[uint]bool{}
			for _, signature := range signatures {
				seen[signature] = true
			}
			used = pick(open, func(i int) bool { return seen[codes[i]] })
		} else {
			used = breaking(open, try)
		}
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

func singly(open []int, try trials) []int {
	results := try(slices.Collect(slices.Chunk(open, 1))...)
	return pick(open, func(i int) bool { return !results[i].differs })
}

// breaking returns the candidates whose change makes the render fail, which would hide what the others do.
func breaking(open []int, try trials) []int {
	return halving(open, func(groups [][]int) []bool {
		return transform(try(groups...), func(result effect) bool { return result.failed })
	})
}

// halving returns the items that pass a test on their own. It tests them in groups, and halves the groups that pass.
func halving[T any](items []T, test func(groups [][]T) []bool) []T {
	var found []T
	for groups := [][]T{items}; len(groups) > 0 && len(items) > 0; {
		var halves [][]T
		for i, passes := range test(groups) {
			switch group := groups[i]; {
			case !passes:
			case len(group) == 1:
				found = append(found, group[0])
			default:
				halves = append(halves, group[:len(group)/2], group[len(group)/2:])
			}
		}
		groups = halves
	}
	return found
}

// codesFor returns n sets of rounds, all of one size. So no union of two is a third, and none holds another.
//
// A piece of output that depends on several candidates differs in some other set of rounds. The codes are drawn from
// so many that this is almost surely not the code of a further candidate, which would then pass for used.
func codesFor(n int) (codes []uint, rounds int) {
	rounds = 2*bits.Len(uint(n)) + 16
	random, taken := rand.New(rand.NewPCG(uint64(n), 0)), map[uint]bool{}
	for len(codes) < n {
		var code uint
		for _, round := range random.Perm(rounds)[:rounds/2] {
			code |= 1 << round
		}
		if !taken[code] {
			taken[code], codes = true, append(codes, code)
		}
	}
	return codes, rounds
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
	isGone := map[int]bool{}
	for _, candidate := range gone {
		isGone[candidate] = true
	}
	return pick(from, func(i int) bool { return !isGone[from[i]] })
}
