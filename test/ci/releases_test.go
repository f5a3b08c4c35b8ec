package ci

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

const (
	version    = "v9.8.7"
	repository = "owner/tool"
)

type step struct {
	ID, If, Name, Uses, Run string
	Dir                     string `yaml:"working-directory"`
	Env, With               map[string]string
}

// releases serves the project's git repository and its one release.
type releases struct {
	*fetchtest.Server
	// source is the repository's URL, and commit is what the release's tag names.
	source, commit string
	// dist has the release's files.
	dist string
}

// newReleases runs the last job of the release workflow. In place of the compiler, a script writes a cmp that names its
// platform and calls the built binary. In place of gh, one copies the files that it is given.
func newReleases(t *testing.T) *releases {
	t.Helper()
	root, work, programs := t.TempDir(), t.TempDir(), t.TempDir()
	served := filepath.Join(root, repository)
	for _, dir := range []string{"scripts", "packaging"} {
		check(t, os.CopyFS(filepath.Join(work, dir), os.DirFS(filepath.Join(project, dir))))
	}
	for _, name := range []string{"README.md", "plugin.yaml"} {
		write(t, filepath.Join(work, name), read(t, filepath.Join(project, name)))
	}
	git(t, work, "init", "--quiet")
	git(t, work, "add", "packaging/ci")
	git(t, work, "commit", "--quiet", "--message", "release")
	git(t, work, "tag", "--message", version, version)
	git(t, work, "clone", "--quiet", "--bare", ".", served)

	write(t, programs+"/go", `#!/bin/sh
while [ "$1" != -o ]; do shift; done
printf '#!/bin/sh\necho "built for %s" >&2\nexec "%s" "$@"\n' "$GOOS/$GOARCH" "$BINARY" >"$2/cmp"
chmod +x "$2/cmp"
: >"$2/cmp-discover"
`)
	write(t, programs+"/gh", `#!/bin/sh
mkdir -p "$DOWNLOADS/$3"
for file; do [ ! -f "$file" ] || cp "$file" "$DOWNLOADS/$3"; done
`)
	var workflow struct {
		Jobs map[string]struct{ Steps []step }
	}
	decode(t, ".github/workflows/release.yml", &workflow)
	env := []string{
		"PATH=" + programs + ":" + os.Getenv("PATH"), "BINARY=" + binary, "DOWNLOADS=" + served + "/releases/download",
		"GITHUB_REF_NAME=" + version,
	}
	for _, step := range workflow.Jobs["archives"].Steps {
		if output, passed := bash(t, work, env, step.Run); !passed {
			t.Fatalf("%s: %s", step.Name, output)
		}
	}

	mux := http.NewServeMux()
	mux.Handle("/"+repository+"/releases/", http.FileServer(http.Dir(root)))
	mux.Handle("/", gitServer(t, root))
	server := fetchtest.NewServer(t, fetchtest.Options{}, mux)
	return &releases{
		Server: server, source: server.URL + "/" + repository, commit: git(t, work, "rev-parse", "HEAD"),
		dist: served + "/releases/download/" + version,
	}
}

func (r *releases) downloads() (count int) {
	for _, request := range r.Requests() {
		if strings.HasSuffix(request.URL.Path, ".tar.gz") {
			count++
		}
	}
	return count
}

func TestEachPlatformGetsItsArchive(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.push(settings("b"))
		for uname, platform := range map[string]string{
			"Linux x86_64": "linux/amd64", "Linux aarch64": "linux/arm64",
			"Darwin x86_64": "darwin/amd64", "Darwin arm64": "darwin/arm64", "MINGW64_NT x86_64": "",
		} {
			programs := t.TempDir()
			write(t, programs+"/uname", "#!/bin/sh\necho "+uname)
			s.env = []string{"PATH=" + programs + ":" + os.Getenv("PATH")}
			if platform == "" {
				s.run().fails("there is no cmp for " + uname)
			} else {
				s.run().passes("built for " + platform)
			}
		}
	})
}

func TestTheArchiveIsCachedAndVerified(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.push(typo)
		s.run().fails("dta")
		s.run().fails("dta")
		if got := s.releases.downloads(); got != 1 {
			t.Errorf("two jobs made %d downloads, want 1", got)
		}

		s.push(settings("b"))
		const damage = `for f in $(find . -name '*.tar.gz'); do echo damaged >"$f"; done`
		if _, passed := bash(t, s.cache, nil, damage); !passed {
			t.Fatal("the cache could not be damaged")
		}
		s.run().passes()
		if got := s.releases.downloads(); got != 2 {
			t.Errorf("%d downloads after the cache was damaged, want 2", got)
		}
	})
}

func TestAFaultyReleaseIsRed(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		s.push(settings("b"))
		s.releases.Break(".tar.gz", fetchtest.Body([]byte("another archive")))
		lacks(t, s.run().fails("does not have the checksum").log, "built for")
		write(t, s.releases.dist+"/checksums.txt", "")
		s.run().fails("has no checksum for argocd-cmp-ytt_" + version)
		s.releases.Break("checksums.txt", fetchtest.Status(http.StatusForbidden))
		s.run().fails("checksums.txt answered 403")
		s.inputs["version"] = "v0.0.1"
		s.run().fails("v0.0.1")
	})
}

func TestTheActionFindsTheReleaseOfACommit(t *testing.T) {
	s := onGitHub(t)
	s.push(settings("b"))
	s.actionRef = s.releases.commit
	lacks(t, s.run().passes("built for").log, "actions/setup-go")
}

func TestTheActionIsBuiltOnceWithoutARelease(t *testing.T) {
	s := onGitHub(t)
	s.push(settings("b"))
	s.actionRef, s.actionPath = "main", t.TempDir()
	check(t, os.CopyFS(s.actionPath+"/packaging/ci", os.DirFS(project+"/packaging/ci")))
	write(t, s.actionPath+"/go.mod", "module tool\n\ngo 1.21\n")
	program := func(says string) {
		write(t, s.actionPath+"/cmd/cmp/main.go", fmt.Sprintf(`package main
import ("os"; "syscall")
func main() { println(%q); panic(syscall.Exec(%q, os.Args, os.Environ())) }`, says, binary))
	}
	s.env = []string{"GOCACHE=" + goEnv(t, "GOCACHE"), "PATH=" + goEnv(t, "GOROOT") + "/bin:" + os.Getenv("PATH")}

	program("first commit")
	s.run().passes("actions/setup-go", "so it is built", "first commit")
	again := s.run().passes("first commit")
	lacks(t, again.log, "actions/setup-go")
	lacks(t, again.log, "so it is built")
	program("second commit")
	s.run().passes("second commit")
}
