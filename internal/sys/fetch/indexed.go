package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
)

const maxIndex = 256 << 20

// indexed is a chart repository that has an index.yaml.
type indexed struct {
	guard guard
	base  *url.URL
	name  string
}

// resolve keeps its choice for the run, since a large index takes a while to scan.
func (s indexed) resolve(ctx context.Context, version string) (release, error) {
	key := []any{"release", s.base.String(), s.guard.settings(s.base), s.name, version}
	return once(ctx, s.guard, key, func() (release, error) { return s.search(ctx, version) })
}

func (s indexed) search(ctx context.Context, version string) (release, error) {
	address, g := s.at(&url.URL{Path: "index.yaml"}), s.guard
	g.limit = maxIndex
	// Two entries may list one URL with different accounts, which see different charts.
	stored, err := once(ctx, g, []any{"index", address.String(), g.settings(address)}, func() (index, error) {
		return packIndex(func(to io.Writer) error { return g.get(ctx, address, http.Header{}, to) })
	})
	if err != nil {
		return release{}, s.explain(err)
	}
	found, err := stored.find(s.name)
	if err != nil {
		return release{}, fmt.Errorf("%s is not a chart index: %w", display(address), err)
	}
	if !slices.Contains(found.charts, s.name) {
		return release{}, fmt.Errorf("%s has no such chart%s", display(s.base), suggest.Clause(s.name, found.charts))
	}
	// An entry that Helm calls invalid still serves whoever asks for that very version.
	usable := slices.DeleteFunc(found.releases, func(r release) bool {
		return len(r.URLs) == 0 || r.Version != version && !r.isValid()
	})
	chosen, err := choose(usable, version)
	if err != nil {
		return release{}, fmt.Errorf("%s: %w", display(s.base), err)
	}
	return release{Version: chosen.Version, URLs: chosen.URLs, Digest: chosen.Digest}, nil
}

func (s indexed) pull(ctx context.Context, r release) ([]byte, error) {
	reference, err := url.Parse(r.URLs[0])
	if err != nil {
		return nil, fmt.Errorf("the index of %s gives an invalid URL for version %s", display(s.base), r.Version)
	}
	if reference.Scheme == "oci" {
		// Some indexes only point into a registry, as Bitnami's does.
		from, err := newRegistry(s.guard, reference, "")
		if err != nil {
			return nil, err
		}
		return from.pull(ctx, r)
	}
	archive, err := s.download(ctx, s.at(reference))
	if reference.Host == "" && strings.HasPrefix(reference.Path, "/") && (err != nil || checkArchive(archive) != nil) {
		// To `helm pull` this is a path on the server. Helm 3's `dependency build` joins it to the repository's path.
		below := &url.URL{Path: strings.TrimLeft(reference.Path, "/")}
		if joined, err := s.download(ctx, s.at(below)); err == nil {
			return joined, nil
		}
	}
	return archive, s.explain(err)
}

// download fetches an archive with the headers that Helm sends.
func (s indexed) download(ctx context.Context, address *url.URL) ([]byte, error) {
	g := s.guard
	if own := g.settings(s.base); own.PassCredentialsAll && g.settings(address).URL == "" {
		g.settings = func(u *url.URL) repository {
			if sameOrigin(u, address) {
				return repository{Username: own.Username, Password: own.Password, TLS: own.TLS}
			}
			return s.guard.settings(u)
		}
	}
	return g.download(ctx, address, http.Header{"Accept": {"application/gzip,application/octet-stream"}})
}

// at resolves a URL of the index as Helm does: a relative one inherits the repository's query.
func (s indexed) at(reference *url.URL) *url.URL {
	if reference.IsAbs() {
		if reference.User == nil && sameOrigin(reference, s.base) {
			reference.User = s.base.User
		}
		return reference
	}
	dir := *s.base
	dir.Path, dir.RawPath = strings.TrimSuffix(dir.Path, "/")+"/", strings.TrimSuffix(dir.RawPath, "/")+"/"
	resolved := dir.ResolveReference(reference)
	if sameOrigin(resolved, s.base) {
		resolved.RawQuery = s.base.RawQuery
	}
	return resolved
}

func (s indexed) explain(err error) error {
	status, ok := errors.AsType[statusError](err)
	switch {
	case !ok || !status.denied():
		return err
	case status.Authorized:
		advice := s.guard.client.adviseRepositories("the right ones")
		return fmt.Errorf("%w: it refused the username and password; correct them, or %s", err, advice)
	}
	advice := s.guard.client.adviseRepositories(status.Host + " with a username and password")
	return fmt.Errorf("%w: %s", err, advice)
}
