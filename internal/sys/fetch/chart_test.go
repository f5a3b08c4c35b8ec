package fetch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestVersionSelection(t *testing.T) {
	var charts []fetchtest.Chart
	for _, version := range strings.Fields("1.2.3 1.10.0 1.9.0 2.0.0-rc.1 0.1.0+build.5 1.2.4 v0.5.0") {
		charts = append(charts, fetchtest.Chart{Name: "web", Version: version})
	}
	repository, registry := fetchtest.NewChartRepository(t, open, charts...).URL, fetchtest.NewRegistry(t, open, charts...).OCI()
	c := newClient(t, Config{})
	for _, test := range []struct {
		version             string
		devel               bool
		indexed, inRegistry string
	}{
		{"", false, "1.10.0", "1.10.0"},
		{"", true, "2.0.0-rc.1", "2.0.0-rc.1"},
		{"1.2.3", true, "1.2.3", "1.2.3"},
		{"=1.2.3", false, "1.2.3", "1.2.3"},
		{"~1.2.0", false, "1.2.4", "1.2.4"},
		{">=1 <1.10", false, "1.9.0", "1.9.0"},
		{"2.x", false, "the newest are 2.0.0-rc.1, 1.10.0, 1.9.0", "the newest are 2.0.0-rc.1, 1.10.0, 1.9.0"},
		{"^2.0.0-0", false, "2.0.0-rc.1", "2.0.0-rc.1"},
		{"0.1.0+build.5", false, "0.1.0+build.5", "0.1.0+build.5"},
		{"0.1.x", false, "0.1.0+build.5", "0.1.0+build.5"},
		{"v0.5.0", false, "v0.5.0", "v0.5.0"},
		{"0.5.0", false, "v0.5.0", "404 Not Found"},
		{"1.2", false, "1.2.4", "404 Not Found"},
		{"latest", false, "neither a version nor a range", "neither a version nor a range"},
	} {
		for from, want := range map[string]string{repository: test.indexed, registry: test.inRegistry} {
			archive, err := c.Chart(t.Context(), Chart{Repository: from, Name: "web", Version: test.version, Devel: test.devel})
			if strings.Contains(want, " ") {
				wantError(t, err, want)
			} else if !bytes.Equal(archive.Data, fetchtest.Chart{Name: "web", Version: want}.Archive()) {
				t.Errorf("%s %q: did not get %s: %v", from, test.version, want, err)
			}
		}
	}
}

func TestIndexIsFetchedOnce(t *testing.T) {
	s := fetchtest.NewChartRepository(t, open, web)
	c := newClient(t, Config{})
	check(t, pullWeb(t, c, s.URL+"/"))
	_, err := c.Chart(t.Context(), Chart{Repository: s.URL, Name: "webb"})
	wantError(t, err, s.URL+" has no such chart; did you mean web?")
	if got := len(s.Requests()); got != 2 {
		t.Errorf("%d requests, want the index and the archive", got)
	}
}

func TestRepositoryLogin(t *testing.T) {
	s := fetchtest.NewChartRepository(t, secure, web)
	listed := fetchtest.Repositories(t, s.Entry("private"))
	for _, repository := range []string{s.URL, s.URL + "/", s.URL + "/below", "@private", "alias:private"} {
		check(t, pullWeb(t, newClient(t, Config{}, listed), repository))
	}
	check(t, pullWeb(t, newClient(t, Config{}, s.ArgoCA()), s.LoginURL(fetchtest.Password)))

	wantError(t, pullWeb(t, newClient(t, Config{}, s.ArgoCA(), "HOME=/home/x", "XDG_CONFIG_HOME=/config"), s.URL),
		s.Host+" answered 401 Unauthorized: mount a repositories.yaml that lists "+s.Host+" with a username and password at /config/helm/repositories.yaml")
	wrong := fetchtest.Repositories(t, strings.Replace(s.Entry("private"), fetchtest.Password, fetchtest.Password+"x", 1))
	wantError(t, pullWeb(t, newClient(t, Config{}, wrong), s.URL), s.Host+" answered 401", "refused the username and password")
	elsewhere := fetchtest.Repositories(t, strings.Replace(s.Entry("private"), s.URL, s.URL+"/team", 1))
	for _, path := range []string{"", "/teams", "/team/../other"} {
		wantError(t, pullWeb(t, newClient(t, Config{}, elsewhere, s.ArgoCA()), s.URL+path), "401", "mount")
	}
	wantError(t, pullWeb(t, newClient(t, Config{}, listed), "@other"), `no Helm repository is named "other"`)
	wantError(t, pullWeb(t, newClient(t, Config{}, listed), "private"), "must start with")
	wantError(t, pullWeb(t, newClient(t, Config{}, fetchtest.Repositories(t, fetchtest.Password)), s.URL), "not a valid Helm repositories file")
}

