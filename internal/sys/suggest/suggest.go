// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("-", "", "_", "")

// Nearest returns the candidate closest to name, or "" if none is close. Case, hyphens and underscores
// cost nothing. Of two equally close candidates it returns the one that sorts first.
func Nearest(name string, candidates []string) string {
	folded := fold(name)
	best, bestDistance := "", min(3, (len(folded)+2)/3)
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(folded, fold(candidate))
		if candidate == name || distance > bestDistance || distance >= len(folded) {
			continue
		}
		if best == "" || distance < bestDistance || candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Hint asks whether the nearest candidate was meant. It is empty if none is close.
func Hint(name string, candidates []string) string {
	if near := Nearest(name, candidates); near != "" {
		return "did you mean " + near + "?"
	}
	return ""
}

// Clause is Hint for the end of a message.
func Clause(name string, candidates []string) string {
	return strings.TrimSuffix("; "+Hint(name, candidates), "; ")
}

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }
