package fetch

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

const app = "org/app.git"

// cloneHas clones an entry and checks one file, which an empty want says is absent. Nothing may be left behind.
func cloneHas(t *testing.T, c *Client, entry, file, want string) error {
	t.Helper()
	base, ok := ParseGitBase(entry)
	if !ok {
		t.Fatalf("%s is no git base", entry)
	}
	clone, err := c.Clone(t.Context(), base)
	if err == nil {
		if got, _ := os.ReadFile(filepath.Join(clone.Dir, file)); string(got) != want {
			t.Errorf("%s: %s holds %q, want %q", entry, file, got, want)
		}
		if len(clone.Commit) != 40 {
			t.Errorf("%s: the commit is %q", entry, clone.Commit)
		}
	}
	c.Close()
	if left, _ := os.ReadDir(c.env.Get("TMPDIR")); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
	return err
}

func newApp(t *testing.T, options fetchtest.Options) (remote fetchtest.GitRemote, url, commit string) {
	remote = fetchtest.NewGitRemote(t, options)
	return remote, remote.URL + "/" + app, remote.Commit(app, map[string]string{"f": "one"})
}

func TestCloneRefs(t *testing.T) {
	remote, url, first := newApp(t, open)
	remote.Git(app, "tag", "--annotate", "--message=release", "v1")
	remote.Git(app, "branch", "release/1")
	remote.Commit(app, map[string]string{"f": "two"})
	// A git hook's variables must not lead the clone into the user's repository.
	users := filepath.Join(t.TempDir(), "index")
	c := newClient(t, Config{}, "GIT_INDEX_FILE="+users, "GIT_DIR=/absent")
	for ref, want := range map[string]string{"": "two", "main": "two", "v1": "one", "release/1": "one", first: "one"} {
		check(t, cloneHas(t, c, url+"?ref="+ref, "f", want))
	}
	if _, err := os.Stat(users); err == nil {
		t.Error("git wrote the user's index")
	}
	wantError(t, cloneHas(t, c, "file://"+remote.Root+"/"+app, "", ""), "on this machine's disk")
	toDisk := []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url." + remote.Root + ".insteadOf", "GIT_CONFIG_VALUE_0=" + remote.URL}
	check(t, cloneHas(t, newClient(t, Config{Offline: true}, toDisk...), url, "f", "two"))
	wantError(t, cloneHas(t, c, url+"//dir?ref=v9", "", ""), "git base "+url+"//dir at v9: ", "couldn't find remote ref v9")
	wantError(t, cloneHas(t, c, remote.LoginURL(fetchtest.Password)+"/org/absent.git", "", ""), "answered 404 Not Found")
	for _, ref := range []string{"--version", "main:other", "refs/heads/*", "a%20b"} {
		wantError(t, cloneHas(t, c, url+"?ref="+ref, "", ""), "is not a branch, tag or commit")
	}
}

func TestCloneFaults(t *testing.T) {
	remote, url, _ := newApp(t, open)
	c := newClient(t, Config{})
	remote.Break("git-upload-pack", fetchtest.CutShort)
	wantError(t, cloneHas(t, c, url, "", ""), "git base "+url, "cut short")

	remote.Break("git-upload-pack", nil)
	remote.Break("info/refs", fetchtest.Status(http.StatusInternalServerError))
	wantError(t, cloneHas(t, c, url, "", ""), "500")

	remote.Break("info/refs", fetchtest.Hang)
	wantError(t, cloneHas(t, c, url+"?timeout=1", "", ""), "did not finish in 1s")

	t.Setenv("PATH", t.TempDir())
	wantError(t, cloneHas(t, c, url, "", ""), "needs git")
}

