package redact

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The patterns for keys see them as snakeCase writes them.
var (
	// passwordKey holds a credential whatever its value looks like.
	passwordKey = lazy.Regexp(`(pass_?(word|wd|phrase|code)|(^|_)(pass|pwd?|pat|psk|salt|dsn|authorization)|` +
		`(require|root|db|admin|bind)(pass|pw)|(master|basic_|neo4j_)auth|token|secret|cred(ential)?s?|key_base|` +
		`(api|access|private|secret|client|encryption|signing|master|shared|auth|account|app|admin|session|` +
		`licen[cs]e|certificate|hmac|service)_?key)(_?(value|hash|data|string|plain|b64|base64|\d+))?$|` +
		`^pass(word|wd)_|_pass(word|wd)_`)
	// passwordGroup holds credentials under keys of any name.
	passwordGroup = lazy.Regexp(`(passwords|tokens|api_keys|string_data|secret_data)$`)
	// describingKey says where a credential is or how it is used.
	describingKey = lazy.Regexp(`(^|_)(existing_.*|(proxy|fastcgi|uwsgi|grpc)_pass|pass(word|wd)_key|` +
		`(name|namespace|ref|file|path|dir|url|uri|host|port|user|username|database|db|email|region|project|server|` +
		`kind|type|mode|method|policy|version|class|property|provider|format|encryption|authentication|enabled|` +
		`length|ttl|timeout|seconds|days|id|checksum|sha\d*|digest|image|tag|revision|commit|fingerprint)s?)$|` +
		`^checksum_|public|pubkey|pull_secret|(tls|ca|cert|from)_secret$|per_token$|` +
		`(file|url|id|user|ca|password|token)_secret_key$`)
	// referringGroup holds the names of Secrets and of their entries.
	referringGroup = lazy.Regexp(`(ref|from_secret|env_secrets)$`)
	// ownSecretKey is a key that ends in "secret" and never names a Secret.
	ownSecretKey = lazy.Regexp(`(client|jwt|cookie|shared|app|api|session|hmac|signing|credential|key)_?secret$`)

	// placeholder is a switch, a variable, a template, a file's path or a call, which leads to a credential at most.
	placeholder = lazy.Regexp(`^(?i:true|false|yes|no|on|off|null|none|nil|auto|required|optional|bearer|basic|~)$|` +
		`^[|>][-+\d]*$|^[\[{(]\W*$|^\$\w*[({]|^\$(\d|[A-Z][A-Z\d_]*|[a-z-]*[_.:][A-Za-z_.:-]+)$|^\{[{%]|^<.*>$|` +
		`^%\(|^[01]$|^(vault:|ref\+|(op|file)://|!secret |os\.environ)|` +
		`^\.?(/[a-z._-][a-z\d._-]*)+$|^[a-z_.]+[(\[](.*[)\]])?$`)
	dashedName = lazy.Regexp(`^[a-z][a-z\d]*([-.][a-z\d]+)+$`)
	entryName  = lazy.Regexp(`^[A-Za-z_.-]*(?i:password|token|secret|key|\.(txt|ini|json|yaml|pem|crt))$`)
	oneCode    = lazy.Regexp(`^[\w+/=-]+$`)
)

// isPassword tells whether a whole value is a credential, by the keys that lead to it. Unlike isCredential, which
// errs towards yes, it leaves what a reader of a diff needs: names, references, switches and certificates.
func isPassword(at manifest.Path, value any) bool {
	text, isScalar := scalarText(value)
	keys := slices.DeleteFunc(slices.Clone(at), func(step manifest.Step) bool { return step.IsIndex })
	if !isScalar || text == "" || len(keys) == 0 {
		return false
	}
	key, parent := snakeCase(keys[len(keys)-1].Key), snakeCase(keys[max(len(keys)-2, 0)].Key)
	switch isGrouped := len(keys) > 1 && passwordGroup().MatchString(parent); {
	case !isGrouped && !passwordKey().MatchString(key):
		return isCode(keys, text) && !describingKey().MatchString(key) && !referringGroup().MatchString(parent)
	case describingKey().MatchString(key) || placeholder().MatchString(text):
		return false
	case referringGroup().MatchString(parent):
		return isCode(keys, text)
	case strings.HasSuffix(key, "key"):
		return !entryName().MatchString(text)
	case strings.HasSuffix(key, "secret") && !ownSecretKey().MatchString(key), strings.HasSuffix(key, "credentials"):
		return !dashedName().MatchString(text) || slices.ContainsFunc(words(text), mayBePassword)
	}
	return true
}

// isCode tells whether a text is one random word. The less its keys suggest a credential, the more random it must be.
func isCode(at manifest.Path, text string) bool {
	if len(text) < shortestSupplied || !mixesLettersAndDigits(text) || !oneCode().MatchString(text) {
		return false
	}
	if plain, isEncoded := decodeBase64(text); isEncoded && strings.ContainsAny(plain, " \n") {
		return false
	}
	if isCredentialField(nil, at) {
		return len(words(text)) == 1 && mayBePassword(text) || slices.ContainsFunc(words(text), looksRandom)
	}
	return len(text) >= 20 && strings.ContainsFunc(text, unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower) &&
		slices.ContainsFunc(words(text), func(word string) bool { return len(word) >= 16 && digitRuns(word) > 2 })
}

// fieldKey returns the key that says what a field of a map holds. That of a variable's value is the variable's name.
func fieldKey(fields map[string]any, at manifest.Path, key string) string {
	if key == "secretKey" && fields["remoteRef"] != nil {
		// An ExternalSecret names an entry so.
		return "name"
	}
	if key != "value" && key != "string" {
		return key
	}
	for _, naming := range []string{"name", "key", "path"} {
		if name, isText := fields[naming].(string); isText {
			return name
		}
	}
	if len(at) > 0 {
		return at[len(at)-1].Key
	}
	return key
}

// snakeCase writes dbPassword, DB_PASSWORD and db.password alike.
func snakeCase(key string) string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range key {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Join(words(spaced.String()), "_")
}

func decodeBase64(text string) (string, bool) {
	plain, err := base64.StdEncoding.DecodeString(text)
	return string(plain), err == nil && len(plain) > 0 && utf8.Valid(plain)
}