func TestRepositoriesFileAsPeopleSaveIt(t *testing.T) {
	home := t.TempDir()
	fetchtest.WriteFile(t, filepath.Join(home, "repositories.yaml"), "\ufeffrepositories:\r\n- name: a\r\n  url: https://a.example\r\n  password: 0123")
	c := newClient(t, Config{}, "HELM_CONFIG_HOME="+home)
	if entry, err := c.named("a"); entry.Password != "0123" {
		t.Errorf("got %+v, %v", entry, err)
	}
	for repository, want := range map[string]string{"@a": "https://a.example", "alias:a": "https://a.example", "file://../a": "file://../a", "": ""} {
		if got, err := c.RepositoryURL(repository); got != want || err != nil {
			t.Errorf("%q: got %q, %v", repository, got, err)
		}
	}
}

func TestRepositoryTLSSettings(t *testing.T) {
	s := fetchtest.NewChartRepository(t, fetchtest.Options{TLS: true, ClientCertificate: true}, web)
	pull := func(settings string) error {
		return pullWeb(t, newClient(t, Config{}, fetchtest.Repositories(t, fmt.Sprintf("{name: a, url: %q, %s}", s.URL, settings))), "@a")
	}
	pair := fmt.Sprintf("certFile: %q, keyFile: %q, ", s.CertFile, s.KeyFile)
	check(t, pull(pair+"caFile: "+s.CAFile))
	check(t, pull(pair+"insecure_skip_tls_verify: true"))
	wantError(t, pull("caFile: "+s.CAFile), s.URL)
	wantError(t, pull(pair+"caFile: /absent"), "caFile for 127.0.0.1", "/absent")
	wantError(t, pull(pair+"caFile: "+s.KeyFile), "holds no PEM certificate")
}

func TestLoginStaysWithItsHost(t *testing.T) {
	store := fetchtest.NewChartRepository(t, open, web)
	pointing := fetchtest.NewChartRepository(t, secret, fetchtest.Chart{Name: web.Name, Version: web.Version, URL: store.URL + "/" + web.File()})
	redirecting := fetchtest.NewChartRepository(t, secret, web)
	redirecting.Break(".tgz", fetchtest.Redirect(store))
	for _, s := range []*fetchtest.Server{pointing, redirecting} {
		// A redirect loses the login even under pass_credentials_all, as in Helm.
		passes := fmt.Sprintf("{pass_credentials_all: %t, ", s == redirecting)
		listed := fetchtest.Repositories(t, strings.Replace(s.Entry("a"), "{", passes, 1))
		check(t, pullWeb(t, newClient(t, Config{}, listed), "@a"))
		check(t, pullWeb(t, newClient(t, Config{}), s.LoginURL(fetchtest.Password)))
		wantError(t, pullWeb(t, newClient(t, Config{AllowedHosts: []string{s.Host}}, listed), "@a"), store.Host+" is not in CMP_ALLOWED_HOSTS")
	}
	if store.SawCredentials() {
		t.Error("the login reached the archive's host")
	}

	private := fetchtest.NewChartRepository(t, secret, web)
	redirecting.Break(".tgz", fetchtest.Redirect(private))
	wantError(t, pullWeb(t, newClient(t, Config{}, fetchtest.Repositories(t, redirecting.Entry("a"))), "@a"), "lists "+private.Host+" with a username")
	check(t, pullWeb(t, newClient(t, Config{}, fetchtest.Repositories(t, redirecting.Entry("a"), private.Entry("b"))), "@a"))
}

func TestRelativeURLsKeepTheRepositorysPathAndQuery(t *testing.T) {
	s := fetchtest.NewChartRepository(t, open, web)
	check(t, pullWeb(t, newClient(t, Config{}), s.URL+"/group%2Fproject?sig=x"))
	if got, want := s.Requests()[1].RequestURI, "/group%2Fproject/web-1.2.3.tgz?sig=x"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestArchiveLabelledAsGzipEncodedStaysPacked(t *testing.T) {
	s := fetchtest.NewChartRepository(t, open, web)
	s.Break(".tgz", func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
		w.Header().Set("Content-Encoding", "gzip")
		healthy.ServeHTTP(w, r)
	})
	check(t, pullWeb(t, newClient(t, Config{}), s.URL))
}

func TestDamagedDownloadIsRefusedAndNotCached(t *testing.T) {
	whole := web.Archive()
	for _, test := range []struct {
		path  string
		fault fetchtest.Fault
		want  string
	}{
		{"index.yaml", fetchtest.Status(http.StatusNotFound), "/index.yaml: 127.0.0.1"},
		{"index.yaml", fetchtest.CutShort, "cut short"},
		{"index.yaml", fetchtest.Body([]byte("<html>Log in</html>")), "is not a chart index"},
		{"index.yaml", fetchtest.Body(nil), "is not a chart index"},
		{".tgz", fetchtest.Status(http.StatusNotFound), "404 Not Found"},
		{".tgz", fetchtest.CutShort, "cut short"},
		{".tgz", fetchtest.Body(whole[:len(whole)-3]), "not a whole chart archive"},
		{".tgz", fetchtest.Body([]byte("<html>Log in</html>")), "not a whole chart archive"},
		{"/manifests/", fetchtest.Status(http.StatusNotFound), "web:1.2.3: 127.0.0.1"},
		{"/manifests/", fetchtest.CutShort, "cut short"},
		{"/blobs/", fetchtest.CutShort, "cut short"},
		{"/blobs/", fetchtest.Body(make([]byte, len(whole))), "digest"},
	} {
		s := fetchtest.NewChartRepository(t, open, web)
		repository := s.URL
		if strings.HasPrefix(test.path, "/") {
			s = fetchtest.NewRegistry(t, open, web)
			repository = s.OCI()
		}
		config := Config{CacheDir: t.TempDir()}
		s.Break(test.path, test.fault)
		wantError(t, pullWeb(t, newClient(t, config), repository), "version 1.2.3: ", test.want)
		s.Break(test.path, nil)
		check(t, pullWeb(t, newClient(t, config), repository))
	}
}

