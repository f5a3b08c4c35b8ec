package fetch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	dialTimeout = 10 * time.Second
	// publicEntry stands in AllowedHosts for every host whose addresses are public.
	publicEntry = "public"
)

// rules say which hosts may be contacted.
type rules struct {
	listed          []endpoint
	public, offline bool
	// chosen lists the private hosts that public leaves open.
	chosen func() []endpoint
	// private holds each endpoint that was let through to an address that is not public.
	private sync.Map
}

func newRules(config Config) *rules {
	r := &rules{offline: config.Offline, public: len(config.AllowedHosts) == 0}
	r.chosen = sync.OnceValue(func() []endpoint { return chosenHosts(config) })
	for _, entry := range config.AllowedHosts {
		if entry = strings.TrimSpace(entry); strings.EqualFold(entry, publicEntry) {
			r.public = true
		} else {
			r.listed = append(r.listed, parseEndpoint(entry))
		}
	}
	return r
}

// trusts reports whether the target may be at a private address.
func (r *rules) trusts(target endpoint) bool {
	return slices.ContainsFunc(r.listed, target.fits) || r.public && slices.ContainsFunc(r.chosen(), target.is)
}

// list applies the allow-list alone, which also binds what is served from the cache.
func (r *rules) list(target endpoint) error {
	if r.public || r.trusts(target) {
		return nil
	}
	return forbidden("host %s is not in CMP_ALLOWED_HOSTS", target)
}

// listedURL parses an address, and applies the allow-list to it.
func (c *Client) listedURL(address string) (*url.URL, error) {
	u, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	return u, c.rules.list(endpointOf(u))
}

// reach says whether the target may be contacted, as far as is known before its name is resolved.
func (r *rules) reach(target endpoint) error {
	if r.offline {
		return classed{fmt.Errorf("CMP_OFFLINE forbids contacting %s", target), ErrOffline}
	}
	address, isName := netip.ParseAddr(target.host)
	if err := r.list(target); err != nil || isName != nil {
		return err
	}
	return r.admit(target, address)
}

// admit judges an address of the target.
func (r *rules) admit(target endpoint, address netip.Addr) error {
	switch at := newEndpoint(address.String(), target.port); {
	case slices.ContainsFunc(r.listed, at.is):
		return nil
	case isMetadata(address):
		// A listed name is not enough, because whoever owns the name chooses its address.
		return r.refuse(target, "is at a link-local or metadata address", at)
	case isPublic(address):
		return nil
	}
	return r.admitPrivate(target)
}

func (r *rules) admitPrivate(target endpoint) error {
	if !r.trusts(target) {
		return r.refuse(target, "is not public", target)
	}
	r.private.Store(target, true)
	return nil
}

func (r *rules) refuse(target endpoint, why string, entry endpoint) error {
	if len(r.listed) == 0 {
		return forbidden("host %s %s; to allow it, set CMP_ALLOWED_HOSTS=public,%s", target, why, entry)
	}
	return forbidden("host %s %s; to allow it, add %s to CMP_ALLOWED_HOSTS", target, why, entry)
}

// AllowKeyService says whether sops may send the operator's credentials to a server. Only a host that is listed by
// its own name may get them: anyone can own a name that a pattern or public covers.
func (c *Client) AllowKeyService(service *url.URL) error {
	target := endpointOf(service)
	if !c.rules.offline && !slices.ContainsFunc(c.rules.listed, target.is) {
		return forbidden("its key service %s is not listed by name in CMP_ALLOWED_HOSTS", target)
	}
	return c.rules.reach(target)
}

// dialer judges each resolved address just before connecting, so DNS cannot answer one thing to the check and another
// to the dial. It lets the operator's proxies be private.
type dialer struct{ *Client }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	target := parseEndpoint(address)
	judge := func(_, resolved string, _ syscall.RawConn) error {
		at, err := netip.ParseAddrPort(resolved)
		if err != nil || slices.Contains(d.proxies, target) && !isMetadata(at.Addr()) {
			return err
		}
		return d.rules.admit(target, at.Addr())
	}
	conn, err := (&net.Dialer{Timeout: dialTimeout, Control: judge}).DialContext(ctx, network, address)
	if refusal, ok := errors.AsType[classed](err); ok {
		// The dialer's own words would tell the private address.
		return nil, refusal
	}
	return conn, err
}

// proxyFor returns the operator's proxy for a URL, or nil.
func (c *Client) proxyFor(ctx context.Context, u *url.URL) (*url.URL, error) {
	via, err := c.proxy(u)
	if via != nil && c.rules.public {
		err = c.screen(ctx, endpointOf(u))
	}
	return via, err
}

// screen judges a target that a proxy or ssh will resolve again. They may know a name that has no address here.
func (c *Client) screen(ctx context.Context, target endpoint) error {
	if _, err := netip.ParseAddr(target.host); err == nil {
		return c.rules.reach(target)
	}
	_, err := c.resolve(ctx, target, target.host)
	switch {
	case !errors.Is(err, ErrUnavailable):
		return err
	case isPrivateName(target.host):
		return c.rules.admitPrivate(target)
	}
	return nil
}

// LookupHost returns the lowest IPv4 address of a name, or else its lowest IPv6 address,
// so that a render does not change with the order of DNS answers.
func (c *Client) LookupHost(ctx context.Context, name string) (string, error) {
	target := newEndpoint(name, "")
	if address, err := netip.ParseAddr(name); err == nil {
		return address.String(), nil
	}
	switch target.host {
	case "":
		return "", errors.New("cannot look up an empty host name")
	case "localhost":
		return "127.0.0.1", nil
	}
	if err := c.rules.reach(target); err != nil {
		return "", fmt.Errorf("looking up %s: %w", name, err)
	}
	return c.resolve(ctx, target, name)
}

// resolve returns the lowest address of a target, if all of them may be reached. name is its host as it was written.
func (c *Client) resolve(ctx context.Context, target endpoint, name string) (string, error) {
	addresses, err := once(ctx, c.guard(), []any{"addresses", name}, func() ([]netip.Addr, error) {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		addresses, err := c.lookup(ctx, "ip", name)
		if err != nil {
			return nil, unavailable(err)
		}
		return addresses, nil
	})
	if err != nil {
		return "", err
	}
	for i, address := range addresses {
		addresses[i] = address.Unmap()
		if err := c.rules.admit(target, address); err != nil {
			return "", err
		}
	}
	return slices.MinFunc(addresses, netip.Addr.Compare).String(), nil
}
