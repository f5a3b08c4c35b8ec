package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Mask stands in for a value that is not shown.
const Mask = "***"

// The patterns for keys see them in lower case and without separators.
var (
	credentialKey = lazy.Regexp(`pass(w|phrase|code|$)|pwd|pw$|psk|^pin$|secret|token|cred|private$|keys?(data|id)?$|` +
		`auth($|[^o])|authoriz|cert|salt|bearer|cookie|dsn|kubeconfig|dockerconfig|^clouds(yaml)?$|` +
		`webhook(url)?$|connectionstring|licen[cs]e$`)
	// credentialGroup is a key under which everything is a credential.
	credentialGroup = lazy.Regexp(`(pass(word|wd)?|secret|secretdata|token|cred|credential|private|key|auth|cert)s?$|` +
		`authentication$|authorization$|kubeconfig$|dockerconfig(json)?$|^clouds(yaml)?$|^stringdata$`)
	// referenceKey names a credential, or says how it is used, and does not hold it.
	referenceKey = lazy.Regexp(`^(name|namespace|kind|type|apiversion|certsans|topologykey)$|` +
		`(secret|key|cloud|credential|cert|certificate)s?name$|^existingsecret$`)
	// holdsLabelKeys is a key below which `key` names a label, a taint or an entry of a Secret.
	holdsLabelKeys = lazy.Regexp(`ref$|^(tolerations|taints|matchexpressions|matchfields|items|secret)$`)
	// identifierKey holds a code that is long and random, but public.
	identifierKey = lazy.Regexp(`(id|ids|image|digest|revision|commit|sha|tag|version|name)$`)

	// credentialText matches PEM, a URL with a login, a credential set inside text, and well-known tokens.
	credentialText = lazy.Regexp(`-----BEGIN|:/+[^/\s]*@|://[^/\s:]*:[^\s@]*@[^s]|` +
		`\b(AKIA|ghp_|glpat-|xox.-|AGE-SECRET-KEY-)|` +
		`(?i:(pass(word|wd)?|pwd?|secret|token|key|sig)["']?\s*[=:]|bearer\s)`)
	longCode = lazy.Regexp(`[A-Za-z0-9+_]{32}`)
)

// MayShow tells whether the value at a path may be printed for people who have no right to credentials.
// The document is an object's data or a set of values. For a map or a list, the answer covers all that it holds.
// It errs towards no, and cannot know which values were encrypted: see sops.IsStandIn and review.Revision.Hidden.
func MayShow(document any, at manifest.Path) bool {
	value, _ := at.Get(document)
	shown := true
	manifest.Walk(value, func(below manifest.Path, inner any) {
		shown = shown && !isCredential(document, slices.Concat(at, below), inner)
	})
	return shown
}

// MayAnnounce is a stricter MayShow, for the values that Argo CD shows to all who may see an Application. Nobody asked
// for those, and to leave one out costs nothing, so any doubt counts.
func MayAnnounce(values map[string]any, at manifest.Path) bool {
	value, _ := at.Get(values)
	doubtful := false
	manifest.Walk(value, func(below manifest.Path, inner any) {
		text, _ := inner.(string)
		doubtful = doubtful || longCode().MatchString(text) || slices.ContainsFunc(words(text), mayBePassword) ||
			slices.ContainsFunc(slices.Concat(at, below), isDoubtfulKey)
	})
	return !doubtful && MayShow(values, at)
}

func isDoubtfulKey(step manifest.Step) bool {
	key := normalKey(step.Key)
	return credentialKey().MatchString(key) || strings.Contains(key, "private")
}

func mayBePassword(word string) bool {
	return len(word) >= shortestSupplied && mixesLettersAndDigits(word) && !technicalTerm().MatchString(word)
}

func mixesLettersAndDigits(word string) bool {
	return strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
}

func isCredential(document any, at manifest.Path, value any) bool {
	switch value := value.(type) {
	case map[string]any, []any, nil:
		return false
	case bool:
		return inSecret(document, at)
	case string:
		return value != "" && (isCredentialField(document, at) || looksLikeCredential(lastKey(at), value))
	}
	return isCredentialField(document, at)
}

// inSecret tells whether a path leads to what a Secret holds. kubectl copies that into an annotation.
func inSecret(document any, at manifest.Path) bool {
	fields, _ := document.(map[string]any)
	if fields["kind"] != "Secret" || len(at) == 0 {
		return false
	}
	if at[0].Key == "metadata" {
		return strings.HasSuffix(at[len(at)-1].Key, "/last-applied-configuration")
	}
	return isContent(at[0].Key)
}

// isContent tells whether a field at the top of a Secret may hold its values, as a misspelled stringData does.
func isContent(key string) bool {
	return !slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable"}, key)
}

// isCredentialField judges by where a value lies, whatever it is.
func isCredentialField(document any, at manifest.Path) bool {
	if inSecret(document, at) {
		return true
	}
	var keys []string
	for _, step := range at {
		if !step.IsIndex {
			keys = append(keys, normalKey(step.Key))
		}
	}
	if len(keys) == 0 {
		return false
	}
	parents, key := keys[:len(keys)-1], keys[len(keys)-1]
	if key == "value" {
		// This is the form of a container's variable.
		name, _ := at[:len(at)-1].Key("name").Get(document)
		if name, isText := name.(string); isText {
			key = normalKey(name)
		}
	}
	if referenceKey().MatchString(key) {
		return false
	}
	if key == "key" && len(parents) > 0 && holdsLabelKeys().MatchString(parents[len(parents)-1]) {
		return false
	}
	return credentialKey().MatchString(key) || slices.ContainsFunc(parents, credentialGroup().MatchString)
}

// looksLikeCredential judges by the text, for a value under a key that does not give it away.
func looksLikeCredential(key, text string) bool {
	if credentialText().MatchString(text) || len(findCredentials(text)) > 0 {
		return true
	}
	if identifierKey().MatchString(key) && !strings.ContainsAny(text, " \n") {
		return false
	}
	return longCode().MatchString(text) || slices.ContainsFunc(words(text), looksRandom)
}

// looksRandom tells a word such as hunter2XYZ from the names that Kubernetes and people use, such as ipv4Address.
func looksRandom(word string) bool {
	runs := digitRuns(word)
	afterUpper := strings.TrimLeftFunc(word, func(r rune) bool { return !unicode.IsUpper(r) })
	hasTwoUpper := strings.LastIndexFunc(afterUpper, unicode.IsUpper) > 0
	return len(word) >= 8 && mixesLettersAndDigits(word) &&
		(runs > 2 || hasTwoUpper && strings.ContainsFunc(word, unicode.IsLower))
}

func digitRuns(word string) int { return len(strings.FieldsFunc(word, unicode.IsLetter)) }

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func lastKey(at manifest.Path) string {
	for _, step := range slices.Backward(at) {
		if !step.IsIndex {
			return normalKey(step.Key)
		}
	}
	return ""
}

func normalKey(key string) string {
	return strings.ToLower(strings.Join(words(key), ""))
}