func TestCloneSize(t *testing.T) {
	remote, url, _ := newApp(t, open)
	c := newClient(t, Config{})
	c.maxClone = 1 << 20
	check(t, cloneHas(t, c, url, "f", "one"))

	// The file is small until it is checked out.
	remote.Commit(app, map[string]string{"f": strings.Repeat("0", 1<<20)})
	wantError(t, cloneHas(t, c, url, "", ""), "larger than the limit of 1 MiB")

	// A clone that is still running is stopped.
	c.maxClone = 0
	remote.Break("info/refs", fetchtest.Hang)
	wantError(t, cloneHas(t, c, url, "", ""), "larger than the limit")
}

func TestCloneObeysTheHostRules(t *testing.T) {
	for _, options := range []fetchtest.Options{open, {TLS: true}} {
		other, otherURL, commit := newApp(t, options)
		remote, url, _ := newApp(t, open)
		remote.Submodule(app, otherURL, commit)
		remote.Break("/moved/", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, other.URL+strings.TrimPrefix(r.RequestURI, "/moved"), http.StatusMovedPermanently)
		})
		moved := remote.URL + "/moved/" + app
		config := fetchtest.WriteFile(t, filepath.Join(t.TempDir(), "gitconfig"),
			fmt.Sprintf("[url %q]\ninsteadOf = %s/rewritten\n[http %q]\nproxy =\n", other.URL, remote.URL, remote.URL))
		variables := []string{other.ArgoCA(), "GIT_CONFIG_GLOBAL=" + config, "NO_PROXY=*", "no_proxy=*"}

		wantError(t, cloneHas(t, newClient(t, Config{Offline: true}), otherURL, "", ""), "CMP_OFFLINE")
		limited, free := newClient(t, Config{AllowedHosts: []string{remote.Host}}, variables...), newClient(t, Config{}, variables...)
		ways := map[string]string{otherURL: "f", moved: "f", remote.URL + "/rewritten/" + app: "f", url: "sub/f"}
		for entry := range ways {
			wantError(t, cloneHas(t, limited, entry, "", ""), other.Host+" is not in CMP_ALLOWED_HOSTS")
		}
		check(t, cloneHas(t, limited, url+"?submodules=false", "sub/f", ""))
		wantUntouched(t, other.Server)
		for entry, file := range ways {
			check(t, cloneHas(t, free, entry, file, "one"))
		}
	}
}

func TestSubmodules(t *testing.T) {
	remote, _, commit := newApp(t, open)
	remote.Commit(app, map[string]string{"f": "later"})
	remote.Submodule("org/top.git", "../middle.git", remote.Submodule("org/middle.git", "../app.git", commit))
	c := newClient(t, Config{})
	check(t, cloneHas(t, c, remote.URL+"/org/top.git", "sub/sub/f", "one"))
	for url, want := range map[string]string{
		"file://" + remote.Root + "/" + app: "on this machine's disk",
		remote.Root + "/" + app:             "on this machine's disk",
		"git://" + remote.Host + "/" + app:  "is not an https, http, ssh or file URL",
		"":                                  "gives no URL",
	} {
		remote.Submodule("org/top.git", url, commit)
		wantError(t, cloneHas(t, c, remote.URL+"/org/top.git", "", ""), "submodule sub: ", want)
	}
}

