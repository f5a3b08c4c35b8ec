package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
)

const maxSubmoduleDepth = 8

// checkoutSubmodules stands in for `git submodule update`, which would offer every submodule's host the same
// credentials.
func (c cloner) checkoutSubmodules(ctx context.Context, repo gitRepo, parent string, depth int) error {
	if _, err := os.Lstat(filepath.Join(repo.tree, ".gitmodules")); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	settings, err := repo.run(ctx, "config", "--null", "--no-includes", "--blob", "HEAD:.gitmodules", "--list")
	if err != nil {
		return err
	}
	values, sections := map[string]string{}, map[string]string{}
	for setting := range strings.SplitSeq(settings, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		values[key] = value
		if section, ok := strings.CutSuffix(key, ".path"); ok {
			sections[value] = section
		}
	}
	submodules, err := git.Submodules(ctx, repo.run)
	if err != nil {
		return err
	}
	for _, submodule := range submodules {
		section, tree := sections[submodule.Path], filepath.Join(repo.tree, submodule.Path)
		if values[section+".update"] == "none" {
			continue
		}
		address := resolveSubmodule(parent, values[section+".url"])
		if err := c.checkoutSubmodule(ctx, address, submodule.Commit, tree, depth+1); err != nil {
			return fmt.Errorf("submodule %s: %w", submodule.Path, err)
		}
	}
	return nil
}

func (c cloner) checkoutSubmodule(ctx context.Context, address, commit, tree string, depth int) error {
	if address == "" {
		return errors.New(".gitmodules gives no URL for it")
	}
	if depth > maxSubmoduleDepth {
		return fmt.Errorf("submodules are nested more than %d deep", maxSubmoduleDepth)
	}
	// On a file system that ignores case, a symlink can take a submodule's place.
	if resolved, err := filepath.EvalSymlinks(tree); err != nil || resolved != tree {
		return errors.New("its path is not a plain directory")
	}
	_, err := c.checkout(ctx, address, commit, tree, depth)
	return err
}

// resolveSubmodule applies a URL that starts with ./ or ../ to that of the repository around it.
func resolveSubmodule(parent, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	server, dir := splitRemote(parent)
	joined := path.Join("/", dir, address)
	if !path.IsAbs(dir) {
		joined = joined[1:]
	}
	return server + joined
}

// splitRemote cuts a git URL after its host, which no number of .. can then replace.
func splitRemote(address string) (server, dir string) {
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		host, dir, _ := strings.Cut(rest, "/")
		return scheme + "://" + host + "/", dir
	}
	end := strings.Index(address, ":") + 1
	return address[:end], address[end:]
}