func TestRegistryLogin(t *testing.T) {
	s := fetchtest.NewRegistry(t, secure, web)
	pull := func(variables ...string) error {
		return pullWeb(t, newClient(t, Config{}, append(variables, s.ArgoCA())...), s.OCI())
	}
	file := func(name, text string) string { return fetchtest.WriteFile(t, filepath.Join(t.TempDir(), name), text) }
	helm := func(text string) string { return "HELM_REGISTRY_CONFIG=" + file("config.json", text) }
	good := fetchtest.DockerConfig(s.Host, fetchtest.Password)
	docker := "DOCKER_CONFIG=" + filepath.Dir(file("config.json", good))

	check(t, pull(helm(good)))
	// Helm cannot read a config with a byte-order mark either.
	wantError(t, pull(helm("\ufeff"+good)), "401", "config.json is malformed")
	check(t, pull(helm(""), docker))
	check(t, pull(helm(fetchtest.DockerConfig("other.example", "x")), docker))
	check(t, pull(fetchtest.Repositories(t, s.Entry("a"))))
	wantError(t, pull("HOME=/home/x", "HELM_CONFIG_HOME=/helm"),
		s.Host+" answered 401 Unauthorized: mount a config.json with a login for "+s.Host+" at /helm/registry/config.json or /home/x/.docker/config.json")
	wantError(t, pull(helm(fetchtest.DockerConfig("127.0.0.1:1", fetchtest.Password))), "401", "a login for "+s.Host)
	wantError(t, pull(helm(fetchtest.DockerConfig(s.Host, "wrong")), docker), "401", "refused the credentials")
	wantError(t, pull(helm("{"+fetchtest.Password)), "401", "config.json is malformed")

	helper := file("docker-credential-test", fmt.Sprintf("#!/bin/sh\necho '{\"Username\": %q, \"Secret\": %q}'\n", fetchtest.Username, fetchtest.Password))
	t.Setenv("PATH", filepath.Dir(helper)+":"+os.Getenv("PATH"))
	check(t, pull(helm(`{"credsStore": "test"}`)))
}

func TestRegistryLoginStaysOffTheBlobStore(t *testing.T) {
	s, store := fetchtest.NewRegistry(t, secret, web), fetchtest.NewRegistry(t, open, web)
	s.Break("/blobs/", fetchtest.Redirect(store))
	listed := fetchtest.Repositories(t, strings.Replace(s.Entry("a"), s.URL, s.OCI(), 1))
	check(t, pullWeb(t, newClient(t, Config{}, listed), "@a"))
	if len(store.Requests()) == 0 || store.SawCredentials() {
		t.Error("the blob store must be asked, and see no credential")
	}
}

func TestIndexThatPointsIntoARegistry(t *testing.T) {
	registry := fetchtest.NewRegistry(t, open, web)
	s := fetchtest.NewChartRepository(t, open, fetchtest.Chart{Name: web.Name, Version: web.Version, URL: registry.OCI() + "/web:1.2.3"})
	check(t, pullWeb(t, newClient(t, Config{}), s.URL))
}

func TestChartByDigest(t *testing.T) {
	s := fetchtest.NewRegistry(t, open, web)
	c := newClient(t, Config{})
	manifest, err := c.Get(t.Context(), s.URL+"/v2/charts/web/manifests/1.2.3")
	check(t, err)
	archive, err := c.Chart(t.Context(), Chart{Repository: s.OCI(), Name: fmt.Sprintf("web@sha256:%x", sha256.Sum256(manifest))})
	if !bytes.Equal(archive.Data, web.Archive()) {
		t.Errorf("did not get the chart: %v", err)
	}
}

func TestImageIsNotAChart(t *testing.T) {
	s := fetchtest.NewRegistry(t, open, web)
	s.Break("/manifests/", func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
		chart := httptest.NewRecorder()
		healthy.ServeHTTP(chart, r)
		w.Header().Set("Content-Type", chart.Header().Get("Content-Type"))
		_, _ = w.Write(bytes.ReplaceAll(chart.Body.Bytes(), []byte(chartLayer), []byte("application/vnd.oci.image.layer.v1.tar")))
	})
	wantError(t, pullWeb(t, newClient(t, Config{}), s.OCI()), "it is not a Helm chart")
}
