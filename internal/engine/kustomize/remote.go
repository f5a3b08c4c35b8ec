package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/batch"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// localize fetches what an entry names, and returns a local entry for it. Like the library, it tries
// an entry as a file before it tries it as a git repository, unless it is a component.
func (r *run) localize(k *kustomization, entry string) (string, error) {
	base, isGit := fetch.ParseGitBase(entry)
	if input.IsURL(entry) && (!isGit || !slices.Contains(k.Components, entry)) {
		return r.fileOrBase(k, entry)
	}
	if !isGit {
		return entry, nil
	}
	if info, err := k.ws.Stat(path.Join(k.dir, entry)); err == nil && !info.IsDir() {
		return "./" + entry, nil
	}
	return r.checkout(k, base)
}

func (r *run) fileOrBase(k *kustomization, url string) (string, error) {
	file, asFile := r.download(url)
	if asFile == nil {
		return r.add(k, file), nil
	}
	public := redact.URL(url)
	base, isGit := fetch.ParseGitBase(url)
	if !isGit || slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(public)) {
		return "", asFile
	}
	local, err := r.checkout(k, base)
	plainlyGit := base.Ref != "" || strings.HasSuffix(base.URL, ".git") || strings.Count(public, "//") > 1
	if err != nil && !plainlyGit {
		return "", fmt.Errorf("%w; and as a %w", asFile, err)
	}
	return local, err
}

func (r *run) checkout(k *kustomization, base fetch.GitBase) (string, error) {
	if base.Local() {
		return "", fmt.Errorf("%s %w", base, workspace.ErrOutside)
	}
	clone, err := r.build.Remote.Checkout(r.ctx, base, r.build.OwnBases)
	if err != nil {
		return "", err
	}
	if _, err := clone.Real(path.Clean("./" + base.Dir)); err != nil {
		return "", fmt.Errorf("git base %w", err)
	}
	r.mounts.addClone(clone)
	local, err := filepath.Rel(k.mounted, r.mounts.path(clone, base.Dir))
	if strings.HasPrefix(local, "..") {
		return local, err
	}
	return "./" + local, err
}

func (r *run) download(url string) (input.File, error) {
	file, err := r.build.Remote.DownloadYAML(r.ctx, url, r.build.Secrets)
	if err != nil {
		return file, err
	}
	// A proxy or a half-written upload may answer so, and kustomize would leave the objects out without a word.
	if len(bytes.TrimSpace(file.Text)) == 0 {
		return file, fmt.Errorf("%s is empty, so its objects would be pruned", file.Name)
	}
	// A forge answers a repository's URL with a web page.
	if _, err := batch.Nodes(file.Text); err != nil {
		return file, cmp.Or(diagnose(file), fmt.Errorf("%s holds no Kubernetes objects", file.Name))
	}
	return file, nil
}

// transport serves the URLs that the library fetches by itself: patches, and generators' files.
type transport struct{ *run }

// RoundTrip implements http.RoundTripper.
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	url := request.URL.String()
	file, err := t.build.Remote.Download(t.ctx, url, t.build.Secrets)
	if err != nil {
		at, _ := t.mention(url)
		return nil, t.fail(input.Errorf(at, "%v", err))
	}
	if t.listed[url] == asPatch {
		file.Text = workspace.Text(file.Text)
	}
	if err := input.CheckAliases(file.Name, file.Text); err != nil {
		return nil, t.fail(err)
	}
	text, err := t.serve(file, t.listed[url])
	if err != nil {
		return nil, t.fail(err)
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(text)), Request: request}, nil
}
