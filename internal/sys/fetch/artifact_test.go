package fetch

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func site(tag string, layers ...fetchtest.Layer) fetchtest.Artifact {
	if layers == nil {
		layers = append(layers, fetchtest.Tar("./app/tag", tag).Zipped())
	}
	return fetchtest.Artifact{Name: "site", Tag: tag, Layers: layers}
}

func TestAnArtifactIsFoundByAnyTagOrRange(t *testing.T) {
	signature := fetchtest.Layer{MediaType: "application/json", Data: []byte("[]")}
	s := fetchtest.NewArtifactRegistry(t, site("stable"), site("v1.2.0"), site("1.1.0"), site("2.x"), site("2.1.0"),
		site("linked", signature, fetchtest.Tar("a", "unzipped", "app/tag", "-> ../a")))
	for revision, want := range map[string]string{
		"stable": "stable", "1.1.0": "1.1.0", "1.*": "v1.2.0", "2.x": "2.x", "^2": "2.1.0", "linked": "unzipped",
	} {
		files, err := newClient(t, Config{}).Artifact(t.Context(), s.OCI()+"/site", revision)
		check(t, err)
		if got, err := os.ReadFile(filepath.Join(files.Dir, "app/tag")); string(got) != want {
			t.Errorf("%s: got %q, %v, want %q", revision, got, err, want)
		}
	}
}

func TestOnlyAnExactArtifactIsCached(t *testing.T) {
	s := fetchtest.NewArtifactRegistry(t, site("stable"), site("1.0.0"), site("2.0.0", web.Layer()))
	cache := t.TempDir()
	for revision, file := range map[string]string{"1.0.0": "app/tag", "2.0.0": "Chart.yaml", "stable": ""} {
		_, err := newClient(t, Config{CacheDir: cache}).Artifact(t.Context(), s.OCI()+"/site", revision)
		check(t, err)
		files, err := newClient(t, Config{CacheDir: cache, Offline: true}).Artifact(t.Context(), s.OCI()+"/site", revision)
		if file == "" {
			if !errors.Is(err, ErrForbidden) {
				t.Errorf("%s: got %v, want a refusal", revision, err)
			}
			continue
		}
		check(t, err)
		_, err = os.Stat(filepath.Join(files.Dir, file))
		check(t, err)
	}
}

func TestABadArtifactIsRefused(t *testing.T) {
	outside := t.TempDir()
	s := fetchtest.NewArtifactRegistry(t,
		site("two", fetchtest.Tar("a", "1"), fetchtest.Tar("b", "2")),
		site("climbing", fetchtest.Tar("../a", "1")),
		site("linking", fetchtest.Tar("out", "-> "+outside, "out/a", "1")),
		site("garbage", fetchtest.Layer{MediaType: "x.tar", Data: []byte(strings.Repeat("x", 600))}))
	for tag, want := range map[string]string{
		"two": "2 of its layers are archives", "climbing": "cannot unpack", "linking": "cannot unpack",
		"garbage": "invalid tar header", "absent": "404",
	} {
		_, err := newClient(t, Config{}).Artifact(t.Context(), s.OCI()+"/site", tag)
		wantError(t, err, want)
	}
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("%s was written outside", entries[0].Name())
	}
}

func TestARegistrysErrorKeepsItsClassForAnArtifact(t *testing.T) {
	s := fetchtest.NewServer(t, open, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	}))
	for _, revision := range []string{"stable", "1.*"} {
		if _, err := newClient(t, Config{}).Artifact(t.Context(), s.OCI()+"/site", revision); !errors.Is(err, ErrUnavailable) {
			t.Errorf("%s: got %v", revision, err)
		}
	}
}
