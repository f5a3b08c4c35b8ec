package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	repocache "github.com/argoproj/argo-cd/v3/reposerver/cache"
	"github.com/argoproj/argo-cd/v3/reposerver/metrics"
	"github.com/argoproj/argo-cd/v3/reposerver/repository"
	"github.com/argoproj/argo-cd/v3/util/cache"
	"github.com/argoproj/argo-cd/v3/util/git"
	"golang.org/x/tools/txtar"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The URLs that the cases name. Neither side dials them: each is told which directory stands for which.
const (
	mainURL  = "https://git.example.com/org/repo"
	otherURL = "https://git.example.com/org/other"
)

// site is two git repositories, and Argo CD's whole repo-server to read them.
type site struct {
	main, other string
	service     *repository.Service
	// environ is added to the product's.
	environ []string
}

// newSite commits the files of a txtar file. Those under other/ make up the second repository.
func newSite(t *testing.T, file string) *site {
	t.Helper()
	need(t, "git")
	top := t.TempDir()
	s := &site{main: filepath.Join(top, "main"), other: filepath.Join(top, "other")}
	for _, entry := range txtar.Parse(read(t, file)).Files {
		name := filepath.Join(top, entry.Name)
		if target, isLink := bytes.CutPrefix(entry.Data, []byte("link to ")); isLink {
			check(t, os.Symlink(string(bytes.TrimSpace(target)), name))
		} else {
			write(t, name, string(entry.Data))
		}
	}
	for _, dir := range []string{s.main, s.other} {
		for _, args := range [][]string{{"init"}, {"add", "--all"}, {"commit", "--message", "Start"}} {
			author := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}
			run(t, exec.Command("git", append(author, args...)...))
		}
	}
	scratch := t.TempDir()
	// The repo-server takes away its own right to list its checkouts.
	t.Cleanup(func() {
		_ = filepath.WalkDir(scratch, func(name string, entry fs.DirEntry, _ error) error {
			if entry.IsDir() {
				return os.Chmod(name, 0o700)
			}
			return nil
		})
	})
	store := repocache.NewCache(cache.NewCache(cache.NewInMemoryCache(time.Hour)), time.Hour, time.Hour, time.Second)
	s.service = repository.NewService(metrics.NewMetricsServer(), store, repository.RepoServerInitConstants{
		MaxCombinedDirectoryManifestsSize: resource.MustParse("10M"),
		HelmManifestMaxExtractedSize:      1 << 30,
		HelmRegistryMaxIndexSize:          1 << 30,
	}, git.NoopCredsStore{}, scratch)
	check(t, s.service.Init())
	return s
}

// repository returns what Argo CD is to read for a URL.
func (s *site) repository(url string) *v1alpha1.Repository {
	if dir, found := map[string]string{mainURL: s.main, otherURL: s.other}[url]; found {
		url = "file://" + dir
	}
	// An operator declares a registry of charts, which has no scheme, with enableOCI.
	return &v1alpha1.Repository{Repo: url, EnableOCI: !strings.Contains(url, "://")}
}

// GetFiles serves Argo CD's git generator.
func (s *site) GetFiles(ctx context.Context, url, revision, _, pattern string, _, _ bool) (map[string][]byte, error) {
	response, err := s.service.GetGitFiles(ctx,
		&apiclient.GitFilesRequest{Repo: s.repository(url), Revision: revision, Path: pattern})
	return response.GetMap(), err
}

// GetDirectories serves Argo CD's git generator.
func (s *site) GetDirectories(ctx context.Context, url, revision, _ string, _, _ bool) ([]string, error) {
	response, err := s.service.GetGitDirectories(ctx,
		&apiclient.GitDirectoriesRequest{Repo: s.repository(url), Revision: revision})
	return response.GetPaths(), err
}

// argoCDRelease is the one that this module links.
const argoCDRelease = "3.2"

// cmp runs the product in the main repository. It may reach servers on this machine only.
func (s *site) cmp(t *testing.T, args ...string) ([]byte, error) {
	t.Helper()
	args = append(args, "--argocd-version", argoCDRelease, "--argocd-namespace", "argocd")
	command := exec.Command(product(t), append(args, "--repo", mainURL+"="+s.main, "--repo", otherURL+"="+s.other)...)
	command.Dir, command.Env = s.main, append([]string{"CMP_ALLOWED_HOSTS=127.0.0.1"}, s.environ...)
	stdout, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	return stdout, err
}

// saved writes a text to a new file outside the repositories.
func saved(t *testing.T, text []byte) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "input.yaml")
	write(t, file, string(text))
	return file
}
