package input

import (
	"context"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Remote remembers what has been fetched, so that further renders of an app see the same and cost no request.
type Remote struct {
	*fetch.Client
	charts   map[fetch.Chart]fetch.Archive
	files    map[string][]byte
	hosts    map[string]string
	clones   map[fetch.GitBase]*workspace.Workspace
	cleanups []func()
}

// NewRemote wraps a client.
func NewRemote(client *fetch.Client) *Remote {
	return &Remote{
		Client: client,
		charts: map[fetch.Chart]fetch.Archive{},
		files:  map[string][]byte{},
		hosts:  map[string]string{},
		clones: map[fetch.GitBase]*workspace.Workspace{},
	}
}

func remembered[K comparable, V any](seen map[K]V, key K, get func() (V, error)) (V, error) {
	value, ok := seen[key]
	if ok {
		return value, nil
	}
	value, err := get()
	if err == nil {
		seen[key] = value
	}
	return value, err
}

// Archive returns a packaged chart.
func (r *Remote) Archive(ctx context.Context, chart fetch.Chart) (fetch.Archive, error) {
	return remembered(r.charts, chart, func() (fetch.Archive, error) { return r.Chart(ctx, chart) })
}

// Download returns the file at a URL.
func (r *Remote) Download(ctx context.Context, url string) ([]byte, error) {
	return remembered(r.files, url, func() ([]byte, error) { return r.Get(ctx, url) })
}

// Address resolves a host name.
func (r *Remote) Address(ctx context.Context, host string) (string, error) {
	return remembered(r.hosts, host, func() (string, error) { return r.LookupHost(ctx, host) })
}

// Checkout returns a git base's repository, confined like the app's own.
func (r *Remote) Checkout(ctx context.Context, base fetch.GitBase) (*workspace.Workspace, error) {
	key := fetch.GitBase{URL: base.URL, Ref: base.Ref, Submodules: base.Submodules}
	return remembered(r.clones, key, func() (*workspace.Workspace, error) {
		clone, err := r.Clone(ctx, base)
		if err != nil {
			return nil, err
		}
		r.cleanups = append(r.cleanups, clone.Remove)
		return workspace.Labelled(clone.Dir, redact.URL(base.URL)+"//")
	})
}

// Close removes the clones.
func (r *Remote) Close() {
	for _, ws := range r.clones {
		ws.Close()
	}
	for _, cleanup := range r.cleanups {
		cleanup()
	}
}

// IsURL tells whether Helm and kustomize would download the file of this name.
func IsURL(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://")
}
