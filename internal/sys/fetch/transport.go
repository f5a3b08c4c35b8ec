package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

const (
	stallTimeout = 20 * time.Second
	maxBody      = 100 << 20
	maxRedirects = 10
)

// guard is the one door for HTTP. It works per request, so each redirect passes through it again.
type guard struct {
	client *Client
	limit  int64
	// settings gives the entry of repositories.yaml that applies to a URL.
	settings func(*url.URL) repository
	// visited lists every host contacted.
	visited *[]string
}

// guard returns a guard that adds no credential. It serves one goroutine.
func (c *Client) guard() guard {
	none := func(*url.URL) repository { return repository{} }
	return guard{client: c, limit: maxBody, settings: none, visited: new([]string)}
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	request = request.Clone(ctx)
	transport, err := g.prepare(request)
	if err != nil {
		cancel(nil)
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	host, stall := endpointOf(request.URL), g.client.stall
	body := &watchedBody{ctx: ctx, cancel: cancel, host: host, limit: g.limit, stall: stall}
	body.timer = time.AfterFunc(stall, func() { cancel(fmt.Errorf("%s sent nothing for %s", host, stall)) })
	response, err := transport.RoundTrip(request)
	if err != nil {
		defer body.release()
		if ctx.Err() != nil {
			return nil, unavailable(context.Cause(ctx))
		} else if errors.As(err, new(x509.UnknownAuthorityError)) {
			err = fmt.Errorf("the certificate of %s is signed by an unknown authority; %s", host, g.client.adviseCA(host))
		}
		return nil, unavailable(err)
	}
	*g.visited = append(*g.visited, host.address())
	if _, isPrivate := g.client.rules.private.Load(host); isPrivate {
		*g.visited = append(*g.visited, privateMark+host.address())
	}
	body.source, response.Body = response.Body, body
	if response.ContentLength > g.limit {
		body.Close()
		return nil, body.tooLarge()
	}
	return response, nil
}

// prepare applies the rules, leaves the request with only the credentials that its host may see, and picks its
// transport.
func (g guard) prepare(request *http.Request) (*http.Transport, error) {
	u := request.URL
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, fmt.Errorf("%s is not an http or https URL", display(u))
	}
	host := endpointOf(u)
	if err := g.client.rules.reach(host); err != nil {
		if request.Response != nil {
			return nil, fmt.Errorf("redirected to %s: %w", display(u), err)
		}
		return nil, err
	}
	if err := confineRedirect(request); err != nil {
		return nil, err
	}
	entry := g.settings(u)
	if entry.Username+entry.Password != "" && request.Header.Get("Authorization") == "" {
		request.SetBasicAuth(entry.Username, entry.Password)
	}
	if u.Scheme == "http" {
		return g.client.transport(transportKey{})
	}
	return g.client.transport(transportKey{host: host.host, tlsFiles: entry.TLS})
}

// confineRedirect is stricter than net/http, which hands credentials on to subdomains and other ports.
func confineRedirect(request *http.Request) error {
	first, hops := request, 0
	for first.Response != nil && first.Response.Request != nil {
		first, hops = first.Response.Request, hops+1
	}
	if hops > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	// The previous URL's query may be a token.
	request.Header.Del("Referer")
	if sameOrigin(first.URL, request.URL) {
		return nil
	}
	if request.Body != nil {
		return fmt.Errorf("%s redirected a login to another host, %s", endpointOf(first.URL), endpointOf(request.URL))
	}
	if request.URL.User == nil {
		request.Header.Del("Authorization")
	}
	return nil
}

// transportKey keeps hosts apart, so that one's CA never vouches for another. It is zero for plain HTTP.
type transportKey struct {
	host string
	tlsFiles
}

func (c *Client) transport(key transportKey) (*http.Transport, error) {
	return c.transports.Get(key, func() (_ *http.Transport, err error) {
		var config *tls.Config
		if key.host != "" {
			config, err = c.tlsConfig(key.host, key.tlsFiles)
		}
		return &http.Transport{
			Proxy:                  func(r *http.Request) (*url.URL, error) { return c.proxyFor(r.Context(), r.URL) },
			OnProxyConnectResponse: checkTunnel,
			DialContext:            dialer{c}.DialContext,
			TLSClientConfig:        config,
			TLSHandshakeTimeout:    stallTimeout,
			IdleConnTimeout:        stallTimeout,
			MaxResponseHeaderBytes: 1 << 20,
			ForceAttemptHTTP2:      true,
		}, err
	})
}

func checkTunnel(_ context.Context, via *url.URL, request *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return fmt.Errorf("proxy %s answered %d %s for %s",
		endpointOf(via), response.StatusCode, http.StatusText(response.StatusCode), request.Host)
}

// watchedBody fails, and never just ends, when a response stalls, breaks off or outgrows the limit.
type watchedBody struct {
	ctx         context.Context
	cancel      context.CancelCauseFunc
	source      io.ReadCloser
	host        endpoint
	timer       *time.Timer
	stall       time.Duration
	read, limit int64
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.stall)
	n, err := b.source.Read(p)
	b.read += int64(n)
	switch {
	case b.read > b.limit:
		return 0, b.tooLarge()
	case err != nil && b.ctx.Err() != nil:
		return n, unavailable(context.Cause(b.ctx))
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	}
	return n, unavailable(fmt.Errorf("the download from %s was cut short after %d bytes: %w", b.host, b.read, err))
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.source.Close()
}

func (b *watchedBody) release() {
	b.timer.Stop()
	b.cancel(nil)
}

func (b *watchedBody) tooLarge() error {
	return fmt.Errorf("the answer from %s is larger than the limit of %d MiB", b.host, b.limit>>20)
}

const (
	maxRetries = 2
	// maxRetryWait lets both retries fit in the minute that Argo CD gives a render.
	maxRetryWait = 20 * time.Second
)

// httpClient tries a busy server again, because Argo CD keeps a failed render's error for a while.
func (g guard) httpClient() *http.Client {
	return &http.Client{Transport: &retry.Transport{Base: g, Policy: func() retry.Policy { return whenBusy{} }}}
}

// whenBusy waits as long as a server asks, and gives up at once if that is too long.
type whenBusy struct{}

// Retry implements retry.Policy, to which a negative wait means no further attempt.
func (whenBusy) Retry(attempt int, response *http.Response, _ error) (time.Duration, error) {
	const never = -1
	busy := []int{
		http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
	if response == nil || attempt >= maxRetries || !slices.Contains(busy, response.StatusCode) {
		return never, nil
	}
	wait := retry.DefaultBackoff(attempt, nil)
	asked := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(asked); err == nil {
		wait = max(time.Until(date), 0)
	}
	if wait > maxRetryWait {
		return never, nil
	}
	return wait, nil
}
