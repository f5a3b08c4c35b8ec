package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
)

// ignoreName is the setting that silences warnings.
const ignoreName = "ignore"

func ignoreSetting(help string) setting {
	apply := func(app *App, parameter argocd.Parameter) error {
		for _, written := range parameter.Array {
			if _, err := parseRule(written); err != nil {
				return err
			}
		}
		app.Ignore = append(app.Ignore, parameter.Array...)
		return nil
	}
	return setting{name: ignoreName, help: help, shape: asArray, kind: "list", apply: apply}
}

type rule struct {
	code string
	// where matches a file or an app. Its * also matches a slash.
	where glob.Glob
}

func parseRule(written string) (rule, error) {
	code, pattern, isNarrowed := strings.Cut(written, ":")
	if !isNarrowed {
		pattern = "*"
	}
	where, err := glob.Compile(pattern)
	if err != nil || pattern == "" || code == "" || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz-") != "" {
		return rule{}, fmt.Errorf("%q is neither CODE nor CODE:GLOB, such as unused-value:clusters/lab/*", written)
	}
	return rule{code, where}, nil
}

// Ignoring returns a test of whether the rules of App.Ignore cover a code in a file or an app of one of these names.
func Ignoring(written []string) func(code string, names []string) bool {
	rules := make([]rule, len(written))
	for i := range written {
		rules[i], _ = parseRule(written[i]) // Parse has refused a bad one
	}
	return func(code string, names []string) bool {
		return slices.ContainsFunc(rules, func(r rule) bool {
			return r.code == code && slices.ContainsFunc(names, r.where.Match)
		})
	}
}
