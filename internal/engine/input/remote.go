package input

import (
	"context"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Remote is a client whose clones are confined like the app's own repository.
type Remote struct {
	*fetch.Client
	// clones has a workspace for each directory.
	clones map[string]*workspace.Workspace
}

// NewRemote wraps a client.
func NewRemote(client *fetch.Client) *Remote {
	return &Remote{Client: client, clones: map[string]*workspace.Workspace{}}
}

// Checkout returns a git base's repository: one of own, by the base's key, or else a clone.
func (r *Remote) Checkout(
	ctx context.Context, base fetch.GitBase, own map[string]workspace.Root,
) (*workspace.Workspace, error) {
	root, isOwn := own[base.Key()]
	if !isOwn {
		clone, err := r.Clone(ctx, base)
		if err != nil {
			return nil, err
		}
		root = workspace.Root{Dir: clone.Dir, Label: clone.Label}
	}
	if ws := r.clones[root.Dir]; ws != nil {
		return ws, nil
	}
	ws, err := root.Open()
	if err == nil {
		r.clones[root.Dir] = ws
	}
	return ws, err
}

// Download returns the file at a URL, and tells a render's secrets of it.
func (r *Remote) Download(ctx context.Context, url string, secrets *Secrets) (File, error) {
	data, err := r.Get(ctx, url)
	secrets.Note(File{Name: redact.URL(url), Text: workspace.Text(data)})
	return File{Name: redact.URL(url), Text: data}, err
}

// DownloadYAML is Download for a file that will be read as YAML.
func (r *Remote) DownloadYAML(ctx context.Context, url string, secrets *Secrets) (File, error) {
	file, err := r.Download(ctx, url, secrets)
	if err != nil {
		return file, err
	}
	return secrets.AsYAML(file)
}

// Close closes the workspaces and the client.
func (r *Remote) Close() {
	for _, ws := range r.clones {
		ws.Close()
	}
	r.Client.Close()
}

// IsURL tells whether Helm and kustomize would download the file of this name.
func IsURL(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://")
}
