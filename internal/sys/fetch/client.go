// Package fetch is every way out to the network: charts, remote files, git bases and DNS.
// All of them pass the same host rules, and no error holds a credential or a URL's userinfo or query.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/argocdcmp/argocd-cmp/internal/sys/environ"
	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
)

// Config is what the operator decides.
type Config struct {
	// AllowedHosts holds host, host:port, *.suffix, * or public. If it is empty, it means public.
	AllowedHosts []string
	// OwnRepositories are git URLs whose hosts public leaves open, even if they are private.
	OwnRepositories []string
	// Mirrors apply before the host rules and the choice of credentials.
	Mirrors []Mirror
	// Offline refuses every connection and DNS query.
	Offline bool
	// CacheDir is where charts are kept. If it is empty, none is.
	CacheDir string
	// Environ locates credentials, CAs and proxies, and is handed on to git.
	Environ []string
	// Store is the directory through which the processes of a run, all with this Config, share what they fetch.
	// If it is empty, the Client keeps that to itself until Close.
	Store string
}

// Client fetches under one Config. It asks once for each thing, and is safe for concurrent use.
type Client struct {
	rules        *rules
	mirrors      mirrors
	env          environ.List
	cache        cache
	stall        time.Duration
	maxClone     int64
	proxy        func(*url.URL) (*url.URL, error)
	proxies      []endpoint
	lookup       func(ctx context.Context, network, host string) ([]netip.Addr, error)
	repositories func() ([]repository, error)
	transports   store.Memo[transportKey, *http.Transport]
	store        *store.Store
}

// New returns a Client. It reads no file and opens no connection.
func New(config Config) *Client {
	env := environ.List(config.Environ)
	proxies := httpproxy.Config{
		HTTPProxy:  env.Get("HTTP_PROXY", "http_proxy"),
		HTTPSProxy: env.Get("HTTPS_PROXY", "https_proxy"),
		NoProxy:    env.Get("NO_PROXY", "no_proxy"),
	}
	kept := store.At(config.Store)
	if config.Store == "" {
		kept = store.Private(cmp.Or(env.Get("TMPDIR"), os.TempDir()))
	}
	c := &Client{
		mirrors:      config.Mirrors,
		store:        kept,
		rules:        newRules(config),
		env:          env,
		cache:        cache{dir: under(config.CacheDir, "charts"), limit: maxCache},
		stall:        stallTimeout,
		maxClone:     maxClone,
		proxy:        proxies.ProxyFunc(),
		lookup:       net.DefaultResolver.LookupNetIP,
		repositories: sync.OnceValues(func() ([]repository, error) { return readRepositories(repositoriesFile(env)) }),
	}
	for _, scheme := range []string{"http", "https"} {
		// With no exception in force, any host will do to learn the proxy.
		always := httpproxy.Config{HTTPProxy: proxies.HTTPProxy, HTTPSProxy: proxies.HTTPSProxy}
		if via, _ := always.ProxyFunc()(&url.URL{Scheme: scheme, Host: "example.com"}); via != nil {
			c.proxies = append(c.proxies, endpointOf(via))
		}
	}
	return c
}

// Close removes the clones and unpacked charts, unless they lie in Config.Store.
func (c *Client) Close() { c.store.Close() }

// Get returns the body at an http or https URL. It adds no credential.
func (c *Client) Get(ctx context.Context, address string) ([]byte, error) {
	u, err := parseURL(c.mirrors.apply(address))
	if err != nil {
		return nil, err
	}
	body, err := c.guard().download(ctx, u, http.Header{})
	if status, ok := errors.AsType[statusError](err); ok && status.denied() {
		return nil, fmt.Errorf("%w: a file is fetched with no mounted credential; "+
			"put a valid login or token in its URL, or commit the file", err)
	}
	return body, err
}

func (g guard) download(ctx context.Context, u *url.URL, header http.Header) ([]byte, error) {
	// Some servers label a .tgz as gzip-encoded, and Go would then unpack it.
	header.Set("Accept-Encoding", "identity")
	return once(ctx, g, []any{"file", u.String(), header, g.settings(u)}, func() ([]byte, error) {
		var body bytes.Buffer
		err := g.get(ctx, u, header, &body)
		return body.Bytes(), err
	})
}

func (g guard) get(ctx context.Context, u *url.URL, header http.Header, to io.Writer) error {
	request := (&http.Request{Method: http.MethodGet, URL: u, Header: header}).WithContext(ctx)
	response, err := g.httpClient().Do(request)
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			err = newStatusError(response)
		} else {
			_, err = io.Copy(to, response.Body)
		}
	}
	if err != nil {
		return fmt.Errorf("fetching %s: %w", display(u), withoutURL(err))
	}
	return nil
}
