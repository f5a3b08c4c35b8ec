package redact

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

var (
	// telltale matches a credential by its form. The group that takes part is the credential.
	telltale = lazy.Regexp(`-----BEGIN [A-Z\d ]*(?:PRIVATE|Static) (?i:KEY)[ \w]*-----((?s:.*?))(?:-----END|\z)|` +
		`://[^/\s:@]*:((?:\d*[^\s\d/@"'][^\s"']*|\d+))@|https?://([\w%-]{8,})@|` +
		`\b(?:Bearer|Basic) ([\w.~+/=-]+[\d=A-Z][\w.~+/=-]{4,})|\s(?:-u|--user)[ =]["']?[\w.@-]+:([^\s"'\d][^\s"']+)|` +
		`(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|\.office\.com/webhook\w*)/([\w/@-]+)|` +
		`(\b(?:AKIA[A-Z\d]{16}|(?:gh[pousr]_|github_pat_|glpat-|xox.-|hvs\.|AGE-SECRET-KEY-)[\w-]{10,}|` +
		`eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+)|\$(?:2[aby]|[156y]|apr1|argon2\w+)\$[\w$./=,+]{12,})`)
	// assignment is a key with what parts it from its value: in a flag, in an XML element, or in any
	// other kind of settings. Argo CD's $secret:key is none.
	assignment = lazy.Regexp(`(?m)(?:^|\s)--?([\w.-]+) +|<([\w.-]+)>|\$[\w.-]+:\w|` +
		`([\w.-]+)\\?["']?[ \t]*(?:=>|:[=-]?|=)[ \t]*`)
	assigned  = lazy.Regexp(`^(?:\\?"((?:[^"\\\n]|\\[^"])*)|'([^'\n]*)|(\{\{|[^\s"'&;,<]+))`)
	directive = lazy.Regexp(`^([\w.-]+)[ \t]+([^\s=:]\S*)$`)
)

// findCredentials looks for credentials inside a text, such as an argument, a script or a file of settings.
func findCredentials(text string) []match {
	if !strings.ContainsAny(text, ":= \n$_-.<") {
		return nil
	}
	var found []match
	for _, groups := range telltale().FindAllStringSubmatchIndex(text, -1) {
		if m := groupOf(groups); !placeholder().MatchString(text[m.start:m.end]) {
			found = append(found, m)
		}
	}
	name := ""
	for _, groups := range assignment().FindAllStringSubmatchIndex(text, -1) {
		group, rest := groupOf(groups), text[groups[1]:]
		key := text[group.start:group.end]
		if key == "value" && name != "" {
			key = name
		}
		if name = ""; key != "name" && !credentialKey().MatchString(normalKey(key)) && key != "sig" {
			continue
		}
		valueGroups := assigned().FindStringSubmatchIndex(rest)
		switch value := groupOf(valueGroups); {
		case valueGroups == nil || groups[2] >= 0 && rest[0] == '-':
		case key == "name":
			name = rest[value.start:value.end]
		case key == "sig" || isPassword(manifest.Keys(key), rest[value.start:value.end]):
			found = append(found, match{start: groups[1] + value.start, end: groups[1] + value.end})
		}
	}
	return append(found, findInLines(text)...)
}

// findInLines finds what only the layout gives away: a value with spaces, a block, and what lies below a key.
func findInLines(text string) []match {
	if !strings.ContainsAny(text, "=\n") && !strings.Contains(text, ": ") {
		return nil
	}
	var found []match
	holdsSecret := strings.Contains(text, "Secret") && secretKind().MatchString(text)
	for line := range scanLines(text) {
		at, value := line.at, strings.Trim(line.value, `"',;`)
		if parts := directive().FindStringSubmatch(value); parts != nil && at == nil {
			at, value = manifest.Keys(parts[1]), parts[2]
		}
		// A line of a certificate is random as well, so a line without a key of its own needs a clear one above it.
		hasKey := strings.ContainsAny(line.start, ":=") ||
			at != nil && passwordKey().MatchString(snakeCase(at[len(at)-1].Key))
		inSecret := holdsSecret && len(at) > 1 && slices.Contains([]string{"data", "stringData"}, at[len(at)-2].Key)
		if value == "" || strings.ContainsAny(value[:1], "{#") || placeholder().MatchString(value) {
			continue
		}
		if inSecret || hasKey && isPassword(at, value) {
			start := line.offset + len(line.start) + strings.LastIndex(line.value, value)
			found = append(found, match{start: start, end: start + len(value)})
		}
	}
	return found
}

// groupOf returns the stretch of the first group that took part in a match.
func groupOf(groups []int) match {
	for i := 2; i < len(groups); i += 2 {
		if groups[i] >= 0 {
			return match{start: groups[i], end: groups[i+1]}
		}
	}
	return match{}
}
