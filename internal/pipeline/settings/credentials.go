package settings

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var credentialName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`pass(w|phrase|$)|pwd|secret|token|cred|private|keys?(data|id)?$|auth($|[^o])|authoriz|cert|salt|bearer|cookie|dsn|kubeconfig|dockerconfig|^clouds(yaml)?$|webhookurl|connectionstring`)
})

// credentialText matches PEM, a URL with a password, a credential set inside text, and a long unbroken code.
var credentialText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN|://[^/\s]*@|(?i:(pass(word|wd)?|secret|token|key|sig)["']?\s*[=:]|bearer\s)|[A-Za-z0-9+_]{32}|\b(AKIA|ghp_|glpat-|xox.-)`)
})

func isCredentialName(key string) bool {
	return credentialName().MatchString(strings.NewReplacer("_", "", "-", "", ".", "").Replace(strings.ToLower(key)))
}

// holdsCredential errs towards yes: whoever may see an Application sees its announcements.
func holdsCredential(value any) bool {
	switch value := value.(type) {
	case string:
		return credentialText().MatchString(value)
	case []any:
		return slices.ContainsFunc(value, holdsCredential)
	case map[string]any:
		for key, inner := range value {
			name, _ := inner.(string)
			if isCredentialName(key) || key == "name" && isCredentialName(name) || holdsCredential(inner) {
				return true
			}
		}
	}
	return false
}
