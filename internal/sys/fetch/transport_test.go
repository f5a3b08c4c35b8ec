package fetch

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func fileServer(t *testing.T, options fetchtest.Options) *fetchtest.Server {
	return fetchtest.NewServer(t, options, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the file") }))
}

func getFile(t *testing.T, c *Client, url string) error {
	t.Helper()
	body, err := c.Get(t.Context(), url)
	if err == nil && string(body) != "the file" {
		t.Errorf("got %q", body)
	}
	return err
}

func TestGetNamesTheFaultAndNotTheSecrets(t *testing.T) {
	s := fileServer(t, open)
	for want, fault := range map[string]fetchtest.Fault{
		"answered 404 Not Found":           fetchtest.Status(http.StatusNotFound),
		"answered 204 No Content":          fetchtest.Status(http.StatusNoContent),
		"answered 503 Service Unavailable": fetchtest.Status(http.StatusServiceUnavailable),
		"cut short after 4 bytes":          fetchtest.CutShort,
		"redirects":                        fetchtest.Redirect(s),
		"file:///x is not an http or https URL": func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, "file:///x", http.StatusFound)
		},
	} {
		s.Break("/f", fault)
		wantError(t, getFile(t, newClient(t, Config{}), s.LoginURL(fetchtest.Password)+"/f?token="+fetchtest.Password), "fetching "+s.URL+"/f: ", want)
	}
	wantError(t, getFile(t, newClient(t, Config{}), s.LoginURL("a/"+fetchtest.Password)+"/f"), "is not a valid URL")
}

func TestSilentServerTimesOut(t *testing.T) {
	s := fileServer(t, open)
	for _, fault := range []fetchtest.Fault{fetchtest.Hang, fetchtest.Stall} {
		s.Break("/", fault)
		c := newClient(t, Config{})
		c.stall = 100 * time.Millisecond
		wantError(t, getFile(t, c, s.URL), s.Host+" sent nothing for 100ms")
	}
}

func TestBusyServerIsTriedAgain(t *testing.T) {
	s := fileServer(t, open)
	s.Break("/", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		s.Break("/", nil)
		w.WriteHeader(http.StatusTooManyRequests)
	})
	check(t, getFile(t, newClient(t, Config{}), s.URL))
}

func TestSizeLimitCountsUnpackedBytes(t *testing.T) {
	s := fileServer(t, open)
	large := make([]byte, 1<<20+1)
	for _, fault := range []fetchtest.Fault{
		fetchtest.Body(large),
		func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Content-Length", "2000000")
		},
		func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			_, _ = zipped.Write(large)
			zipped.Close()
		},
	} {
		s.Break("/", fault)
		u, _ := parseURL(s.URL)
		g := newClient(t, Config{}).guard()
		g.limit = 1 << 20
		err := g.get(t.Context(), u, http.Header{}, new(bytes.Buffer))
		wantError(t, err, "larger than the limit of 1 MiB")
	}
}

func TestRedirectCarriesNoSecretToAnotherPort(t *testing.T) {
	first, second := fileServer(t, secret), fileServer(t, open)
	first.Break("/", fetchtest.Redirect(second))
	client := newClient(t, Config{}).guard().httpClient()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, first.URL+"/?token=x", nil)
	request.SetBasicAuth(fetchtest.Username, fetchtest.Password)
	response, err := client.Do(request)
	check(t, err)
	response.Body.Close()
	if got := second.Requests()[0]; second.SawCredentials() || got.Referer() != "" {
		t.Errorf("the second server saw %v", got.Header)
	}

	first.Break("/", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, second.URL, http.StatusTemporaryRedirect)
	})
	if response, err = client.Post(first.LoginURL(fetchtest.Password), "text/plain", strings.NewReader("a refresh token")); err == nil {
		response.Body.Close()
	}
	wantError(t, withoutURL(err), "redirected a login to another host")
}

func TestPrivateCA(t *testing.T) {
	s := fileServer(t, fetchtest.Options{TLS: true})
	remote := fetchtest.NewGitRemote(t, fetchtest.Options{TLS: true})
	remote.Commit("org/app.git", map[string]string{"f": "main"})
	for server, reach := range map[*fetchtest.Server]func(*Client, string) error{
		s:             func(c *Client, url string) error { return getFile(t, c, url) },
		remote.Server: func(c *Client, url string) error { return cloneHas(t, c, url+"/org/app.git", "f", "main") },
	} {
		wantError(t, reach(newClient(t, Config{}), server.URL), "certificate of "+server.Host, "mount its CA as /app/config/tls/127.0.0.1")
		for _, variable := range []string{server.ArgoCA(), "SSL_CERT_FILE=" + server.CAFile, "SSL_CERT_DIR=/absent:" + filepath.Dir(server.CAFile)} {
			check(t, reach(newClient(t, Config{}, variable), server.URL))
		}
		otherName := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
		wantError(t, reach(newClient(t, Config{}, server.ArgoCA()), otherName), "certificate of localhost")
	}
}

func TestProxy(t *testing.T) {
	for variable, options := range map[string]fetchtest.Options{"http_proxy=": open, "HTTPS_PROXY=": {TLS: true}} {
		s, remote := fileServer(t, options), fetchtest.NewGitRemote(t, options)
		remote.Commit("org/app.git", map[string]string{"f": "main"})
		for server, reach := range map[*fetchtest.Server]func(*Client) error{
			s:             func(c *Client) error { return getFile(t, c, s.ProxiedURL()) },
			remote.Server: func(c *Client) error { return cloneHas(t, c, remote.ProxiedURL()+"/org/app.git", "f", "main") },
		} {
			proxy := fetchtest.NewProxy(t, server)
			through, ca := variable+proxy.LoginURL(fetchtest.Password), "SSL_CERT_FILE="+server.CAFile
			wantError(t, reach(newClient(t, Config{AllowedHosts: []string{proxy.Host}}, through, ca)), "is not in CMP_ALLOWED_HOSTS")
			check(t, reach(newClient(t, Config{}, through, ca, "NO_PROXY=0.0.0.0")))
			wantUntouched(t, proxy)

			check(t, reach(newClient(t, Config{AllowedHosts: []string{"0.0.0.0"}}, through, ca)))
			if len(proxy.Requests()) == 0 {
				t.Errorf("%s was not used", variable)
			}
			wantError(t, reach(newClient(t, Config{}, variable+proxy.LoginURL(fetchtest.Password+"x"), ca)), "407")
		}
	}
}
