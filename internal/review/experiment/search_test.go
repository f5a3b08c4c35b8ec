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

func search(roles []role) (found, want []int, renders int) {
	all := make([]int, len(roles))
	for i, r := range roles {
		if all[i] = i; r == unused {
			want = append(want, i)
		}
	}
	try := func(changed []int) (result effect) {
		renders++
		var sum []int
		for _, i := range changed {
			switch roles[i] {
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
	found = withoutEffect(all, func(groups ...[]int) (results []effect) {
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
