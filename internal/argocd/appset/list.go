package appset

import (
	"errors"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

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
func stringsOnly(element parameters, at manifest.Path) (_ parameters, err error) {
	manifest.Walk(element, func(field manifest.Path, value any) {
		_, isMap := value.(map[string]any)
		_, isString := value.(string)
		switch isValues := slices.Equal(field, manifest.Keys("values")); {
		case err != nil || len(field) == 0:
		case isValues && !isMap:
			err = faultAt(slices.Concat(at, field), errors.New("expected a map"))
		case !isValues && !isString:
			err = faultAt(slices.Concat(at, field), errors.New("expected a string; put it in quotes, or set goTemplate: true"))
		}
	})
	return flatten(element, false), err
}
