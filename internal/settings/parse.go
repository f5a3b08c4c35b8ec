package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// Parameter is an entry of plugin.parameters. Its fields are in the order in which Argo CD writes them.
type Parameter struct {
	Array  []string          `json:"array,omitzero"`
	Map    map[string]string `json:"map,omitzero"`
	Name   string            `json:"name"`
	String *string           `json:"string,omitempty"`
}

// shape is the key under which a parameter holds its value.
type shape string

const (
	asString shape = "string"
	asArray  shape = "array"
	asMap    shape = "map"
)

type setting struct {
	name, help string
	shape      shape
	// kind names the type for people.
	kind     string
	choices  []string
	standard string
	// apply gets a parameter of the right shape.
	apply func(*render.Settings, Parameter) error
}

const boolKind = "bool"

func text(name, kind, help string, field func(*render.Settings) *string) setting {
	apply := func(a *render.Settings, p Parameter) error {
		*field(a) = *p.String
		return nil
	}
	return setting{name: name, help: help, shape: asString, kind: kind, apply: apply}
}

func choice(name, help string, choices []string, standard string, set func(*render.Settings, string)) setting {
	return setting{name: name, help: help, shape: asString, kind: "string", choices: choices, standard: standard,
		apply: func(a *render.Settings, p Parameter) error {
			set(a, *p.String)
			return oneOf(*p.String, choices)
		}}
}

func oneOf(value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	last := len(choices) - 1
	return fmt.Errorf("%q is not one of %s and %s", value, strings.Join(choices[:last], ", "), choices[last])
}

func toggle(name, help string, field func(*render.Settings) *bool) setting {
	apply := func(a *render.Settings, p Parameter) (err error) {
		*field(a), err = parseBool(*p.String)
		return err
	}
	return setting{name: name, help: help, shape: asString, kind: boolKind, standard: "false", apply: apply}
}

func parseBool(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return value, nil
}

func list(name, help string, check func(entry string) error, field func(*render.Settings) *[]string) setting {
	apply := func(a *render.Settings, p Parameter) error {
		for _, entry := range p.Array {
			if err := check(entry); err != nil {
				return err
			}
		}
		*field(a) = append(*field(a), p.Array...)
		return nil
	}
	return setting{name: name, help: help, shape: asArray, kind: "list", apply: apply}
}

func checkPath(path string) error {
	switch path = strings.TrimPrefix(path, sops.Scheme); {
	case strings.HasPrefix(path, "$"):
		return fmt.Errorf("%s has a path in %s, but plugins cannot see other sources; "+
			"keep the file in this source's repository", path, strings.Split(path, "/")[0])
	case path == "":
		return errors.New("a path is empty")
	}
	return nil
}

func checkRule(rule string) error {
	_, err := finding.ParseRule(rule)
	return err
}

func pairs(name, help string, field func(*render.Settings) *map[string]string) setting {
	return setting{name: name, help: help, shape: asMap, kind: "map", apply: func(a *render.Settings, p Parameter) error {
		if *field(a) == nil {
			*field(a) = map[string]string{}
		}
		maps.Copy(*field(a), p.Map)
		return nil
	}}
}

// Apply lays a plugin's parameters over a source's settings, and then the flags. A flag replaces the parameter of
// its name, except that maps merge and ignore adds up.
func Apply(app *render.Settings, parameters, flags []Parameter) error {
	if slices.ContainsFunc(flags, func(flag Parameter) bool { return flag.Name == helmValuesFiles }) {
		app.HelmValuesFiles = nil
	}
	parameters = slices.DeleteFunc(slices.Clone(parameters), func(p Parameter) bool {
		replaces := func(flag Parameter) bool { return flag.Name == p.Name && flag.Map == nil }
		return p.Name != ignoreName && slices.ContainsFunc(flags, replaces)
	})
	for _, parameter := range slices.Concat(parameters, flags) {
		i := slices.Index(names(), parameter.Name)
		if i < 0 {
			hint := cmp.Or(suggest.Hint(parameter.Name, names()), "the parameters are "+strings.Join(names(), ", "))
			return fmt.Errorf("unknown parameter %q; %s", parameter.Name, hint)
		}
		if err := table[i].take(app, parameter); err != nil {
			return fmt.Errorf("%s: %w", parameter.Name, err)
		}
	}
	return nil
}

func (s setting) take(app *render.Settings, p Parameter) error {
	// Argo CD's UI sends a field that was cleared as empty.
	given := map[shape]bool{asString: p.String != nil && *p.String != "", asArray: len(p.Array) > 0, asMap: len(p.Map) > 0}
	for _, other := range []shape{asString, asArray, asMap} {
		if given[other] && other != s.shape {
			return fmt.Errorf("give its value under `%s:`, not `%s:`", s.shape, other)
		}
	}
	if !given[s.shape] {
		return nil
	}
	return s.apply(app, p)
}

// IsName tells whether a setting has this name.
func IsName(name string) bool { return slices.Contains(names(), name) }

func names() (all []string) {
	for _, s := range table {
		all = append(all, s.name)
	}
	return all
}
