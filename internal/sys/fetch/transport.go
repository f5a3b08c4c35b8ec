package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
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
		}
		return nil, unavailable(g.client.explainTLS(host, err))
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
	return c.transports.Get(key, func() (*http.Transport, error) {
		var config *tls.Config
		if key.host != "" {
			var err error
			if config, err = c.tlsConfig(key.host, key.tlsFiles); err != nil {
				return nil, err
			}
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
		}, nil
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
