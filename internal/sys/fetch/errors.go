package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

var (
	// ErrForbidden is the class of every refusal by CMP_OFFLINE or CMP_ALLOWED_HOSTS.
	ErrForbidden = errors.New("the operator forbids it")
	// ErrOffline is the part of ErrForbidden that is due to CMP_OFFLINE.
	ErrOffline = fmt.Errorf("%w by CMP_OFFLINE", ErrForbidden)
	// ErrUnavailable is the class of the failures that say nothing about the repository that is rendered: a server's
	// error, a timeout, or a connection or DNS query that failed.
	ErrUnavailable = errors.New("the server is unavailable")
)

// classed is an error that also is its class, without saying so.
type classed struct {
	error
	class error
}

func (c classed) Unwrap() []error { return []error{c.error, c.class} }

func forbidden(format string, args ...any) error {
	return classed{fmt.Errorf(format, args...), ErrForbidden}
}

// unavailable classes the failure of a connection, unless the rules refused it.
func unavailable(err error) error {
	if errors.Is(err, ErrForbidden) {
		return err
	}
	return classed{err, ErrUnavailable}
}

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
	return classed{errors.New(redact.URLs(err.Error())), err}
}

// statusError holds nothing that the server wrote, since a server may echo credentials.
type statusError struct {
	Host       string
	Code       int
	Authorized bool
}

func newStatusError(response *http.Response) statusError {
	return statusError{
		Host:       endpointOf(response.Request.URL).String(),
		Code:       response.StatusCode,
		Authorized: response.Request.Header.Get("Authorization") != "",
	}
}

func (e statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.Host, e.Code, http.StatusText(e.Code))
}

func (e statusError) denied() bool {
	return e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden
}

func (e statusError) Is(class error) bool {
	isBusy := e.Code == http.StatusTooManyRequests || e.Code == http.StatusRequestTimeout
	return class == ErrUnavailable && (isBusy || e.Code >= http.StatusInternalServerError)
}
