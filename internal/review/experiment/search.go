package experiment

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
)

// effect is what became of the output when some values were changed.
type effect struct {
	failed, differs bool
	// atoms are the pieces of output that came or went.
	atoms []string
}

// trials renders once for each group of candidates, with that group changed.
type trials func(groups ...[]string) []effect

// few candidates are cheaper to try one by one.
const few = 16

// withoutEffect returns the candidates whose change makes no difference.
func withoutEffect(open []string, try trials) (idle []string) {
	for len(open) > few {
		if !try(open)[0].differs {
			return open
		}
		isUsed := provenUsed(open, try)
		rest := lists.Filter(open, func(name string) bool { return !isUsed[name] })
		if len(rest) == len(open) {
			// All that is left shows only in a checksum, or only together with another.
			break
		}
		open = rest
	}
	for group := range slices.Chunk(open, few) {
		if !try(group)[0].differs {
			idle = append(idle, group...)
			continue
		}
		for i, result := range try(slices.Collect(slices.Chunk(group, 1))...) {
			if !result.differs {
				idle = append(idle, group[i])
			}
		}
	}
	return idle
}

// provenUsed marks candidates that have an effect, though it may miss some.
//
// Most values do have an effect, so halving groups would cost more than trying each. Instead each candidate is
// changed in its own half of about 2 log n renders. A piece of output that differs in exactly those renders
// depends on that candidate.
func provenUsed(open []string, try trials) map[string]bool {
	codes, rounds := codesFor(open)
	groups := make([][]string, rounds)
	for round := range groups {
		groups[round] = lists.Filter(open, func(name string) bool { return codes[name]>>round&1 == 1 })
	}
	signatures := map[string]uint{}
	for round, result := range try(groups...) {
		if result.failed {
			return breaking(open, try)
		}
		for _, atom := range result.atoms {
			signatures[atom] |= 1 << round
		}
	}
	seen, isUsed := map[uint]bool{}, map[string]bool{}
	for _, signature := range signatures {
		seen[signature] = true
	}
	for name, code := range codes {
		isUsed[name] = seen[code]
	}
	return isUsed
}

// breaking marks the candidates whose change makes the render fail, which would hide what the others do.
func breaking(open []string, try trials) map[string]bool {
	breaks := map[string]bool{}
	lists.Bisect(open, func(group []string) bool {
		failed := try(group)[0].failed
		if len(group) == 1 {
			breaks[group[0]] = failed
		}
		return failed
	})
	return breaks
}

// codesFor gives each name a set of rounds, all of one size. So no union of two is a third, and none holds another.
//
// A piece of output that depends on several candidates differs in some other set of rounds. The codes are drawn from
// so many that this is almost surely not the code of a further candidate, which would then pass for used.
func codesFor(names []string) (codes map[string]uint, rounds int) {
	codes, rounds = map[string]uint{}, 2*bits.Len(uint(len(names)))+16
	random, taken := rand.New(rand.NewPCG(uint64(len(names)), 0)), map[uint]bool{}
	for len(codes) < len(names) {
		var code uint
		for _, round := range random.Perm(rounds)[:rounds/2] {
			code |= 1 << round
		}
		if !taken[code] {
			taken[code], codes[names[len(codes)]] = true, code
		}
	}
	return codes, rounds
}
