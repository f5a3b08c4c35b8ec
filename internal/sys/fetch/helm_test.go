package fetch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

// unusualStore serves the chart web in a way that Helm copes with.
type unusualStore struct {
	repository, version string
	// entry is the repository's in repositories.yaml, if it needs one.
	entry   string
	warning string
}

func unusualStores() map[string]func(*testing.T) unusualStore {
	withIndex := func(t *testing.T, entries ...string) *fetchtest.Server {
		s := fetchtest.NewChartRepository(t, open, web, fetchtest.Chart{Name: "web", Version: "1.9.0"})
		index := "{apiVersion: v1, entries: {web: [" + strings.Join(entries, ", ") + "]}}"
		s.Break("index.yaml", fetchtest.Body([]byte(index)))
		return s
	}
	const sound = "{name: web, version: 1.2.3, urls: [web-1.2.3.tgz]}"
	stores := map[string]func(*testing.T) unusualStore{
		"a stale digest": func(t *testing.T) unusualStore {
			s := withIndex(t, strings.Replace(sound, "{", "{digest: "+strings.Repeat("a", 64)+", ", 1))
			return unusualStore{repository: s.URL, version: "1.2.3", warning: "the index is stale"}
		},
		"a server that needs Accept": func(t *testing.T) unusualStore {
			s := fetchtest.NewChartRepository(t, open, web)
			s.Break(".tgz", func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
				if !strings.Contains(r.Header.Get("Accept"), "application/octet-stream") {
					healthy = http.NotFoundHandler()
				}
				healthy.ServeHTTP(w, r)
			})
			return unusualStore{repository: s.URL, version: "1.2.3"}
		},
		"pass_credentials_all": func(t *testing.T) unusualStore {
			elsewhere := web
			elsewhere.URL = fetchtest.NewChartRepository(t, secret, web).URL + "/" + web.File()
			s := fetchtest.NewChartRepository(t, secret, elsewhere)
			entry := strings.Replace(s.Entry("a"), "{", "{pass_credentials_all: true, ", 1)
			return unusualStore{repository: s.URL, version: "1.2.3", entry: entry}
		},
		"a URL that starts with a slash": func(t *testing.T) unusualStore {
			s := withIndex(t, strings.Replace(sound, "[web", "[/web", 1))
			s.Break(".tgz", func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
				if !strings.HasPrefix(r.URL.Path, "/team/") {
					healthy = http.NotFoundHandler()
				}
				healthy.ServeHTTP(w, r)
			})
			return unusualStore{repository: s.URL + "/team", version: "1.2.3", entry: "{name: a, url: " + s.URL +
				"/team}"}
		},
		"an image index": func(t *testing.T) unusualStore {
			s := fetchtest.NewRegistry(t, open, web)
			manifest := send(t, http.MethodGet, s.URL+"/v2/charts/web/manifests/1.2.3", "", nil)
			const indexType = "application/vnd.oci.image.index.v1+json"
			index := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "manifests": [
				{"mediaType": "application/vnd.oci.image.manifest.v1+json", "digest": "sha256:%x", "size": %d}]}`,
				indexType, sha256.Sum256(manifest), len(manifest))
			send(t, http.MethodPut, s.URL+"/v2/charts/web/manifests/1.2.3", indexType, index)
			return unusualStore{repository: s.OCI(), version: "1.2.3"}
		},
	}
	for name, fields := range map[string]string{
		"no name":           "name: ''",
		"an unknown type":   "name: web, type: plugin",
		"a null maintainer": "name: web, maintainers: [null]",
		"a null dependency": "name: web, dependencies: [null]",
		"a bad alias":       "name: web, dependencies: [{name: a, alias: a.b}]",
	} {
		stores["a newer entry with "+name] = func(t *testing.T) unusualStore {
			s := withIndex(t, "{"+fields+", version: 1.9.0, urls: [web-1.9.0.tgz]}", sound)
			return unusualStore{repository: s.URL, version: "^1", entry: "{name: a, url: " + s.URL + "}"}
		}
	}
	return stores
}

func send(t *testing.T, method, address, contentType string, body []byte) []byte {
	request, err := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(body))
	check(t, err)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode > http.StatusCreated {
		t.Fatalf("%s %s: %s, %v", method, address, response.Status, err)
	}
	return answer
}

func TestUnusualStores(t *testing.T) {
	for name, start := range unusualStores() {
		t.Run(name, func(t *testing.T) {
			store := start(t)
			c := newClient(t, Config{CacheDir: t.TempDir()}, fetchtest.Repositories(t, store.entry))
			for range 2 {
				archive, err := c.Chart(t.Context(), Chart{Repository: store.repository, Name: "web",
					Version: store.version})
				if !bytes.Equal(archive.Data, web.Archive()) {
					t.Fatalf("did not get the chart: %v", err)
				}
				if !strings.Contains(archive.Warning, store.warning) || store.warning == "" && archive.Warning != "" {
					t.Errorf("the warning is %q, want %q", archive.Warning, store.warning)
				}
			}
		})
	}
}

func TestHelmGetsTheSameFromUnusualStores(t *testing.T) {
	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("helm is not on PATH")
	}
	for name, start := range unusualStores() {
		t.Run(name, func(t *testing.T) {
			store, dir := start(t), t.TempDir()
			fetchtest.WriteFile(t, filepath.Join(dir, "Chart.yaml"), fmt.Sprintf(
				"{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: web, version: %q, repository: %q}]}",
				store.version, store.repository))
			helm := exec.Command("helm", "dependency", "update", "--plain-http", dir)
			helm.Env = []string{"HOME=" + t.TempDir(), fetchtest.Repositories(t, store.entry)}
			output, err := helm.CombinedOutput()
			if got, _ := os.ReadFile(filepath.Join(dir, "charts", web.File())); !bytes.Equal(got, web.Archive()) {
				t.Errorf("helm did not get the chart: %v\n%s", err, output)
			}
		})
	}
}

func TestMovingTagIsNeverCached(t *testing.T) {
	newer := fetchtest.Chart{Name: "web", Version: "1.3.0"}
	s, dir := fetchtest.NewRegistry(t, open, web, newer), t.TempDir()
	manifests := s.URL + "/v2/charts/web/manifests/"
	for _, chart := range []fetchtest.Chart{web, newer} {
		manifest := send(t, http.MethodGet, manifests+chart.Version, "", nil)
		send(t, http.MethodPut, manifests+"1", "application/vnd.oci.image.manifest.v1+json", manifest)
		archive, err := newClient(t, Config{CacheDir: dir}).Chart(t.Context(), Chart{Repository: s.OCI(),
			Name: "web", Version: "1"})
		if !bytes.Equal(archive.Data, chart.Archive()) {
			t.Errorf("did not get %s: %v", chart.Version, err)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for asked, want := range map[string]time.Duration{
		"5": 5 * time.Second, "0": 0, "3600": -1, "Mon, 02 Jan 2006 15:04:05 GMT": 0,
		"Thu, 02 Jan 2206 15:04:05 GMT": -1,
	} {
		for _, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
			response := &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {asked}}}
			wait, err := whenBusy{}.Retry(0, response, nil)
			if check(t, err); want == -1 && wait >= 0 || want >= 0 && wait != want {
				t.Errorf("after %d with %s it waits %s", status, asked, wait)
			}
		}
	}
}
