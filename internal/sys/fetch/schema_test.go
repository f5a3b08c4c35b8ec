package fetch

import (
	"encoding/binary"
	"net/http"
	"testing"
	"time"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestAnOldSchemaServesOnlyWhileItsServerIsDown(t *testing.T) {
	server := fetchtest.NewServer(t, fetchtest.Options{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("new"))
	}))
	client := New(Config{AllowedHosts: []string{server.Host}, CacheDir: t.TempDir()})
	server.Break("/down", fetchtest.Status(http.StatusInternalServerError))
	for path, want := range map[string]string{"/up": "new", "/down": "old"} {
		u, err := parseURL(server.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		stamp := binary.AppendVarint(nil, time.Now().Add(-2*schemaLife).Unix())
		client.cache.put(cacheKey(u, "", "schema"), cacheEntry{archive: append(stamp, "old"...)})
		if got, err := client.Schema(t.Context(), server.URL+path); string(got) != want {
			t.Errorf("%s: got %q, %v", path, got, err)
		}
	}
}
