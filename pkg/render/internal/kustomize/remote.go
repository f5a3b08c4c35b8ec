package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/render/internal/source"
)

// localize fetches what an entry names, and returns a local entry for it. Like the library, it tries
// an entry as a file before it tries it as a git repository.
func (v *view) localize(k *kustomization, entry string) (string, error) {
	base, isGit := fetch.ParseGitBase(entry)
	if source.IsURL(entry) {
		file, err := v.download(entry)
		if err == nil {
			return v.add(k, file), nil
		}
		if !isGit || slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(source.PublicURL(entry))) {
			return "", err
		}
	} else if !isGit {
		return entry, nil
	} else if info, err := k.ws.Stat(path.Join(k.dir, entry)); err == nil && !info.IsDir() {
		return "./" + entry, nil
	}
	if base.Local() && k.ws.IsConfined() {
		return "", fmt.Errorf("%s %w", base, workspace.ErrOutside)
	}
	clone, err := v.Remote.Checkout(v.ctx, base)
	if err != nil {
		return "", err
	}
	v.addClone(clone, base.Ref)
	local, err := filepath.Rel(k.mounted, v.mount(clone, base.Dir))
	if strings.HasPrefix(local, "..") {
		return local, err
	}
	return "./" + local, err
}

func (v *view) download(url string) (source.File, error) {
	data, err := v.Remote.Download(v.ctx, url)
	if err != nil {
		return source.File{}, err
	}
	file := source.File{Name: source.PublicURL(url), Text: workspace.Text(data)}
	if err := source.CheckAliases(file.Name, file.Text); err != nil {
		return file, err
	}
	// A forge answers a repository's URL with a web page.
	if _, err := factory().RNodesFromBytes(file.Text); err != nil {
		return file, cmp.Or(diagnose(file), fmt.Errorf("%s holds no Kubernetes objects", file.Name))
	}
	return file, nil
}
