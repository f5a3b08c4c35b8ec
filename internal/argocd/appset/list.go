package appset

import (
	"errors"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

var errNoString = errors.New("expected a string; put it in quotes, or set goTemplate: true")

func (e *expansion) list(g generator) ([]parameters, error) {
	var list struct {
		Elements     []parameters `json:"elements"`
		ElementsYAML string       `json:"elementsYaml"`
	}
	if err := argocd.Recode(g.body, &list); err != nil {
		return nil, err
	}
	if !e.spec.GoTemplate {
		for i, element := range list.Elements {
			var err error
			if list.Elements[i], err = stringsOnly(element, g.path().Key("elements").Index(i)); err != nil {
				return nil, err
			}
		}
	}
	var more []parameters
	if yaml.Unmarshal([]byte(list.ElementsYAML), &more) != nil {
		return nil, faultAt(g.path().Key("elementsYaml"), errors.New("expected a YAML list of maps"))
	}
	return append(list.Elements, more...), nil
}

// stringsOnly reads an element for the older template language, which takes strings and one map, named values.
func stringsOnly(element parameters, at manifest.Path) (parameters, error) {
	params := parameters{}
	for _, key := range slices.Sorted(maps.Keys(element)) {
		if key != "values" {
			if _, isString := element[key].(string); !isString {
				return nil, faultAt(at.Key(key), errNoString)
			}
			params[key] = element[key]
			continue
		}
		values, isMap := element[key].(map[string]any)
		if !isMap {
			return nil, faultAt(at.Key(key), errors.New("expected a map"))
		}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if _, isString := values[name].(string); !isString {
				return nil, faultAt(at.Key(key).Key(name), errNoString)
			}
			params["values."+name] = values[name]
		}
	}
	return params, nil
}
