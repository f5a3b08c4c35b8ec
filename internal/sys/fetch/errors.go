package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

func display(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// parseURL leaves out url.Parse's reason, which may quote a piece of a password.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" {
		return nil, fmt.Errorf("%q is not a valid URL", redact.URL(text))
	}
	return u, nil
}

// withoutURL drops the layer in which net/http quotes the whole URL, and redacts what is left.
func withoutURL(err error) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	return redacted{err}
}

type redacted struct{ error }

func (r redacted) Error() string { return redact.URLs(r.error.Error()) }
func (r redacted) Unwrap() error { return r.error }

// statusError holds nothing that the server wrote, since a server may echo credentials.
type statusError struct {
	host       endpoint
	code       int
	authorized bool
}

func newStatusError(response *http.Response) statusError {
	return statusError{
		host:       endpointOf(response.Request.URL),
		code:       response.StatusCode,
		authorized: response.Request.Header.Get("Authorization") != "",
	}
}

func (e statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.host, e.code, http.StatusText(e.code))
}

func (e statusError) denied() bool {
	return e.code == http.StatusUnauthorized || e.code == http.StatusForbidden
}
