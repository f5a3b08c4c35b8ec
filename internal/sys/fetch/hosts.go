package fetch

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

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
	usual := map[string]string{
		"http": "80", "https": "443", "oci": "443", "ssh": "22", "socks5": "1080", "socks5h": "1080",
	}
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

// is reports whether an entry names this very host, and its port or none.
func (e endpoint) is(entry endpoint) bool {
	return e.host == entry.host && (e.port == "" || entry.port == "" || e.port == entry.port)
}

// fits is like is, but the entry may be * or *.suffix.
func (e endpoint) fits(entry endpoint) bool {
	if entry.host == "*" || strings.HasPrefix(entry.host, "*.") && strings.HasSuffix(e.host, entry.host[1:]) {
		entry.host = e.host
	}
	return e.is(entry)
}

// within reports whether an address, or the IPv4 address that it leads to, lies in one of the ranges.
func within(address netip.Addr, ranges ...string) bool {
	address = address.Unmap().WithZone("")
	switch raw := address.As16(); {
	case netip.MustParsePrefix("64:ff9b::/96").Contains(address): // NAT64
		address = netip.AddrFrom4([4]byte(raw[12:]))
	case netip.MustParsePrefix("2002::/16").Contains(address): // 6to4
		address = netip.AddrFrom4([4]byte(raw[2:6]))
	}
	return slices.ContainsFunc(ranges, func(text string) bool { return netip.MustParsePrefix(text).Contains(address) })
}

// isPublic also leaves out the reserved ranges from which clusters take the addresses of pods and Services.
func isPublic(address netip.Addr) bool {
	return within(address, "0.0.0.0/0", "2000::/3") && !within(address,
		"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24",
		"192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3", "2001::/32")
}

// isMetadata tells the addresses where clouds hand out a node's credentials: link-local ones, and those of Amazon,
// Alibaba and Azure.
func isMetadata(address netip.Addr) bool {
	return within(address, "169.254.0.0/16", "fe80::/10", "fd00:ec2::254/128", "100.100.100.200/32", "168.63.129.16/32")
}

// isPrivateName tells a name that public DNS cannot hold. Other resolvers take one such as 127.1 for an address.
func isPrivateName(host string) bool {
	dot := strings.LastIndex(host, ".")
	last := host[dot+1:]
	isWord := last != "" && 'a' <= last[0] && last[0] <= 'z'
	return dot < 0 || !isWord || slices.Contains([]string{"localhost", "localdomain", "local", "internal", "svc"}, last)
}
