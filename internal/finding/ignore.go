package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
)

// Rule is one entry of the setting ignore.
type Rule struct {
	code Code
	// where matches a file or an app. Its * also matches a slash.
	where glob.Glob
}

// ParseRule reads CODE or CODE:GLOB.
func ParseRule(written string) (Rule, error) {
	code, pattern, isNarrowed := strings.Cut(written, ":")
	if !isNarrowed {
		pattern = "*"
	}
	where, err := glob.Compile(pattern)
	if err != nil || pattern == "" || code == "" || strings.Trim(code, "abcdefghijklmnopqrstuvwxyz-") != "" {
		return Rule{}, fmt.Errorf("%q is neither CODE nor CODE:GLOB, such as unused-value:clusters/lab/*", written)
	}
	return Rule{Code(code), where}, nil
}

// CheckRule refuses what [ParseRule] does, and also a code that no finding has. That is not for the sidecar, where
// a rule that silences nothing is no reason to stop a sync.
func CheckRule(written string) error {
	rule, err := ParseRule(written)
	if _, isKnown := rule.code.Entry(); isKnown || err != nil {
		return err
	}
	var known []string
	for _, entry := range Table() {
		known = append(known, string(entry.Code))
	}
	if nearest := suggest.Nearest(string(rule.code), known); nearest != "" {
		return fmt.Errorf("no finding has the code %q; did you mean %s?", rule.code, nearest)
	}
	return fmt.Errorf("no finding has the code %q", rule.code)
}

// Ignore takes out the warnings that the rules name by their file or by one of their app's names, and counts them.
// The findings must be located. A rule that [ParseRule] refuses names nothing, and a Floor of Strict allows no rule.
func Ignore(findings []Finding, rules []string, levels Levels, appNames ...string) (kept []Finding, ignored int) {
	kept = slices.Clone(findings)
	for _, written := range rules {
		if rule, err := ParseRule(written); err == nil && levels.Floor != Strict {
			kept = slices.DeleteFunc(kept, func(f Finding) bool { return rule.covers(f, appNames) })
		}
	}
	return kept, len(findings) - len(kept)
}

func (r Rule) covers(f Finding, appNames []string) bool {
	names := append([]string{f.File}, appNames...)
	if f.SetBy != nil {
		names = append(names, f.SetBy.File)
	}
	return f.Code == r.code && f.Severity == Warning && f.Level != Off && slices.ContainsFunc(names, r.where.Match)
}
