package redact

import (
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
)

// urlStart also takes a scheme with one slash or no colon, which is a typing mistake or the work of path.Clean.
const urlStart = `(?:[A-Za-z][A-Za-z0-9+.:-]*?:|\b(?:https?|oci))/+`

var (
	urlPrefix   = lazy.Regexp(`^` + urlStart)
	urlInText   = lazy.Regexp(urlStart + `(?:[^\s/]*@)?[^\s"]*[^\s"':,)\]]`)
	hostAndPort = lazy.Regexp(`^(\[.*\]|[^:]*)(:\d*)?$`)
)

// URL returns an address without its login and its query. The address need not be valid.
// Only an SSH user's name stays: over HTTP even the name is often a token.
func URL(address string) string {
	scheme, _, rest := splitLogin(address)
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + rest
}

// URLs applies URL to every address in a text, such as a library's error.
func URLs(text string) string {
	if !strings.ContainsAny(text, "@?") {
		return text
	}
	return urlInText().ReplaceAllStringFunc(text, URL)
}

// splitLogin cuts an address around its login. The login is empty if there is none that may be a credential.
func splitLogin(address string) (scheme, login, rest string) {
	scheme = urlPrefix().FindString(address)
	rest = address[len(scheme):]
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 && !hostAndPort().MatchString(authority) && scheme != "" {
		// What follows the colon is no port, so it is a password with a slash that was not escaped.
		at = strings.IndexByte(rest, '@')
	}
	if at < 0 || strings.HasPrefix(scheme, "file:") {
		return scheme, "", rest
	}
	isSSH := scheme == "" || strings.HasSuffix(scheme, "ssh://")
	if isSSH && !strings.Contains(rest[:at], ":") {
		return scheme, "", rest
	}
	return scheme, rest[:at], rest[at+1:]
}
