package fetch

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestPinnedChartCostsNoRequest(t *testing.T) {
	repository, registry := fetchtest.NewChartRepository(t, open, web), fetchtest.NewRegistry(t, open, web)
	for from, s := range map[string]*fetchtest.Server{repository.URL: repository, registry.OCI(): registry} {
		dir := t.TempDir()
		offline := newClient(t, Config{CacheDir: dir, Offline: true})
		wantError(t, pullWeb(t, offline, from), "it is not in the cache, and CMP_OFFLINE forbids")
		wantUntouched(t, s)

		ranged := Chart{Repository: from, Name: "web", Version: "1.x"}
		_, err := newClient(t, Config{CacheDir: dir}).Chart(t.Context(), ranged)
		check(t, err)
		before := len(s.Requests())
		check(t, pullWeb(t, newClient(t, Config{CacheDir: dir}), from+"/"))
		check(t, pullWeb(t, offline, from))
		_, err = offline.Chart(t.Context(), ranged)
		wantError(t, err, "only an exact version is served from the cache")
		wantError(t, pullWeb(t, newClient(t, Config{CacheDir: dir, AllowedHosts: []string{"other.example"}}), from), "not in CMP_ALLOWED_HOSTS")

		_, err = newClient(t, Config{CacheDir: dir}).Chart(t.Context(), ranged)
		check(t, err)
		if got := len(s.Requests()) - before; got != 1 {
			t.Errorf("%s: %d requests, want only the list of versions for the range", from, got)
		}
	}
}

func TestCacheHoldsBackWhatTheCallerCouldNotFetch(t *testing.T) {
	s, store := fetchtest.NewChartRepository(t, secret, web), fetchtest.NewChartRepository(t, open, web)
	s.Break(".tgz", fetchtest.Redirect(store))
	dir, withLogin := t.TempDir(), s.LoginURL(fetchtest.Password)
	check(t, pullWeb(t, newClient(t, Config{CacheDir: dir}), withLogin))
	wantError(t, pullWeb(t, newClient(t, Config{CacheDir: dir}), s.URL), "401")
	wantError(t, pullWeb(t, newClient(t, Config{CacheDir: dir, AllowedHosts: []string{s.Host}}), withLogin), store.Host+" is not in CMP_ALLOWED_HOSTS")
}

func TestCacheHoldsBackWhatCameFromAnotherAppsPrivateHost(t *testing.T) {
	url := strings.Replace(fetchtest.NewChartRepository(t, open, web).URL, "127.0.0.1", "localhost", 1)
	other := Config{CacheDir: t.TempDir(), AllowedHosts: []string{"public"}}
	own := other
	own.OwnRepositories = []string{url + "/app.git"}
	check(t, pullWeb(t, newClient(t, own), url))
	wantError(t, pullWeb(t, newClient(t, other), url), "is not public")
}

func TestCorruptEntryIsFetchedAgain(t *testing.T) {
	s := fetchtest.NewChartRepository(t, open, web)
	dir := t.TempDir()
	check(t, pullWeb(t, newClient(t, Config{CacheDir: dir}), s.URL))
	files, _ := filepath.Glob(filepath.Join(dir, "charts", "*"))
	sound, err := os.ReadFile(files[0])
	check(t, err)
	flipped := bytes.Clone(sound)
	flipped[len(flipped)/2] ^= 1
	another := append(seal("another key", sound[32:]), sound[32:]...)
	for _, damaged := range [][]byte{nil, sound[:10], sound[:len(sound)-1], flipped, another} {
		check(t, os.WriteFile(files[0], damaged, 0o600))
		offline := newClient(t, Config{CacheDir: dir, Offline: true})
		wantError(t, pullWeb(t, offline, s.URL), "not in the cache")
		check(t, pullWeb(t, newClient(t, Config{CacheDir: dir}), s.URL))
		check(t, pullWeb(t, offline, s.URL))
	}
}

func TestUnusableCacheIsOff(t *testing.T) {
	notADirectory := fetchtest.WriteFile(t, filepath.Join(t.TempDir(), "file"), "")
	check(t, pullWeb(t, newClient(t, Config{CacheDir: notADirectory}), fetchtest.NewChartRepository(t, open, web).URL))
}

func TestTrimDropsTheLeastRecentlyUsedAndWhatKilledRunsLeft(t *testing.T) {
	c := cache{dir: t.TempDir(), limit: 3500}
	key := func(digit string) string { return strings.Repeat(digit, 64) }
	age := func(name string, by time.Duration) {
		check(t, os.Chtimes(filepath.Join(c.dir, name), time.Time{}, time.Now().Add(-by)))
	}
	for _, name := range []string{"partial-old", "partial-new", "notes.txt"} {
		fetchtest.WriteFile(t, filepath.Join(c.dir, name), "x")
	}
	age("partial-old", time.Hour)
	age("notes.txt", 9*time.Hour)
	for i, digit := range []string{"1", "2", "3"} {
		c.put(key(digit), cacheEntry{archive: make([]byte, 1000)})
		age(key(digit), time.Duration(3-i)*time.Hour)
	}
	c.get(key("1"))
	c.put(key("4"), cacheEntry{archive: make([]byte, 1000)})
	c.put(key("5"), cacheEntry{archive: make([]byte, 4000)})

	entries, _ := os.ReadDir(c.dir)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name()[:9])
	}
	if want := "111111111 333333333 444444444 notes.txt partial-n"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestOneClientServesManyAtOnce(t *testing.T) {
	repository, registry := fetchtest.NewChartRepository(t, open, web), fetchtest.NewRegistry(t, open, web)
	c := newClient(t, Config{CacheDir: t.TempDir()})
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() {
			if err := pullWeb(t, c, []string{repository.URL, registry.OCI()}[i%2]); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}
