package fetch

import (
	"errors"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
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

// Only the rule is called, so nothing is dialled even if it breaks.
func TestAddressesOfAName(t *testing.T) {
	const public = "192.0.2.1 100.63.0.1 100.128.0.1 172.32.0.1 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::c000:201 2002:c000:201::"
	const private = "127.9.9.9 ::1 10.0.0.1 172.31.0.1 192.168.0.1 100.64.0.1 100.127.0.1 0.0.0.0 0.1.2.3 :: 224.0.0.1 ff0e::1 " +
		"255.255.255.255 240.0.0.1 198.18.0.1 fd12::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 2002:a00:1:: 2001::1"
	const metadata = "169.254.7.7 ::ffff:169.254.7.7 64:ff9b::a9fe:707 fe80::7%eth0 fd00:ec2::254 100.100.100.200"
	for list, allowed := range map[string]string{
		"":                          public,
		"public other.example":      public,
		"public a.example:443":      public,
		"public a.example":          public + " " + private,
		"*.example":                 public + " " + private,
		"*":                         public + " " + private,
		"public 10.0.0.1":           public + " 10.0.0.1 ::ffff:10.0.0.1",
		"public 169.254.7.7:443":    public,
		"public 100.100.100.200:80": public + " 100.100.100.200",
	} {
		r := newClient(t, Config{AllowedHosts: strings.Fields(list)}).rules
		for address := range strings.FieldsSeq(public + " " + private + " " + metadata) {
			err := r.admit(endpoint{"a.example", "80"}, netip.MustParseAddr(address))
			if want := slices.Contains(strings.Fields(allowed), address); want != (err == nil) || !want && !errors.Is(err, ErrForbidden) {
				t.Errorf("list %q, %s: got %v", list, address, err)
			}
		}
	}
}

func TestChosenHostsStayOpenUnderPublic(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		"helm/repositories.yaml": "repositories: [{name: a, url: 'https://charts.corp/a'}]",
		".docker/config.json":    `{"auths": {"oci.corp:5000": {}}, "credHelpers": {"helped.corp": "x"}}`,
		".netrc":                 "machine netrc.corp login a password b",
		".git-credentials":       "https://a:b@stored.corp\n",
		".gitconfig":             "[credential \"https://login.corp\"]\nhelper = x\n[url \"git@instead.corp:\"]\ninsteadOf = x\n",
		".ssh/known_hosts":       "known.corp,[other.corp]:2222 ssh-ed25519 AAAA\n",
		".ssh/config":            "Host alias *\n  HostName hidden.corp\n",
		"tls/ca.corp":            "",
	} {
		fetchtest.WriteFile(t, filepath.Join(home, name), text)
	}
	const chosen = "own.corp:22 own.corp:443 127.0.0.1:3000 charts.corp:443 oci.corp:5000 helped.corp:443 netrc.corp:443 " +
		"stored.corp:443 login.corp:443 instead.corp:22 known.corp:22 other.corp:2222 alias:22 ca.corp:8443"
	const others = " own.corp:9090 127.0.0.1:80 a.own.corp:443 charts.corp:9090 known.corp:80 any.corp:22"
	for _, list := range []string{"public", "a.example"} {
		config := Config{AllowedHosts: []string{list}, OwnRepositories: []string{"git@own.corp:a/b", "http://127.0.0.1:3000/a", "/a"}}
		r := newClient(t, config, "HOME="+home, "HELM_CONFIG_HOME="+home+"/helm", "ARGOCD_TLS_DATA_PATH="+home+"/tls").rules
		for host := range strings.FieldsSeq(chosen + others) {
			err := r.admit(parseEndpoint(host), netip.MustParseAddr("10.0.0.1"))
			if want := list == "public" && slices.Contains(strings.Fields(chosen), host); want != (err == nil) {
				t.Errorf("list %s, %s: got %v", list, host, err)
			}
		}
	}
}

// The proxy leads to the one server whatever it is asked for, and the ssh program connects to nothing.
func TestNamesThatAProxyOrSSHResolves(t *testing.T) {
	s := fileServer(t, open)
	variables := []string{"HTTP_PROXY=" + fetchtest.NewProxy(t, s).LoginURL(fetchtest.Password), "GIT_SSH=false"}
	for _, test := range []struct {
		host, answers string
		want          bool
	}{
		{"a.example", "192.0.2.1", true}, {"a.example", "", true}, {"a.example", "192.0.2.1 10.0.0.1", false},
		{"db", "", false}, {"db.team.svc", "", false}, {"a.localhost", "", false}, {"127.1", "", false}, {"0x7f.0x1", "", false},
	} {
		c := newClient(t, Config{AllowedHosts: []string{"public"}}, variables...)
		if test.answers != "" {
			c.lookup = answering(strings.Fields(test.answers)...)
		}
		if test.want {
			check(t, getFile(t, c, "http://"+test.host))
			continue
		}
		_, overSSH := c.Clone(t.Context(), GitBase{URL: "git@" + test.host + ":a/b"})
		_, overHTTP := c.Clone(t.Context(), GitBase{URL: "http://" + test.host + "/a/b"})
		for _, err := range []error{getFile(t, c, "http://"+test.host), overSSH, overHTTP} {
			if wantError(t, err, "is not public"); !errors.Is(err, ErrForbidden) {
				t.Errorf("%v is not ErrForbidden", err)
			}
		}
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
		{Config{}, "db.example", "10.0.0.1", "host db.example is not public; to allow it, add db.example to CMP_ALLOWED_HOSTS"},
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
