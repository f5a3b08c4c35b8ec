package experiment

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// role is how a made-up chart uses a value.
type role int

const (
	printed role = iota
	unused
	hashed
	parsed
)

func search(roles []role) (found, want []string, renders int) {
	all, roleOf := make([]string, len(roles)), map[string]role{}
	for i, r := range roles {
		all[i] = fmt.Sprint(i)
		if roleOf[all[i]] = r; r == unused {
			want = append(want, all[i])
		}
	}
	try := func(changed []string) (result effect) {
		renders++
		var sum []string
		for _, i := range changed {
			switch roleOf[i] {
			case printed:
				result.atoms = append(result.atoms, fmt.Sprint("value ", i))
			case hashed:
				sum = append(sum, i)
			case parsed:
				return effect{failed: true, differs: true}
			case unused:
			}
		}
		if sum != nil {
			result.atoms = append(result.atoms, "old checksum", fmt.Sprint("checksum ", sum))
		}
		result.differs = result.atoms != nil
		return result
	}
	found = withoutEffect(all, func(groups ...[]string) (results []effect) {
		for _, group := range groups {
			results = append(results, try(group))
		}
		return results
	})
	return found, want, renders
}

func TestSearchFindsExactlyTheUnused(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		roles := make([]role, random.IntN(80))
		for i := range roles {
			roles[i] = role(random.IntN(1 + int(seed%4)))
		}
		if found, want, _ := search(roles); !slices.Equal(found, want) {
			t.Fatalf("seed %d: found %v, want %v", seed, found, want)
		}
	}
}

func TestValuesInOneChecksumStayWithinTheLimit(t *testing.T) {
	roles := slices.Concat(slices.Repeat([]role{hashed}, 200), slices.Repeat([]role{printed, printed, unused}, 15))
	if found, want, renders := search(roles); !slices.Equal(found, want) || renders > maxTrials {
		t.Errorf("found %d of %d in %d renders", len(found), len(want), renders)
	}
}

func TestTwoHundredValuesCostFewRenders(t *testing.T) {
	for _, count := range []int{0, 1, 10, 100, 200} {
		roles := make([]role, 200)
		for _, i := range rand.New(rand.NewPCG(2, 1)).Perm(len(roles))[:count] {
			roles[i] = unused
		}
		if found, want, renders := search(roles); !slices.Equal(found, want) || renders > 35 {
			t.Errorf("%d unused: found %d in %d renders", count, len(found), renders)
		}
	}
}
