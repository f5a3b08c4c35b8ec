package validate

import (
	"context"
	"slices"
	"strconv"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// ruleFaults runs the CEL rules of the fields that the object has.
//
// A rule may rely on the schema, so the server runs none once that is broken. Here only the rules that enclose a
// fault are left out: the verdict is the same, and the author learns more in one run.
func ruleFaults(crd *catalog.CRD, data map[string]any, earlier []finding.Finding) []finding.Finding {
	if !crd.HasRules {
		return nil
	}
	walk := ruleWalk{crd: crd, budget: celconfig.RuntimeCELCostBudget, spoiled: map[string]bool{}}
	for _, f := range earlier {
		for length := range len(f.Path) + 1 {
			walk.spoiled[f.Path[:length].String()] = true
		}
	}
	walk.visit(*crd.Structural, "", data, nil)
	return walk.faults
}

type ruleWalk struct {
	crd     *catalog.CRD
	budget  int64
	spoiled map[string]bool
	faults  []finding.Finding
}

// visit takes the value at a path, its schema, and the place of that in the CRD.
func (w *ruleWalk) visit(s structural.Structural, place string, value any, path manifest.Path) {
	if value == nil || w.budget < 0 {
		return
	}
	if len(s.XValidations) > 0 && !w.spoiled[path.String()] {
		var errs field.ErrorList
		errs, w.budget = w.crd.RulesOf(place, s).Validate(context.Background(), nil, nil, value, nil, w.budget)
		for _, err := range errs {
			at := slices.Concat(path, resolve(value, err.Field))
			w.faults = append(w.faults, finding.Finding{Code: finding.RuleFailed, Path: at, Message: ruleMessage(err)})
		}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if s.Items != nil {
				w.visit(*s.Items, place+"/*", item, path.Index(i))
			}
		}
	case map[string]any:
		// In order, so that a spent budget is always reported at the same field.
		for _, key := range sortedKeys(value) {
			if property, isNamed := s.Properties[key]; isNamed {
				w.visit(property, place+"/"+strconv.Quote(key), value[key], path.Key(key))
			} else if values := s.AdditionalProperties; values != nil && values.Structural != nil {
				w.visit(*values.Structural, place+"/*", value[key], path.Key(key))
			}
		}
	}
}

// ruleMessage leaves out why a rule could not be evaluated, since CEL's functions quote their arguments.
func ruleMessage(err *field.Error) string {
	const marker = " evaluating rule: "
	if at := strings.LastIndex(err.Detail, marker); at >= 0 {
		return "has a value on which this rule cannot be evaluated: " + err.Detail[at+len(marker):]
	}
	return detail(err)
}
