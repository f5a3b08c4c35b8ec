package fetch

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

// way is one way out to a server of its own. path is a part of a URL that it asks for.
type way struct {
	server *fetchtest.Server
	path   string
	ask    func(*Client) error
}

func allWays(t *testing.T) map[string]way {
	files, schemas := fileServer(t, open), fileServer(t, open)
	charts, registry := fetchtest.NewChartRepository(t, open, web), fetchtest.NewRegistry(t, open, web)
	remote, url, _ := newApp(t, open)
	unpack := func(repository string) func(*Client) error {
		return func(c *Client) error {
			_, byRange := c.Unpack(t.Context(), Chart{Repository: repository, Name: web.Name, Version: "1.x"})
			return errors.Join(byRange, pullWeb(t, c, repository))
		}
	}
	return map[string]way{
		"file":     {files, "/", func(c *Client) error { return getFile(t, c, files.URL) }},
		"index":    {charts, "index.yaml", unpack(charts.URL)},
		"registry": {registry, "/manifests/", unpack(registry.OCI())},
		"schema": {schemas, "/", func(c *Client) error {
			_, err := c.Schema(t.Context(), schemas.URL)
			return err
		}},
		"git": {remote.Server, "info/refs", func(c *Client) error {
			clone, err := c.Clone(t.Context(), GitBase{URL: url})
			if err == nil {
				_, err = os.Stat(filepath.Join(clone.Dir, "f"))
			}
			return err
		}},
	}
}

func TestARunAsksOnceForEachURL(t *testing.T) {
	for name, way := range allWays(t) {
		config := Config{Store: t.TempDir()}
		var group sync.WaitGroup
		for range 4 {
			c := newClient(t, config)
			group.Go(func() {
				defer c.Close()
				if err := way.ask(c); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			})
		}
		group.Wait()
		asked := map[string]bool{}
		for _, request := range way.server.Requests() {
			if request.Method == http.MethodGet && asked[request.RequestURI] {
				t.Errorf("%s: asked again for %s", name, request.RequestURI)
			}
			asked[request.RequestURI] = true
		}
	}
}

func TestFailuresAreKeptWithTheirClass(t *testing.T) {
	excluded := fileServer(t, open)
	for name, way := range allWays(t) {
		for _, test := range []struct {
			fault fetchtest.Fault
			class error
		}{
			{fetchtest.Status(http.StatusInternalServerError), ErrUnavailable},
			{fetchtest.CutShort, ErrUnavailable},
			{fetchtest.Redirect(excluded), ErrForbidden},
			{fetchtest.Status(http.StatusNotFound), nil},
		} {
			config := Config{Store: t.TempDir(), AllowedHosts: []string{way.server.Host}}
			// The second client finds the server healthy, if it asks.
			for _, fault := range []fetchtest.Fault{test.fault, nil} {
				way.server.Break(way.path, fault)
				err := way.ask(newClient(t, config))
				for _, class := range []error{ErrUnavailable, ErrForbidden} {
					if err == nil || errors.Is(err, class) != errors.Is(test.class, class) {
						t.Errorf("%s: got %v, want the class %v", name, err, test.class)
					}
				}
			}
		}
	}
}

func TestOneCallersEndIsNotKept(t *testing.T) {
	s, c := fileServer(t, open), newClient(t, Config{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.Get(ctx, s.URL)
	wantError(t, err, "canceled")
	check(t, getFile(t, c, s.URL))
}

func TestAMissingStoreIsNoMissingSchema(t *testing.T) {
	_, err := newClient(t, Config{Store: t.TempDir() + "/gone"}).Schema(t.Context(), fileServer(t, open).URL)
	if !errors.Is(err, ErrUnavailable) || errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestUnpackRefusesAnotherChart(t *testing.T) {
	s := fetchtest.NewChartRepository(t, open, web)
	wanted := Chart{Repository: s.URL, Name: web.Name, Version: web.Version}
	if got, err := newClient(t, Config{}).Unpack(t.Context(), wanted); got.Label != "web-1.2.3.tgz//" || got.Commit != "1.2.3" {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, other := range []fetchtest.Chart{{Name: "db", Version: web.Version}, {Name: web.Name, Version: "9.0.0"}} {
		s.Break(".tgz", fetchtest.Body(other.Archive()))
		_, err := newClient(t, Config{}).Unpack(t.Context(), wanted)
		wantError(t, err, "is wanted, but the chart there is "+other.Name+" "+other.Version)
	}
}
