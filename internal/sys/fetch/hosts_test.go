package fetch

import (
	"strings"
	"testing"
)

func TestAllowList(t *testing.T) {
	for _, c := range []struct {
		list, url string
		want      bool
	}{
		{"", "https://example.com", true},
		{"*", "https://example.com", true},
		{"example.com", "https://EXAMPLE.com.:8443", true},
		{"other.example,Example.COM", "http://example.com", true},
		{"example.com", "https://a.example.com", false},
		{"example.com", "https://example.com.evil.example", false},
		{"example.com", "https://example.com@evil.example", false},
		{"example.com:443", "https://example.com", true},
		{"example.com:443", "oci://example.com", true},
		{"example.com:443", "http://example.com", false},
		{"*.example.com", "https://a.b.example.com", true},
		{"*.example.com", "https://example.com", false},
		{"*.example.com", "https://badexample.com", false},
		{"*.example.com:8443", "https://a.example.com", false},
		{"::1", "http://[0:0::1]:80", true},
		{"[::1]:81", "http://[::1]", false},
		{"i.example", "https://İ.example", false},
	} {
		u, err := parseURL(c.url)
		check(t, err)
		err = newRules(Config{AllowedHosts: strings.FieldsFunc(c.list, func(r rune) bool { return r == ',' })}).reach(endpointOf(u))
		if (err == nil) != c.want {
			t.Errorf("list %q, %s: got %v, want allowed = %t", c.list, c.url, err, c.want)
		}
	}
}

// Only the dialer's hook is called, so nothing is dialled even if the rule breaks.
func TestLinkLocalIsJudgedOnTheResolvedAddress(t *testing.T) {
	for _, c := range []struct {
		list, address string
		want          bool
	}{
		{"", "192.0.2.1:80", true},
		{"", "169.254.7.7:80", false},
		{"", "[::ffff:169.254.7.7]:80", false},
		{"", "[fe80::7%eth0]:80", false},
		{"", "[fd00:ec2::254]:80", false},
		{"*", "169.254.7.7:80", false},
		{"charts.example", "169.254.7.7:80", false},
		{"169.254.7.7:443", "169.254.7.7:80", false},
		{"* 169.254.7.7", "169.254.7.7:80", true},
	} {
		r := newRules(Config{AllowedHosts: strings.Fields(c.list)})
		err := r.dialer().Control("tcp", c.address, nil)
		if c.want {
			check(t, err)
			continue
		}
		wantError(t, err, "link-local", "CMP_ALLOWED_HOSTS")
		wantError(t, r.reach(parseEndpoint(c.address)), "CMP_ALLOWED_HOSTS")
	}
}

func TestLookupHost(t *testing.T) {
	for _, c := range []struct {
		config              Config
		name, answers, want string
	}{
		{Config{}, "db.example", "2001:db8::1 192.0.2.10 ::ffff:192.0.2.9", "192.0.2.9"},
		{Config{}, "db.example", "2001:db8::2 2001:db8::1", "2001:db8::1"},
		{Config{AllowedHosts: []string{"*.example:443"}}, "db.example", "192.0.2.1", "192.0.2.1"},
		{Config{Offline: true}, "localhost", "", "127.0.0.1"},
		{Config{Offline: true}, "192.0.2.7", "", "192.0.2.7"},
		{Config{Offline: true}, "db.example", "192.0.2.1", "looking up db.example: CMP_OFFLINE forbids contacting db.example"},
		{Config{AllowedHosts: []string{"a.example"}}, "db.example", "192.0.2.1", "looking up db.example: host db.example is not in CMP_ALLOWED_HOSTS"},
		{Config{}, "", "", "cannot look up an empty host name"},
	} {
		client := newClient(t, c.config)
		client.lookup = answering(strings.Fields(c.answers)...)
		got, err := client.LookupHost(t.Context(), c.name)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	_, err := newClient(t, Config{}).LookupHost(t.Context(), "db.example")
	wantError(t, err, "no such host")
}

// However a URL spells its host, a list of one name lets through only that name.
func FuzzAllowList(f *testing.F) {
	for _, seed := range []string{"https://EXAMPLE.com.:8443", "https://example.com@evil.example", "http://[::1]", "https://a.example.com"} {
		f.Add(seed)
	}
	only := newRules(Config{AllowedHosts: []string{"example.com"}})
	f.Fuzz(func(t *testing.T, address string) {
		u, err := parseURL(address)
		if err == nil && only.reach(endpointOf(u)) == nil && !strings.EqualFold(strings.TrimSuffix(u.Hostname(), "."), "example.com") {
			t.Errorf("%q is allowed", u.Hostname())
		}
	})
}
