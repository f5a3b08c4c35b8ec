package appset

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/release"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// selector keeps some of a generator's parameters. It is a label selector whose values may be any text, such as
// a URL, which is why Kubernetes' own cannot serve.
type selector []metav1.LabelSelectorRequirement

func readSelector(written any) (selector, error) {
	var fields metav1.LabelSelector
	if err := argocd.Recode(written, &fields); err != nil {
		return nil, err
	}
	rules := selector(fields.MatchExpressions)
	for key, value := range fields.MatchLabels {
		rules = append(rules, metav1.LabelSelectorRequirement{Key: key, Operator: "In", Values: []string{value}})
	}
	for _, rule := range rules {
		takesValues := rule.Operator == "In" || rule.Operator == "NotIn"
		switch {
		case len(validation.IsQualifiedName(rule.Key)) > 0:
			return nil, fmt.Errorf("%q cannot be selected by, because it is not a valid label key", rule.Key)
		case !takesValues && rule.Operator != "Exists" && rule.Operator != "DoesNotExist":
			return nil, fmt.Errorf("unknown operator %q; expected In, NotIn, Exists or DoesNotExist", rule.Operator)
		case takesValues && len(rule.Values) == 0:
			return nil, fmt.Errorf("the operator %s needs values", rule.Operator)
		case !takesValues && len(rule.Values) > 0:
			return nil, fmt.Errorf("the operator %s takes no values", rule.Operator)
		}
	}
	return rules, nil
}

func (s selector) matches(params parameters, of release.Release) bool {
	if len(s) == 0 {
		return true
	}
	if of.AtLeast(4) {
		params = withOpenMaps(params)
	}
	flat := flatten(params)
	for _, rule := range s {
		value, holds := flat[rule.Key]
		if len(rule.Values) > 0 {
			holds = holds && slices.Contains(rule.Values, value)
		}
		if wanted := rule.Operator == "In" || rule.Operator == "Exists"; holds != wanted {
			return false
		}
	}
	return true
}

// withOpenMaps lets a selector look into the maps of strings, such as a cluster's labels and a generator's values.
func withOpenMaps(params parameters) parameters {
	open := maps.Clone(params)
	for name, value := range params {
		switch value := value.(type) {
		case parameters:
			open[name] = withOpenMaps(value)
		case map[string]string:
			entries := parameters{}
			for key, text := range value {
				entries[key] = text
			}
			open[name] = entries
		}
	}
	return open
}

// DependsOnRelease tells whether a set has a selector that only some releases let see what it selects by.
func DependsOnRelease(set manifest.Object) (depends bool) {
	manifest.Walk(tree.Get(set.Data, "spec", "generators"), func(at manifest.Path, value any) {
		if len(at) > 0 && at[len(at)-1].IsIndex {
			rules, _ := readSelector(tree.Get(value, "selector")) // Expand reports a broken one.
			for _, rule := range rules {
				depends = depends || strings.HasPrefix(rule.Key, "metadata.") || strings.HasPrefix(rule.Key, "values.")
			}
		}
	})
	return depends && tree.Get(set.Data, "spec", "goTemplate") == true
}
