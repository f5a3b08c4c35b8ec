package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"
)

const dialTimeout = 10 * time.Second

// endpoint is a host in one spelling, and a port. An empty port stands for any.
type endpoint struct{ host, port string }

func newEndpoint(host, port string) endpoint {
	host = strings.TrimSuffix(strings.Trim(host, "[]"), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		host = address.Unmap().String()
	}
	// Only ASCII is folded: ToLower would turn some other letters into those of an allowed name.
	return endpoint{port: port, host: strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, host)}
}

func parseEndpoint(text string) endpoint {
	if host, port, err := net.SplitHostPort(text); err == nil {
		return newEndpoint(host, port)
	}
	return newEndpoint(text, "")
}

func endpointOf(u *url.URL) endpoint {
	usual := map[string]string{"http": "80", "https": "443", "oci": "443", "ssh": "22"}
	return newEndpoint(u.Hostname(), cmp.Or(u.Port(), usual[u.Scheme]))
}

func sameOrigin(a, b *url.URL) bool {
	return (a.Scheme == "http") == (b.Scheme == "http") && endpointOf(a) == endpointOf(b)
}

func (e endpoint) address() string { return net.JoinHostPort(e.host, e.port) }

func (e endpoint) String() string {
	if slices.Contains([]string{"", "22", "80", "443"}, e.port) {
		return e.host
	}
	return e.address()
}

func (e endpoint) loopback() bool {
	address, err := netip.ParseAddr(e.host)
	return e.host == "localhost" || err == nil && address.IsLoopback()
}

// covers reports whether e, an entry of the allow-list, takes in the target.
func (e endpoint) covers(target endpoint) bool {
	if e.port != "" && target.port != "" && e.port != target.port {
		return false
	}
	if strings.HasPrefix(e.host, "*.") {
		return strings.HasSuffix(target.host, e.host[1:])
	}
	return e.host == "*" || e.host == target.host
}

type rules struct {
	allowed []endpoint
	offline bool
}

func newRules(config Config) rules {
	r := rules{offline: config.Offline}
	for _, entry := range config.AllowedHosts {
		r.allowed = append(r.allowed, parseEndpoint(strings.TrimSpace(entry)))
	}
	return r
}

// list applies the allow-list alone, which also binds what is served from the cache.
func (r rules) list(target endpoint) error {
	if len(r.allowed) == 0 || slices.ContainsFunc(r.allowed, func(e endpoint) bool { return e.covers(target) }) {
		return nil
	}
	return forbidden("host %s is not in CMP_ALLOWED_HOSTS", target)
}

// reach says whether the target may be contacted.
func (r rules) reach(target endpoint) error {
	if r.offline {
		return forbidden("CMP_OFFLINE forbids contacting %s", target)
	}
	if err := r.list(target); err != nil {
		return err
	}
	// Behind a proxy nothing else sees the address.
	return r.linkLocal(target)
}

// AllowKeyService says whether sops may send the operator's credentials to a server. Only a host that is listed by
// its own name may get them: anyone can own a name that a pattern covers, and an empty list is no decision.
func (c *Client) AllowKeyService(service *url.URL) error {
	target := endpointOf(service)
	if !c.rules.offline && !c.rules.listsByName(target) {
		return forbidden("its key service %s is not listed by name in CMP_ALLOWED_HOSTS", target)
	}
	return c.rules.reach(target)
}

func (r rules) listsByName(target endpoint) bool {
	return slices.ContainsFunc(r.allowed, func(e endpoint) bool { return e.host == target.host && e.covers(target) })
}

// linkLocal refuses the addresses where clouds hand out a node's credentials, unless the very address is listed.
// A listed name is not enough, because whoever owns the name chooses its address.
func (r rules) linkLocal(target endpoint) error {
	const amazonIPv6Metadata = "fd00:ec2::254"
	address, _ := netip.ParseAddr(target.host)
	guarded := address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast() ||
		address.WithZone("").String() == amazonIPv6Metadata
	if !guarded || r.listsByName(target) {
		return nil
	}
	return forbidden("%s is a link-local address, which is refused unless CMP_ALLOWED_HOSTS lists it", target.host)
}

// dialer judges each resolved address just before connecting, so DNS cannot answer one thing to the check and another
// to the dial.
func (r rules) dialer() *net.Dialer {
	return &net.Dialer{
		Timeout: dialTimeout,
		Control: func(_, address string, _ syscall.RawConn) error { return r.linkLocal(parseEndpoint(address)) },
	}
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
	lowest, err := c.guard().once(ctx, []any{"address", name}, func() ([]byte, error) {
		addresses, err := c.resolve(ctx, name)
		if err != nil {
			return nil, unavailable(err)
		}
		return slices.MinFunc(addresses, netip.Addr.Compare).MarshalText()
	})
	return string(lowest), err
}

func (c *Client) resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	addresses, err := c.lookup(ctx, "ip", name)
	for i, address := range addresses {
		addresses[i] = address.Unmap()
	}
	return addresses, err
}
