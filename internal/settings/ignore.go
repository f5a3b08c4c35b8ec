package settings

import (
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// ignoreName is the setting that silences warnings.
const ignoreName = "ignore"

func ignoreSetting(help string) setting {
	apply := func(app *render.Settings, parameter Parameter) error {
		for _, written := range parameter.Array {
			if _, err := finding.ParseRule(written); err != nil {
				return err
			}
		}
		app.Ignore = append(app.Ignore, parameter.Array...)
		return nil
	}
	return setting{name: ignoreName, help: help, shape: asArray, kind: "list", apply: apply}
}
