package catalog

import (
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
)

// RulesOf returns the validator for the CEL rules that one field has itself and that apply on create, or nil. s is
// the field's schema, and place tells it from all others: "" is the root. The API server compiles all of a CRD's
// rules at once. Here each field's are compiled when an object first has that field.
func (c *CRD) RulesOf(place string, s structural.Structural) *cel.Validator {
	compile, _ := c.rules.LoadOrStore(place, sync.OnceValue(func() *cel.Validator {
		own, isRoot := slices.DeleteFunc(slices.Clone(s.XValidations), needsOldObject), place == "" || s.XEmbeddedResource
		alone := keepRules(narrow(&s, own), func(apiextensionsv1.ValidationRule) bool { return false })
		alone.XValidations = own
		// The server, too, passes over a field that has no CEL type.
		if alone.Type == "" && model.SchemaDeclType(alone, isRoot) == nil {
			return nil
		}
		return cel.NewValidator(alone, isRoot, celconfig.PerCallLimit)
	}))
	return compile.(func() *cel.Validator)()
}

// Transitions compiles the rules that compare an object with its old self. It returns nil if there is none.
func (c *CRD) Transitions() *cel.Validator {
	return cel.NewValidator(keepRules(c.Structural, usesOldSelf), true, celconfig.PerCallLimit)
}

// keepRules copies a schema with only some of its rules.
func keepRules(s *structural.Structural, keep func(apiextensionsv1.ValidationRule) bool) *structural.Structural {
	dropped := func(rule apiextensionsv1.ValidationRule) bool { return !keep(rule) }
	visitor := structural.Visitor{Structural: func(field *structural.Structural) bool {
		field.XValidations = slices.DeleteFunc(field.XValidations, dropped)
		return true
	}}
	s = s.DeepCopy()
	visitor.Visit(s)
	return s
}

func needsOldObject(rule apiextensionsv1.ValidationRule) bool {
	return usesOldSelf(rule) && (rule.OptionalOldSelf == nil || !*rule.OptionalOldSelf)
}

// celToken matches a string, a comment or a dotted name.
var celToken = lazy.Regexp(`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|//.*|[\w.]+`)

func usesOldSelf(rule apiextensionsv1.ValidationRule) bool {
	return strings.Contains(rule.Rule, cel.OldScopedVarName) &&
		slices.ContainsFunc(celToken().FindAllString(rule.Rule, -1), func(token string) bool {
			variable, _, _ := strings.Cut(token, ".")
			return variable == cel.OldScopedVarName
		})
}
