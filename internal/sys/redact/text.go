package redact

import (
	"regexp"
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
	// assignment is a key with what parts it from its value: in a flag, in an XML element, in a call, or in any
	// other kind of settings. Argo CD's $secret:key is none.
	assignment = lazy.Regexp(`(?m)(?:^|[\s"])--?([\w.-]+)(?:", *| *\n *- +| +)|<([\w.-]+)>|\$[\w.-]+:\w|` +
		`\(["']([\w.-]+)["'], *|([\w.-]+)\\?(?:["']\]?)?[ \t]*(?:=>|:[=-]?|=)[ \t]*`)
	assigned  = lazy.Regexp(`^(?:\\?"((?:[^"\\\n]|\\[^"])*)|'([^'\n]*)|(\{\{|[^\s"'&;,<]+))`)
	directive = lazy.Regexp(`^([\w.-]+)[ \t]+([^\s=:]\S*)$`)
)

const (
	// argument is a word of a command or a directive, and laterFlag leads from a program's name to one of its flags.
	argument  = `["']?([^\s"';]+)`
	laterFlag = `\b(?:[^\n|;&]|\\\n)*? -`
	// setsPassword is what TOML has before a password.
	setsPassword = `(?i)(?:password|token|api_?key)s?[ \t]*=[ \t]*`
)

// idioms are the ways in which well-known programs take a password without a key. A text has one of the hints.
var idioms = []struct {
	hints []string
	form  func() *regexp.Regexp
}{
	{[]string{"uthorization"}, lazy.Regexp(`(?i)authorization\W{1,4}(?:bearer|basic|token|apikey) ` + argument)},
	{[]string{"@tcp(", "@unix("}, lazy.Regexp(`\w:([^\s:]+)@(?:tcp|unix)\(`)},
	{[]string{"jdbc:oracle"}, lazy.Regexp(`jdbc:oracle:\w+:\w+/([^\s@]+)@`)},
	{[]string{"api.telegram.org"}, lazy.Regexp(`api\.telegram\.org/bot(\d+:[\w-]+)`)},
	{[]string{"PASSWORD '", "password '"}, lazy.Regexp(`(?i)\bpassword '([^'\n]+)'`)},
	{[]string{"IDENTIFIED ", "identified "}, lazy.Regexp(`(?i)identified (?:with \w+ )?by '([^'\n]+)'`)},
	{[]string{"password "}, lazy.Regexp(`(?:\b(?:login|neighbor) \S+\s+|insecure-)password ` + argument)},
	{[]string{"stats auth"}, lazy.Regexp(`stats auth +\w+:` + argument)},
	{[]string{"_header "}, lazy.Regexp(`(?i)_header +[\w-]+-(?:key|token|secret) +` + argument)},
	{[]string{"chpasswd"}, lazy.Regexp(`\w:([^\s"']+)["']? *\| *(?:sudo )?chpasswd|chpasswd:\s+list: \|\s+\w+:(\S+)`)},
	{[]string{"mysql", "mariadb"}, lazy.Regexp(`\b(?:mysql(?:admin|dump)?|mariadb) (?:[^\n|;&]*? )?-p` + argument)},
	{[]string{"sshpass", " login "}, lazy.Regexp(`sshpass -p ?` + argument + `|\w login` + laterFlag + `p ` + argument)},
	{[]string{"ipmitool"}, lazy.Regexp(`ipmitool` + laterFlag + `P ` + argument)},
	{[]string{":5432:", ":*:"}, lazy.Regexp(`(?:^|["'\s])[\w.*-]+:(?:5432|\*):[\w*-]+:[a-z_*][\w-]*:` + argument)},
	{[]string{`"""`, "'''"}, lazy.Regexp(setsPassword + `(?:"""|''')\s*((?s:.+?))\s*(?:"""|''')`)},
	{[]string{"= [", "=["}, lazy.Regexp(setsPassword + `\[\s*["']([^\]]+)["'],?\s*\]`)},
	{[]string{"value:", `"value"`}, lazy.Regexp(`\bvalue"?: *` + argument + `["']?,?\s+"?name"?: *["']?\w*` +
		`(?:PASSWORD|TOKEN|SECRET|API_KEY)\b`)},
	{[]string{"redis-cli"}, lazy.Regexp(`redis-cli` + laterFlag + `a ` + argument)},
}

// findCredentials looks for credentials inside a text, such as an argument, a script or a file of settings.
func findCredentials(text string) []match {
	if !strings.ContainsAny(text, ":= \n$_-.<") {
		return nil
	}
	found := findForm(telltale(), text)
	for _, idiom := range idioms {
		if slices.ContainsFunc(idiom.hints, func(hint string) bool { return strings.Contains(text, hint) }) {
			found = append(found, findForm(idiom.form(), text)...)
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
		case valueGroups == nil || groups[2] >= 0 && (rest[0] == '-' || strings.HasPrefix(rest, `"--`)):
		case groups[6] >= 0 && rest[0] != '"' && rest[0] != '\'':
			// In a call, what has no quotes is code.
		case key == "name":
			name = rest[value.start:value.end]
		case key == "sig" || isPassword(manifest.Keys(key), rest[value.start:value.end]):
			found = append(found, match{start: groups[1] + value.start, end: groups[1] + value.end})
		case key == "key":
			name = rest[value.start:value.end]
		}
	}
	return append(found, findInLines(text)...)
}

func findForm(form *regexp.Regexp, text string) (found []match) {
	for _, groups := range form.FindAllStringSubmatchIndex(text, -1) {
		if m := groupOf(groups); !placeholder().MatchString(text[m.start:m.end]) {
			found = append(found, m)
		}
	}
	return found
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
