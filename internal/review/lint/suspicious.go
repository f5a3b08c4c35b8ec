package lint

import (
	"encoding/base64"
	"fmt"
	"math"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

var (
	exponent = lazy.Regexp(`\d(\.\d+)?e\+\d\d`)
	// misprint is what Go writes for a value that is missing, or that does not fit printf's verb.
	misprint = lazy.Regexp(`<no value>|%![a-z]\((<nil>\)|MISSING|(string|bool|u?int\d*|float64)=)|%!\(EXTRA |<nil>`)
	// comparison marks the line of a script or of another program's template that looks for a misprint.
	comparison = lazy.Regexp(`[=!]= | = |\b(grep|sed|awk|eq|ne|case|if)\b|^\s*(#|//)`)
)

// suspiciousValues reports the strings in which a template has printed something other than what was meant.
func suspiciousValues(s *experiment.Subject) []finding.Finding {
	numbers := largeNumbers(s)
	var findings []finding.Finding
	for _, object := range s.Objects {
		ref := object.Ref()
		if ref.Kind == "CustomResourceDefinition" {
			continue
		}
		eachString(object, func(at manifest.Path, text string) {
			if ref.Kind == "Secret" && at[0].Key == "data" {
				decoded, _ := base64.StdEncoding.DecodeString(text) // Validation reports other text.
				text = string(decoded)
			}
			message, hint := misprinted(text), ""
			if v, printed := numbers.in(text); printed != "" {
				message = "a whole number came out with an exponent"
				if v.MayShow() && redact.MayShow(object.Data, at) {
					message = fmt.Sprintf("the number %.0f came out as %s", v.Data, printed)
				}
				hint = "put the value of " + v.Key.String() + " in quotes, or print it with int64"
			}
			if message != "" {
				f := warning(finding.SuspiciousValue, object.Origin.Locate(at), message, hint)
				f.Object, f.Path = &ref, at
				findings = append(findings, f)
			}
		})
	}
	return findings
}

// misprinted describes the first misprint in a text, or is empty.
func misprinted(text string) string {
	if !strings.Contains(text, "<n") && !strings.Contains(text, "%!") {
		return ""
	}
	for line := range strings.Lines(text) {
		switch found := misprint().FindString(line); {
		case found == "", comparison().MatchString(line):
		case strings.Contains(found, "<n"):
			return "a template printed a value that is not set, as " + found
		default:
			return "printf got an argument that does not fit its format, and wrote " + found + "...)"
		}
	}
	return ""
}

// exponents are the whole numbers among the values that Go prints with an exponent, by that form. Helm reads each
// number in a values file as a float.
type exponents map[string]experiment.Value

// in returns the first of the numbers that a text holds, and its form.
func (e exponents) in(text string) (experiment.Value, string) {
	if len(e) > 0 && strings.Contains(text, "e+") {
		for _, printed := range exponent().FindAllString(text, -1) {
			if v, known := e[printed]; known {
				return v, printed
			}
		}
	}
	return experiment.Value{}, ""
}

func largeNumbers(s *experiment.Subject) exponents {
	numbers := exponents{}
	for _, reader := range s.Readers {
		for _, v := range reader.At(nil).Scalars() {
			number, _ := v.Data.(float64)
			if printed := fmt.Sprint(math.Abs(number)); number == math.Trunc(number) && strings.Contains(printed, "e+") {
				numbers[printed] = v
			}
		}
	}
	return numbers
}
