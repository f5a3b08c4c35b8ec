package fetchtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"gopkg.in/yaml.v3"
)

// Chart is a chart whose one ConfigMap is named after the chart or its alias, and tells its version and the cluster's.
type Chart struct {
	Name, Version string
	// URL, if set, is where the index says that the archive is.
	URL string
}

// Archive packs the chart, always to the same bytes.
func (c Chart) Archive() []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	add := func(name, text string) error {
		err := archive.WriteHeader(&tar.Header{Name: c.Name + "/" + name, Mode: 0o644, Size: int64(len(text))})
		must(io.WriteString(archive, text))
		return err
	}
	err := errors.Join(
		add("Chart.yaml", fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", c.Name, c.Version)),
		add("values.yaml", "greeting: hello\n"),
		add("templates/config.yaml", `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}
data:
  release: {{ .Chart.Name }} {{ .Chart.Version }} says {{ .Values.greeting }}
  cluster: {{ .Capabilities.KubeVersion.Version }}
`),
		archive.Close(), zipped.Close())
	return must(packed.Bytes(), err)
}

// File is the archive's usual name.
func (c Chart) File() string { return c.Name + "-" + c.Version + ".tgz" }

// NewChartRepository serves an index.yaml and archives, below any path.
func NewChartRepository(t testing.TB, options Options, charts ...Chart) *Server {
	t.Helper()
	files, entries := map[string][]byte{}, map[string][]any{}
	for _, chart := range charts {
		if chart.URL == "" {
			chart.URL = chart.File()
		}
		files[chart.File()] = chart.Archive()
		entries[chart.Name] = append(entries[chart.Name], map[string]any{
			"apiVersion": "v2", "name": chart.Name, "version": chart.Version,
			"urls": []string{chart.URL}, "digest": fmt.Sprintf("%x", sha256.Sum256(chart.Archive())),
		})
	}
	files["index.yaml"] = must(yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": entries}))
	return NewServer(t, options, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file, ok := files[filepath.Base(r.URL.Path)]; ok {
			_, _ = w.Write(file)
		} else {
			http.NotFound(w, r)
		}
	}))
}

// Entry lists the server in a repositories.yaml, with the login and its CA.
func (s *Server) Entry(name string) string {
	return fmt.Sprintf("{name: %s, url: %q, username: %s, password: %s, caFile: %q}",
		name, s.URL, Username, Password, s.CAFile)
}

// Repositories writes a repositories.yaml and returns the variable that names it.
func Repositories(t testing.TB, entries ...string) string {
	t.Helper()
	list := "repositories: [" + strings.Join(entries, ", ") + "]\n"
	return "HELM_REPOSITORY_CONFIG=" + WriteFile(t, filepath.Join(t.TempDir(), "repositories.yaml"), list)
}

// DockerConfig is the config.json that logging in to a host writes.
func DockerConfig(host, password string) string {
	login := base64.StdEncoding.EncodeToString([]byte(Username + ":" + password))
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, login)
}

// NewRegistry serves go-containerregistry's registry, with the charts pushed below charts/ in the form that Helm pushes
// them. As public registries do, it takes the login at a token endpoint.
func NewRegistry(t testing.TB, options Options, charts ...Chart) *Server {
	t.Helper()
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	for _, chart := range charts {
		push(t, store, chart)
	}
	if !options.Login {
		return NewServer(t, options, store)
	}
	const token = "a-bearer-token"
	options.Login = false
	var s *Server
	s = NewServer(t, options, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token" && loggedIn(r):
			fmt.Fprintf(w, `{"token": %q}`, token)
		case r.Header.Get("Authorization") == "Bearer "+token:
			store.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="test"`, s.URL))
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	return s
}

// OCI is the repository that holds a registry's charts.
func (s *Server) OCI() string { return "oci://" + s.Host + "/charts" }

func push(t testing.TB, store http.Handler, chart Chart) {
	send := func(method, path, mediaType string, body []byte) {
		request := httptest.NewRequest(method, "/v2/charts/"+chart.Name+path, bytes.NewReader(body))
		response := httptest.NewRecorder()
		request.Header.Set("Content-Type", mediaType)
		if store.ServeHTTP(response, request); response.Code != http.StatusCreated {
			t.Fatalf("pushing %s: %d %s", path, response.Code, response.Body)
		}
	}
	blob := func(mediaType string, data []byte) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
		send(http.MethodPost, "/blobs/uploads/?digest="+digest, "application/octet-stream", data)
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest, len(data))
	}
	tag := strings.ReplaceAll(chart.Version, "+", "_")
	send(http.MethodPut, "/manifests/"+tag, "application/vnd.oci.image.manifest.v1+json",
		fmt.Appendf(nil, `{"schemaVersion": 2, "config": %s, "layers": [%s]}`,
			blob("application/vnd.cncf.helm.config.v1+json",
				fmt.Appendf(nil, `{"name": %q, "version": %q}`, chart.Name, chart.Version)),
			blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", chart.Archive())))
}
