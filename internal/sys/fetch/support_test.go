package fetch

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

var (
	web    = fetchtest.Chart{Name: "web", Version: "1.2.3"}
	open   = fetchtest.Options{}
	secret = fetchtest.Options{Login: true}
	secure = fetchtest.Options{TLS: true, Login: true}
)

// newClient has an empty home and temporary directory, and asks no DNS server. By default it may reach the mocks.
func newClient(t *testing.T, config Config, variables ...string) *Client {
	t.Helper()
	config.Environ = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}, variables...)
	if config.AllowedHosts == nil {
		config.AllowedHosts = []string{"public", "127.0.0.1", "0.0.0.0", "localhost"}
	}
	c := New(config)
	c.lookup = func(context.Context, string, string) ([]netip.Addr, error) { return nil, errors.New("no such host") }
	return c
}

func answering(addresses ...string) func(context.Context, string, string) ([]netip.Addr, error) {
	return func(context.Context, string, string) (parsed []netip.Addr, _ error) {
		for _, address := range addresses {
			parsed = append(parsed, netip.MustParseAddr(address))
		}
		return parsed, nil
	}
}

// wantError also checks, for every error that any test expects, that it is one line and holds no credential.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
	for _, part := range []string{"\n", fetchtest.Username, fetchtest.Password, basicToken()} {
		if strings.Contains(err.Error(), part) {
			t.Errorf("error %q holds %q", err, part)
		}
	}
}

func basicToken() string {
	return base64.StdEncoding.EncodeToString([]byte(fetchtest.Username + ":" + fetchtest.Password))
}

func pullWeb(t *testing.T, c *Client, repository string) error {
	t.Helper()
	archive, err := c.Chart(t.Context(), Chart{Repository: repository, Name: web.Name, Version: web.Version})
	if err == nil && !bytes.Equal(archive.Data, web.Archive()) {
		t.Errorf("got %d bytes that are not the chart", len(archive.Data))
	}
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantUntouched(t *testing.T, s *fetchtest.Server) {
	t.Helper()
	if requests := s.Requests(); len(requests) > 0 {
		t.Errorf("%s got a request for %s", s.Host, requests[0].URL)
	}
}
