package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// localize fetches what an entry names, and returns a local entry for it. Like the library, it tries
// an entry as a file before it tries it as a git repository, unless it is a component.
func (v *view) localize(k *kustomization, entry string) (string, error) {
	base, isGit := fetch.ParseGitBase(entry)
	if input.IsURL(entry) && (!isGit || !slices.Contains(k.Components, entry)) {
		return v.fileOrBase(k, entry)
	}
	if !isGit {
		return entry, nil
	}
	if info, err := k.ws.Stat(path.Join(k.dir, entry)); err == nil && !info.IsDir() {
		return "./" + entry, nil
	}
	return v.checkout(k, base)
}

func (v *view) fileOrBase(k *kustomization, url string) (string, error) {
	file, asFile := v.download(url)
	if asFile == nil {
		return v.add(k, file), nil
	}
	public := input.PublicURL(url)
	base, isGit := fetch.ParseGitBase(url)
	if !isGit || slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(public)) {
		return "", asFile
	}
	local, err := v.checkout(k, base)
	plainlyGit := base.Ref != "" || strings.HasSuffix(base.URL, ".git") || strings.Count(public, "//") > 1
	if err != nil && !plainlyGit {
		return "", fmt.Errorf("%w; and as a %w", asFile, err)
	}
	return local, err
}

func (v *view) checkout(k *kustomization, base fetch.GitBase) (string, error) {
	if base.Local() && k.ws.IsConfined() {
		return "", fmt.Errorf("%s %w", base, workspace.ErrOutside)
	}
	clone, err := v.Remote.Checkout(v.ctx, base)
	if err != nil {
		return "", err
	}
	if _, err := clone.Real(path.Clean("./" + base.Dir)); err != nil {
		return "", fmt.Errorf("git base %w", err)
	}
	// Each clone needs a mount of its own, even if it differs from another only in its login or submodules.
	if _, mounted := v.mounts[clone]; !mounted {
		v.addClone(clone, fmt.Sprint(len(v.mounts)))
	}
	local, err := filepath.Rel(k.mounted, v.mount(clone, base.Dir))
	if strings.HasPrefix(local, "..") {
		return local, err
	}
	return "./" + local, err
}

func (v *view) download(url string) (input.File, error) {
	data, err := v.Remote.Download(v.ctx, url)
	if err != nil {
		return input.File{}, err
	}
	file := input.File{Name: input.PublicURL(url), Text: workspace.Text(data)}
	if err := input.CheckAliases(file.Name, file.Text); err != nil {
		return file, err
	}
	// A forge answers a repository's URL with a web page.
	if _, err := factory().RNodesFromBytes(file.Text); err != nil {
		return file, cmp.Or(diagnose(file), fmt.Errorf("%s holds no Kubernetes objects", file.Name))
	}
	return file, nil
}
