package appset

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"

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
	anyValue := validation.LabelSelectorValidationOptions{AllowInvalidLabelValueInSelector: true}
	for _, rule := range rules {
		if faults := validation.ValidateLabelSelectorRequirement(rule, anyValue, nil); len(faults) > 0 {
			return nil, fmt.Errorf("%s %s: %w", rule.Key, rule.Operator, faults[0])
		}
	}
	return rules, nil
}

func (s selector) matches(params parameters, of release.Release) bool {
	if len(s) == 0 {
		return true
	}
	flat := flatten(params, of.AtLeast(4))
	for _, rule := range s {
		value, holds := flat[rule.Key].(string)
		if len(rule.Values) > 0 {
			holds = holds && slices.Contains(rule.Values, value)
		}
		if wanted := rule.Operator == "In" || rule.Operator == "Exists"; holds != wanted {
			return false
		}
	}
	return true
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
