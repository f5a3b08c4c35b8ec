package appset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

var errTooMany = fmt.Errorf("more than %d Applications would come of this", MaxApplications)

// parameters fill in the template once. Their Go types are those of Argo CD's generators, because a template can
// tell them apart: every number is a float64, and labels are a map of strings.
type parameters = map[string]any

// generator is one generator as it is written in the set.
type generator struct {
	kind string
	body any
	// at is the path of the entry that holds the generator and its selector.
	at       manifest.Path
	selector any
	// depth counts the matrix and merge generators around this one.
	depth int
}

// generatorsIn returns the generators of one entry of a list of generators. Nearly always there is one.
func generatorsIn(entry map[string]any, at manifest.Path) (found []generator, err error) {
	for _, kind := range slices.Sorted(maps.Keys(entry)) {
		if kind != "selector" && entry[kind] != nil {
			found = append(found, generator{kind: kind, body: entry[kind], at: at, selector: entry["selector"]})
		}
	}
	if found == nil {
		err = errors.New("this entry names no generator; expected list, git, clusters, matrix or merge")
	}
	return found, faultAt(at, err)
}

func (g generator) path() manifest.Path { return g.at.Key(g.kind) }

// run returns the parameters that a generator yields and its selector keeps. In a matrix, outer holds those of the
// first generator, which the second may use.
func (e *expansion) run(g generator, outer parameters) ([]parameters, error) {
	selector, err := readSelector(g.selector)
	if err != nil {
		return nil, faultAt(g.at.Key("selector"), err)
	}
	if len(outer) > 0 {
		if g.body, err = e.filler.value(g.body, g.path(), outer); err != nil {
			return nil, err
		}
	}
	sets, err := e.generate(g)
	if err != nil {
		return nil, faultAt(g.path(), err)
	}
	isDropped := func(params parameters) bool { return !selector.matches(params, e.Config.Release) }
	return slices.DeleteFunc(sets, isDropped), nil
}

func (e *expansion) generate(g generator) ([]parameters, error) {
	switch g.kind {
	case "list":
		return e.list(g)
	case "git":
		return e.git(g)
	case "clusters":
		return e.clusters(g)
	case "matrix":
		return e.matrix(g)
	case "merge":
		return e.merge(g)
	case "scmProvider", "pullRequest", "clusterDecisionResource", "plugin":
		return nil, finding.Skip("this generator needs a live service")
	}
	return nil, finding.Skip("cmp does not know this generator")
}

// addValues fills in a generator's values, which cannot see each other, and adds them to each set of its parameters.
func (e *expansion) addValues(g generator, values map[string]string, sets []parameters) (err error) {
	for _, params := range sets {
		filled := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if filled[key], err = e.filler.text(values[key], params); err != nil {
				return faultAt(g.path().Key("values").Key(key), err)
			}
		}
		e.addMap(params, "values", filled)
	}
	return nil
}

// addMap gives a Go template the map itself, and the older language a dotted name for each entry.
func (e *expansion) addMap(params parameters, name string, entries map[string]string) {
	if e.spec.GoTemplate && len(entries) > 0 {
		params[name] = entries
		return
	}
	for key, value := range entries {
		params[name+"."+key] = value
	}
}

// flatten gives every leaf a dotted name, and prints its value. A map of strings, such as a cluster's labels or a
// generator's values, is a leaf unless opensAll is set.
func flatten(params parameters, opensAll bool) parameters {
	flat := parameters{}
	var add func(name string, value any)
	add = func(name string, value any) {
		if texts, isMap := value.(map[string]string); isMap && opensAll {
			for key, text := range texts {
				flat[name+"."+key] = text
			}
			return
		}
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				add(name+"."+key, inner)
			}
		case []any:
			for i, inner := range value {
				add(name+"."+strconv.Itoa(i), inner)
			}
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	for name, value := range params {
		add(name, value)
	}
	return flat
}
