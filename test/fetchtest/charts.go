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
	"slices"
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

// Artifact is what a registry holds under one tag.
type Artifact struct {
	Name, Tag string
	Layers    []Layer
}

// Layer is one of an artifact's.
type Layer struct {
	MediaType string
	Data      []byte
}

// NewArtifactRegistry is NewRegistry for anything that a registry can hold. It needs no login.
func NewArtifactRegistry(t testing.TB, artifacts ...Artifact) *Server {
	t.Helper()
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	for _, artifact := range artifacts {
		artifact.push(t, store, Layer{"application/vnd.oci.empty.v1+json", []byte("{}")})
	}
	return NewServer(t, Options{}, store)
}

// Layer is the chart as Helm pushes it.
func (c Chart) Layer() Layer {
	return Layer{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", c.Archive()}
}

// Tar packs pairs of a name and a text. A text that starts with "-> " makes a link.
func Tar(pairs ...string) Layer {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for pair := range slices.Chunk(pairs, 2) {
		header, text := tar.Header{Name: pair[0], Mode: 0o644, Size: int64(len(pair[1]))}, pair[1]
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			header.Typeflag, header.Linkname, header.Size, text = tar.TypeSymlink, target, 0, ""
		}
		must(0, archive.WriteHeader(&header))
		must(io.WriteString(archive, text))
	}
	must(0, archive.Close())
	return Layer{"application/vnd.oci.image.layer.v1.tar", packed.Bytes()}
}

// Zipped compresses a layer.
func (l Layer) Zipped() Layer {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	must(zipped.Write(l.Data))
	must(0, zipped.Close())
	return Layer{l.MediaType + "+gzip", packed.Bytes()}
}

func push(t testing.TB, store http.Handler, chart Chart) {
	config := fmt.Appendf(nil, `{"name": %q, "version": %q}`, chart.Name, chart.Version)
	artifact := Artifact{chart.Name, strings.ReplaceAll(chart.Version, "+", "_"), []Layer{chart.Layer()}}
	artifact.push(t, store, Layer{"application/vnd.cncf.helm.config.v1+json", config})
}

func (a Artifact) push(t testing.TB, store http.Handler, config Layer) {
	send := func(method, path, mediaType string, body []byte) {
		request := httptest.NewRequest(method, "/v2/charts/"+a.Name+path, bytes.NewReader(body))
		response := httptest.NewRecorder()
		request.Header.Set("Content-Type", mediaType)
		if store.ServeHTTP(response, request); response.Code != http.StatusCreated {
			t.Fatalf("pushing %s: %d %s", path, response.Code, response.Body)
		}
	}
	blob := func(layer Layer) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(layer.Data))
		send(http.MethodPost, "/blobs/uploads/?digest="+digest, "application/octet-stream", layer.Data)
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, layer.MediaType, digest, len(layer.Data))
	}
	var layers []string
	for _, layer := range a.Layers {
		layers = append(layers, blob(layer))
	}
	send(http.MethodPut, "/manifests/"+a.Tag, "application/vnd.oci.image.manifest.v1+json",
		fmt.Appendf(nil, `{"schemaVersion": 2, "config": %s, "layers": [%s]}`, blob(config), strings.Join(layers, ", ")))
}
