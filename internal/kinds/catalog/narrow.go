package catalog

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
)

// selection matches each use of self with the fields that follow it. It also matches inside strings, which only keeps
// more.
var selection = lazy.Regexp(`(\bhas\()?\bself\b([\w.]*)(\)?)`)

// use is a chain of fields that a rule selects.
type use struct {
	fields []string
	// presence is set where the rule only asks whether the last field is there.
	presence bool
}

// narrow returns s with only the fields that the rules can reach. Compiling a rule declares a CEL type for every
// field below it, and a rule on spec would pay for hundreds.
func narrow(s *structural.Structural, rules []apiextensionsv1.ValidationRule) *structural.Structural {
	var uses []use
	for _, rule := range rules {
		if usesOldSelf(rule) || strings.Contains(rule.MessageExpression, "oldSelf") {
			return s
		}
		if strings.Contains(rule.FieldPath, "[") {
			return s
		}
		if rule.FieldPath != "" {
			uses = append(uses, use{fields: strings.Split(rule.FieldPath, ".")[1:]})
		}
		for _, match := range selection().FindAllStringSubmatch(rule.Rule+"\n"+rule.MessageExpression, -1) {
			uses = append(uses, use{fields: strings.Split(match[2], ".")[1:], presence: match[1] != "" && match[3] != ""})
		}
	}
	return reached(s, uses)
}

func reached(s *structural.Structural, uses []use) *structural.Structural {
	below := map[string][]use{}
	for _, u := range uses {
		if len(u.fields) == 0 && u.presence {
			continue
		}
		// A value that is used whole, or in a way not understood here, stays whole.
		if len(u.fields) == 0 {
			return s
		}
		if _, known := s.Properties[u.fields[0]]; !known {
			return s
		}
		below[u.fields[0]] = append(below[u.fields[0]], use{u.fields[1:], u.presence})
	}
	if len(s.Properties) == 0 {
		return s
	}
	out := *s
	out.Properties = make(map[string]structural.Structural, len(below))
	for name, uses := range below {
		property := s.Properties[name]
		out.Properties[name] = *reached(&property, uses)
	}
	return &out
}
