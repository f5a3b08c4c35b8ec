package ci

import (
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// files are texts by their names. An empty text removes the file.
type files map[string]string

// site is a user's repository with one pull request, and the services around it.
type site struct {
	t *testing.T
	// origin has the branches target and change, and the latter is checked out.
	origin, target string
	defaultBranch  string
	// cache is what the service keeps between jobs.
	cache    string
	releases *releases
	api      *api
	run      func() outcome

	labels []string
	inputs map[string]string
	env    []string
	isFork bool
	// afterCheckout stands for the user's own steps.
	afterCheckout func(dir string)

	// These are only for GitHub.
	event, ref            string
	actionRef, actionPath string
	isPrivate             bool
	// mergedResults is only for GitLab.
	mergedResults bool
}

// defaults says that the checkout is the repository which the apps name.
const defaults = "repo: {'https://git.example.com/site.git': .}\n"

const unparsable = "apiVersion: v1\nkind: ConfigMap\nmetadata: [\n"

const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/site.git", path: shop, targetRevision: HEAD}
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  syncPolicy: {automated: {prune: true}}
`

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"

func settings(value string) files {
	return files{"shop/settings.yaml": configMap + "data: {key: " + value + "}\n"}
}

func claim(name string) string {
	return "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: " + name + "}\n" +
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n"
}

var (
	// typo is only a warning, and wrongType is an error.
	typo      = files{"shop/settings.yaml": configMap + "dta: {key: a}\n"}
	wrongType = settings("[a]")
)

func newSite(t *testing.T) *site {
	t.Helper()
	begin(t)
	s := &site{
		t: t, origin: t.TempDir(), target: "main", cache: t.TempDir(), releases: newReleases(t), api: newAPI(t),
		defaultBranch: "main", inputs: map[string]string{}, afterCheckout: func(string) {},
	}
	git(t, s.origin, "init", "--quiet", "--initial-branch", s.target)
	git(t, s.origin, "config", "uploadpack.allowAnySHA1InWant", "true")
	s.push(settings("a"), files{
		"apps/shop.yaml": application, "shop/orders.yaml": claim("orders"), "shop/users.yaml": claim("users"),
		".cmp.yaml": defaults,
	})
	git(t, s.origin, "switch", "--quiet", "--create", "change")
	return s
}

// onBoth runs a test on each service.
func onBoth(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	t.Run("github", func(t *testing.T) { test(t, onGitHub(t)) })
	t.Run("gitlab", func(t *testing.T) { test(t, onGitLab(t)) })
}

func commit(t *testing.T, dir string, changes ...files) {
	t.Helper()
	for _, change := range changes {
		for name, text := range change {
			if text == "" {
				check(t, os.Remove(filepath.Join(dir, name)))
			} else {
				write(t, filepath.Join(dir, name), text)
			}
		}
	}
	git(t, dir, "add", "--all")
	git(t, dir, "commit", "--quiet", "--allow-empty", "--message", "edit")
}

// push adds a commit to the pull request.
func (s *site) push(changes ...files) { commit(s.t, s.origin, changes...) }

// pushToTarget adds one to the branch that the pull request is for.
func (s *site) pushToTarget(changes ...files) {
	git(s.t, s.origin, "switch", "--quiet", s.target)
	s.push(changes...)
	git(s.t, s.origin, "switch", "--quiet", "change")
}

// startFrom adds a commit to the target, and starts the pull request afresh from there.
func (s *site) startFrom(changes ...files) {
	s.pushToTarget(changes...)
	git(s.t, s.origin, "reset", "--quiet", "--hard", s.target)
}

// forBranch makes a new branch the target.
func (s *site) forBranch(name string) {
	git(s.t, s.origin, "branch", name, s.target)
	s.target = name
}

func (s *site) commitOf(ref string) string { return git(s.t, s.origin, "rev-parse", ref) }

// merge returns the commit that a service makes of the pull request and its target, which is on no branch.
func (s *site) merge() string {
	git(s.t, s.origin, "switch", "--quiet", "--detach", s.target)
	git(s.t, s.origin, "merge", "--quiet", "--no-ff", "--no-edit", "change")
	git(s.t, s.origin, "update-ref", "refs/pull/7/merge", "HEAD")
	git(s.t, s.origin, "switch", "--quiet", "change")
	return s.commitOf("refs/pull/7/merge")
}

// checkOut makes a clone that has just one commit.
func (s *site) checkOut(commit string) string {
	dir := s.t.TempDir()
	git(s.t, dir, "init", "--quiet")
	git(s.t, dir, "remote", "add", "origin", "file://"+s.origin)
	git(s.t, dir, "fetch", "--quiet", "--depth", "1", "origin", commit)
	git(s.t, dir, "switch", "--quiet", "--detach", commit)
	s.afterCheckout(dir)
	return dir
}

// copyTree copies a directory into or out of the cache, and tells whether there was one.
func copyTree(t *testing.T, from, to string) bool {
	t.Helper()
	if _, err := os.Stat(from); err != nil {
		return false
	}
	check(t, os.RemoveAll(to))
	check(t, os.CopyFS(to, os.DirFS(from)))
	return true
}

// gitServer serves the repositories below a directory.
func gitServer(t *testing.T, root string) http.Handler {
	t.Helper()
	program, err := exec.LookPath("git")
	check(t, err)
	return &cgi.Handler{
		Path: program, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	}
}
