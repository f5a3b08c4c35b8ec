package e2e

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// chartServers serve the site's chart as a Helm repository and as an OCI registry.
type chartServers struct{ http, registry string }

func (c chartServers) fromHTTP(version string) string {
	return fmt.Sprintf("repoURL: %q, chart: chart, targetRevision: %q", c.http, version)
}

func (c chartServers) fromOCI(version string) string {
	return fmt.Sprintf("repoURL: %q, chart: chart, targetRevision: %q", c.registry+"/charts", version)
}

// serveCharts has Helm pack the chart as 1.0.0 and 1.1.0. The registry holds only the first.
func (s *site) serveCharts(t *testing.T) chartServers {
	t.Helper()
	dir := t.TempDir()
	for _, version := range []string{"1.0.0", "1.1.0"} {
		run(t, exec.Command("helm", "package", filepath.Join(s.main, "chart"), "--version", version, "--destination", dir))
	}
	run(t, exec.Command("helm", "repo", "index", dir))
	write(t, filepath.Join(dir, "values.yaml"), "size: served\n")
	plain := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(plain.Close)

	registry := httptest.NewTLSServer(registryOf(string(read(t, dir, "chart-1.0.0.tgz"))))
	t.Cleanup(registry.Close)
	trusted := saved(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw}))
	t.Setenv("SSL_CERT_FILE", trusted)
	s.environ = append(s.environ, "SSL_CERT_FILE="+trusted)
	return chartServers{plain.URL, strings.TrimPrefix(registry.URL, "https://")}
}

// registryOf answers the requests that pull one chart, charts/chart:1.0.0.
func registryOf(archive string) http.Handler {
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	routes := http.NewServeMux()
	digest := func(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }
	serve := func(path, mediaType, content string) {
		routes.HandleFunc("/v2/charts/chart/"+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set("Content-Length", strconv.Itoa(len(content)))
			w.Header().Set("Docker-Content-Digest", digest(content))
			_, _ = w.Write([]byte(content))
		})
	}
	blob := func(mediaType, content string) string {
		serve("blobs/"+digest(content), mediaType, content)
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest(content), len(content))
	}
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`, manifestType,
		blob("application/vnd.cncf.helm.config.v1+json", `{"apiVersion": "v2", "name": "chart", "version": "1.0.0"}`),
		blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive))
	serve("manifests/1.0.0", manifestType, manifest)
	serve("manifests/"+digest(manifest), manifestType, manifest)
	serve("tags/list", "application/json", `{"name": "charts/chart", "tags": ["1.0.0"]}`)
	return routes
}
