package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// assertRendersAlone runs a binary on a copy of an example, with no checkout around it and no environment.
func assertRendersAlone(t *testing.T, binary string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "cluster-chart")
	check(t, os.CopyFS(dir, os.DirFS(project+"/testdata/examples/cluster-chart")))
	generate := func(program string) objects {
		return parseObjects(t, run(t, &exec.Cmd{Path: program, Args: []string{"cmp", "generate"}, Dir: dir, Env: []string{"CMP_OFFLINE=true"}}))
	}
	assertSame(t, generate(product(t)), generate(binary))
}

func TestReleaseArchive(t *testing.T) {
	dist := t.TempDir()
	build := exec.Command(project + "/scripts/dist.sh")
	build.Env = append(os.Environ(), "DIST="+dist, "VERSION=v9.8.7", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	archive := strings.TrimSpace(string(run(t, build)))

	verify := exec.Command("shasum", "--check", "checksums.txt")
	verify.Dir = dist
	assertContains(t, string(run(t, verify)), filepath.Base(archive)+": OK")
	run(t, exec.Command("tar", "-xzf", archive, "-C", dist))
	assertContains(t, string(run(t, exec.Command(filepath.Join(dist, "cmp"), "version"))), "v9.8.7")
	assertRendersAlone(t, filepath.Join(dist, "cmp"))
}

// TestGoInstall installs the working tree's files from a git URL, which fails on a replace in go.mod
// or on an embedded file that git ignores.
func TestGoInstall(t *testing.T) {
	const module = "github.com/argocdcmp/argocd-cmp"
	clone, work := t.TempDir(), t.TempDir()
	listed := run(t, exec.Command("git", "-C", project, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
	for name := range strings.SplitSeq(string(listed), "\x00") {
		if data, err := os.ReadFile(filepath.Join(project, name)); err == nil {
			write(t, filepath.Join(clone, name), string(data))
		}
	}
	url := commitAll(t, clone)

	// The module cache is a new one, so that no made-up version stays on the machine. The usual one feeds it.
	run(t, exec.Command("go", "mod", "download", "-C", clone))
	usual := strings.TrimSpace(string(run(t, exec.Command("go", "env", "GOMODCACHE"))))
	install := exec.Command("go", "install", "-modcacherw", "-trimpath", module+"/cmd/cmp@main")
	install.Dir = work
	install.Env = append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+work, "GOMODCACHE="+filepath.Join(work, "modules"),
		"GOPROXY=file://"+usual+"/cache/download", "GOPRIVATE="+module, "GOSUMDB=off",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+url+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	run(t, install)
	assertRendersAlone(t, filepath.Join(work, "cmp"))
}