func TestArgoCredentialsReachOnlyTheSourceHost(t *testing.T) {
	source, url, _ := newApp(t, secret)
	private, privateURL, commit := newApp(t, secret)
	public, _, _ := newApp(t, open)
	source.Submodule("org/top.git", privateURL, commit)
	wantError(t, cloneHas(t, newClient(t, Config{}), url, "", ""), source.Host+" wants a login", "provideGitCreds")
	check(t, cloneHas(t, newClient(t, Config{}), source.LoginURL(fetchtest.Password)+"/"+app, "f", "one"))

	askpass := fetchtest.ArgoGitCredentials(t, source.URL+"/org/another.git")
	header := []string{askpass[0], "ARGOCD_GIT_AUTH_HEADER=Authorization: Basic " + basicToken()}
	for _, variables := range [][]string{askpass, header} {
		c := newClient(t, Config{}, variables...)
		source.Break(app, nil)
		check(t, cloneHas(t, c, url, "f", "one"))
		wantError(t, cloneHas(t, c, privateURL, "", ""), private.Host+" wants a login")
		wantError(t, cloneHas(t, c, source.URL+"/org/top.git", "", ""), "submodule sub: "+private.Host+" wants a login")
		source.Break(app, fetchtest.Redirect(private.Server))
		wantError(t, cloneHas(t, c, url, "", ""), "wants a login")
	}

	// A redirect that needs no login is still followed.
	moved := fetchtest.NewGitRemote(t, open)
	moved.Break(app, fetchtest.Redirect(public.Server))
	header[0] = "ARGOCD_APP_SOURCE_REPO_URL=" + moved.URL
	check(t, cloneHas(t, newClient(t, Config{}, header...), moved.URL+"/"+app, "f", "one"))
	if private.SawCredentials() || public.SawCredentials() {
		t.Error("the credentials reached another host")
	}

	// Outside Argo CD, the variables are the user's own.
	check(t, cloneHas(t, newClient(t, Config{}, askpass[1:]...), privateURL, "f", "one"))
}

// The proxy leads to the one remote whatever it is asked for.
func TestATokenForAnyHostReachesOnlyChosenOnes(t *testing.T) {
	const url = "http://git.example/" + app
	header := []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic " + basicToken()}
	helper := []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper",
		"GIT_CONFIG_VALUE_0=!echo username=" + fetchtest.Username + "; echo password='" + fetchtest.Password + "'; :"}
	home := t.TempDir()
	fetchtest.WriteFile(t, filepath.Join(home, ".netrc"), "default login "+fetchtest.Username+" password "+fetchtest.Password+"\n")
	for _, variables := range [][]string{fetchtest.ArgoGitCredentials(t, "")[1:], header, helper, {"HOME=" + home}} {
		remote, _, _ := newApp(t, secret)
		variables = append(variables, "HTTP_PROXY="+fetchtest.NewProxy(t, remote.Server).LoginURL(fetchtest.Password))
		wantError(t, cloneHas(t, newClient(t, Config{}, variables...), url, "", ""), "wants a login")
		chosen := fetchtest.NewGitRemote(t, open)
		chosen.Break(app, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, "http://git.example"+r.RequestURI, http.StatusFound)
		})
		wantError(t, cloneHas(t, newClient(t, Config{}, variables...), chosen.URL+"/"+app, "", ""), "wants a login")
		if remote.SawCredentials() {
			t.Error("the token reached a host that nobody chose")
		}
		check(t, cloneHas(t, newClient(t, Config{OwnRepositories: []string{url}}, variables...), url, "f", "one"))
	}
}

// The ssh programs here are scripts that connect to nothing.
func TestSSH(t *testing.T) {
	remote, _, _ := newApp(t, open)
	script := func(body string) string {
		return fetchtest.WriteFile(t, filepath.Join(t.TempDir(), "ssh"), "#!/bin/sh\n"+body+"\n")
	}
	withKey := "GIT_SSH_COMMAND=" + script(`for last; do :; done; cd '`+remote.Root+`' && exec sh -c "$last"`)
	withoutKey := "GIT_SSH=" + script(`echo 'Permission denied (publickey).' >&2; exit 255`)
	c := newClient(t, Config{}, withKey, withoutKey, "ARGOCD_APP_SOURCE_REPO_URL=ssh://git@source.example/org/another")
	check(t, cloneHas(t, c, "git@source.example:"+app, "f", "one"))
	wantError(t, cloneHas(t, c, "git@other.example:"+app, "", ""), "other.example accepted no ssh key")
	c.lookup = answering("192.0.2.1", "169.254.7.7")
	wantError(t, cloneHas(t, c, "git@source.example:"+app, "", ""), "link-local")
	wantError(t, cloneHas(t, newClient(t, Config{AllowedHosts: []string{"source.example:443"}}, withKey), "git@source.example:"+app, "", ""), "CMP_ALLOWED_HOSTS")
}
