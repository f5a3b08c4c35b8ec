package sops

import (
	"fmt"
	"regexp"
	"strings"
)

// Scheme is what helm-secrets wants before the path of an encrypted file. We know such a file by its content.
const Scheme = "secrets://"

// Reference is a values file as a user named it.
type Reference struct {
	// Path is a path, a glob or an http(s) URL.
	Path string
	// IsOptional is true for helm-secrets' secrets://?PATH, which need not exist.
	IsOptional bool
}

// WithoutKey rewrites a name such as secrets+age-import://KEY?FILE as secrets://FILE. Any other stays as it is.
func WithoutKey(written string) string {
	return regexp.MustCompile(`^(secrets\+)?(gpg|age)-import(-kubernetes)?://[^?]*\?`).ReplaceAllString(written, Scheme)
}

// ParseReference takes secrets:// off a values file's name. Any other scheme than http(s) is an error, which must not
// pass for a file that is missing.
func ParseReference(written string) (Reference, error) {
	path, hasScheme := strings.CutPrefix(written, Scheme)
	if !hasScheme && !strings.Contains(written, "://") {
		return Reference{Path: written}, nil
	}
	var reference Reference
	if hasScheme {
		path, reference.IsOptional = strings.CutPrefix(strings.TrimPrefix(path, "sops!"), "?")
		if backend := regexp.MustCompile(`^\w+!`).FindString(path); backend != "" {
			return reference, fmt.Errorf("%s: only SOPS is supported, and not the backend %s",
				path[len(backend):], strings.TrimSuffix(backend, "!"))
		}
	}
	reference.Path = path
	scheme, rest, isURL := strings.Cut(path, "://")
	switch scheme = strings.ToLower(scheme); {
	case !isURL, scheme == "http", scheme == "https":
		return reference, nil
	case strings.Contains(scheme, "-import"):
		// The form is SCHEME://KEY?FILE.
		file := rest[strings.LastIndexByte(rest, '?')+1:]
		return reference, fmt.Errorf("%s: the scheme %s is not supported, since only the operator may choose a key; "+
			"write %s and have the key mounted", file, scheme, Scheme+file)
	case strings.Contains(scheme, "literal"):
		return reference, fmt.Errorf("the scheme %s is not supported; put the value in an encrypted file", scheme)
	}
	return reference, fmt.Errorf("%s: the scheme %s is not supported; name a file of the repository, or an https URL",
		path, scheme)
}
