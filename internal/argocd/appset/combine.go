package appset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dario.cat/mergo"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
)

// maxNesting is how many matrix and merge generators Argo CD allows around a generator.
const maxNesting = 2

// readCombination returns the generators of a matrix or a merge, and the keys of a merge.
func readCombination(g generator) (children []generator, mergeKeys []string, err error) {
	if g.depth == maxNesting {
		return nil, nil, errors.New("matrix and merge generators can be nested only once")
	}
	var spec struct {
		Generators []map[string]any `json:"generators"`
		MergeKeys  []string         `json:"mergeKeys"`
	}
	if err := argocd.Recode(g.body, &spec); err != nil {
		return nil, nil, err
	}
	for i, entry := range spec.Generators {
		found, err := generatorsIn(entry, g.path().Key("generators").Index(i))
		if err != nil {
			return nil, nil, err
		}
		if len(found) > 1 {
			return nil, nil, faultAt(found[0].at, errors.New("this entry names several generators; give each its own"))
		}
		found[0].depth = g.depth + 1
		children = append(children, found[0])
	}
	return children, spec.MergeKeys, nil
}

func (e *expansion) matrix(g generator) ([]parameters, error) {
	children, _, err := readCombination(g)
	if err != nil {
		return nil, err
	}
	if len(children) != 2 {
		return nil, fmt.Errorf("a matrix takes two generators, and this one has %d", len(children))
	}
	rows, err := e.run(children[0], nil)
	if err != nil {
		return nil, err
	}
	var sets []parameters
	for _, row := range rows {
		columns, err := e.run(children[1], row)
		if err != nil {
			return nil, err
		}
		if len(sets)+len(columns) > MaxApplications {
			return nil, errTooMany
		}
		for _, column := range columns {
			params, err := e.pair(row, column)
			if err != nil {
				return nil, err
			}
			sets = append(sets, params)
		}
	}
	return sets, nil
}

// pair joins a matrix's two sets. With Go templates the first wins; without, the two must agree.
func (e *expansion) pair(first, second parameters) (parameters, error) {
	joined := parameters{}
	if e.spec.GoTemplate {
		return joined, cmp.Or(mergeOver(joined, second), mergeOver(joined, first))
	}
	for name, value := range first {
		joined[name] = fmt.Sprint(value)
	}
	for _, name := range slices.Sorted(maps.Keys(second)) {
		text := fmt.Sprint(second[name])
		if earlier, found := joined[name]; found && earlier != text {
			return nil, fmt.Errorf(
				"both generators set %s, to different values; rename one, or set pathParamPrefix", name)
		}
		joined[name] = text
	}
	return joined, nil
}

func (e *expansion) merge(g generator) ([]parameters, error) {
	children, mergeKeys, err := readCombination(g)
	switch {
	case err != nil:
		return nil, err
	case len(children) < 2:
		return nil, fmt.Errorf("a merge takes two or more generators, and this one has %d", len(children))
	case len(mergeKeys) == 0:
		return nil, errors.New("mergeKeys is missing")
	}
	base, keys, err := e.keyed(children[0], mergeKeys)
	if err != nil {
		return nil, err
	}
	for _, child := range children[1:] {
		overrides, byKey, err := e.keyed(child, mergeKeys)
		if err != nil {
			return nil, err
		}
		for key, from := range byKey {
			to, found := keys[key]
			if found && !e.spec.GoTemplate {
				maps.Copy(base[to], overrides[from])
			} else if found {
				err = cmp.Or(err, mergeOver(base[to], overrides[from]))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return base, nil
}

// mergeOver merges with the library that Argo CD uses, which panics where a map of strings would have to take more.
func mergeOver(base, later parameters) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("a map from a list or a file meets a generator's values or a cluster's labels, " +
				"which would crash Argo CD; give that map another name")
		}
	}()
	return mergo.Merge(&base, later, mergo.WithOverride)
}

// keyed runs a generator, and also returns the index of each set by the values of its merge keys.
func (e *expansion) keyed(g generator, mergeKeys []string) ([]parameters, map[string]int, error) {
	sets, err := e.run(g, nil)
	if err != nil {
		return nil, nil, err
	}
	indexes := map[string]int{}
	for i := range sets {
		if sets[i] == nil {
			sets[i] = parameters{}
		}
		var values []any
		for _, name := range mergeKeys {
			values = append(values, sets[i][name])
		}
		key, _ := json.Marshal(values) // Parameters hold only what JSON can.
		if earlier, found := indexes[string(key)]; found {
			return nil, nil, faultAt(g.path(), fmt.Errorf(
				"its results %d and %d have the same %s, so they cannot be merged",
				earlier+1, i+1, strings.Join(mergeKeys, " and ")))
		}
		indexes[string(key)] = i
	}
	return sets, indexes, nil
}
