// Package fetch is every way out to the network: charts, remote files, git bases and DNS.
// All of them pass the same host rules, and no error holds a credential or a URL's userinfo or query.
package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/argocdcmp/argocd-cmp/internal/sys/environ"
)

// Config is what the operator decides.
type Config struct {
	// AllowedHosts holds host, host:port, *.suffix or *. If it is empty, any host is allowed.
	AllowedHosts []string
	// Offline refuses every connection and DNS query.
	Offline bool
	// CacheDir is where charts are kept. If it is empty, none is.
	CacheDir string
	// Environ locates credentials, CAs and proxies, and is handed on to git.
	Environ []string
}

// Client fetches under one Config. It is safe for concurrent use.
type Client struct {
	rules        rules
	env          environ.List
	cache        cache
	stall        time.Duration
	proxy        func(*url.URL) (*url.URL, error)
	lookup       func(ctx context.Context, network, host string) ([]netip.Addr, error)
	repositories func() ([]repository, error)
	transports   memo[transportKey, *http.Transport]
	indexes      memo[string, index]
}

// New returns a Client. It reads no file and opens no connection.
func New(config Config) *Client {
	env := environ.List(config.Environ)
	proxies := httpproxy.Config{
		HTTPProxy:  env.Get("HTTP_PROXY", "http_proxy"),
		HTTPSProxy: env.Get("HTTPS_PROXY", "https_proxy"),
		NoProxy:    env.Get("NO_PROXY", "no_proxy"),
	}
	return &Client{
		rules:        newRules(config),
		env:          env,
		cache:        newCache(config.CacheDir),
		stall:        stallTimeout,
		proxy:        proxies.ProxyFunc(),
		lookup:       net.DefaultResolver.LookupNetIP,
		repositories: sync.OnceValues(func() ([]repository, error) { return readRepositories(repositoriesFile(env)) }),
	}
}

// Get returns the body at an http or https URL. It adds no credential.
func (c *Client) Get(ctx context.Context, address string) ([]byte, error) {
	u, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	body, err := guard{client: c, limit: maxBody}.download(ctx, u, http.Header{})
	if status, ok := errors.AsType[statusError](err); ok && status.denied() {
		return nil, fmt.Errorf("%w: a file is fetched with no mounted credential; "+
			"put a valid login or token in its URL, or commit the file", err)
	}
	return body, err
}

func (g guard) download(ctx context.Context, u *url.URL, header http.Header) ([]byte, error) {
	var body bytes.Buffer
	// Some servers label a .tgz as gzip-encoded, and Go would then unpack it.
	header.Set("Accept-Encoding", "identity")
	if err := g.get(ctx, u, header, &body); err != nil {
		return nil, err
	}
	return body.Bytes(), nil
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

// memo keeps what was made without error, and makes each value once however many ask at a time.
type memo[K comparable, V any] struct{ cells sync.Map }

type cell[V any] struct {
	sync.Mutex
	value V
	made  bool
}

func (m *memo[K, V]) get(key K, build func() (V, error)) (V, error) {
	stored, _ := m.cells.LoadOrStore(key, &cell[V]{})
	c := stored.(*cell[V])
	c.Lock()
	defer c.Unlock()
	if c.made {
		return c.value, nil
	}
	value, err := build()
	c.value, c.made = value, err == nil
	return value, err
}
