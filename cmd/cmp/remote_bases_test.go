package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

const remoteLib = "org/lib.git"

func remoteBase(name, release string) remoteFiles {
	return remoteFiles{"base/kustomization.yaml": "resources: [config.yaml]\n", "base/config.yaml": remoteConfigMap(name, release)}
}

func remoteUsing(t *testing.T, entries ...string) remoteApp {
	return remoteNewApp(t, remoteKustomization(`resources: ["`+strings.Join(entries, `", "`)+`"]`))
}

func TestRemoteBaseRefs(t *testing.T) {
	t.Parallel()
	remote := fetchtest.NewGitRemote(t, fetchtest.Options{})
	url := remote.URL + "/" + remoteLib
	first := remote.Commit(remoteLib, remoteBase("first", "one"))
	remote.Git(remoteLib, "tag", "v1")
	remote.Commit(remoteLib, remoteBase("second", "two"))
	remote.Commit(remoteLib, remoteKustomization("resources: [base]"))

	a := remoteUsing(t, url+"//base?ref=v1", url)
	a.renders("first: one", "second: two")
	if left, _ := filepath.Glob(filepath.Join(a.temp, "cmp-clone-*")); len(left) > 0 {
		t.Errorf("%s was left behind", left)
	}
	remoteUsing(t, "git::"+url+"/base?ref="+first).renders("first: one")
	remoteUsing(t, url+"//base?ref=v9").fails("kustomization.yaml:1", "at v9", "couldn't find remote ref")
	remoteUsing(t, url+"//absent").fails("kustomization.yaml:1", url+"//absent")
	remoteUsing(t, remote.URL+"/org/absent.git").fails("kustomization.yaml:1", "org/absent.git", "404")
	remoteUsing(t, url).with("PATH=").fails("needs git")
	remote.Break("info/refs", fetchtest.Hang)
	remoteUsing(t, url+"?timeout=1").fails(url, "did not finish in 1s")
}

func TestRemoteBasesNest(t *testing.T) {
	t.Parallel()
	inner, outer := fetchtest.NewGitRemote(t, fetchtest.Options{}), fetchtest.NewGitRemote(t, fetchtest.Options{})
	charts := fetchtest.NewChartRepository(t, fetchtest.Options{}, remoteWeb)
	inner.Commit(remoteLib, remoteBase("inner", "plain"))
	outer.Commit(remoteLib, remoteBase("outer", "plain"))
	outer.Commit(remoteLib, remoteFiles{
		"prod/kustomization.yaml": fmt.Sprintf("namePrefix: prod-\nresources: [../base, %q]\ncomponents: [../part]\n", inner.URL+"/"+remoteLib+"//base"),
		"part/kustomization.yaml": fmt.Sprintf("kind: Component\npatches: [{path: patch.yaml}]\nhelmCharts: [{name: web, repo: %q}]\n", charts.URL),
		"part/patch.yaml":         remoteConfigMap("inner", "patched"),
		"loop/kustomization.yaml": fmt.Sprintf("resources: [%q]\n", outer.URL+"/"+remoteLib+"//loop"),
	})
	a := remoteUsing(t, outer.URL+"/"+remoteLib+"//prod")
	a.with("CMP_ALLOWED_HOSTS="+outer.Host).fails(remoteLib+"//prod/kustomization.yaml:2", inner.Host+" is not in CMP_ALLOWED_HOSTS")
	remoteUntouched(t, inner.Server)
	a.renders("prod-outer: plain", "prod-inner: patched", "prod-"+remoteWebSays)
	remoteUsing(t, outer.URL+"/"+remoteLib+"//loop").fails("cycle")
}

func TestRemoteBaseWithATemplate(t *testing.T) {
	t.Parallel()
	remote := fetchtest.NewGitRemote(t, fetchtest.Options{Login: true})
	files := remoteBase("app", "#@ data.values.region")
	files["base/config.yaml"] = "#@ load(\"@ytt:data\", \"data\")\n" + files["base/config.yaml"]
	remote.Commit(remoteLib, files)
	a := remoteUsing(t, remote.LoginURL(fetchtest.Password)+"/"+remoteLib+"//base")
	a.flags("--env=region=lab").renders("app: lab")
	a.fails(remote.URL+"/"+remoteLib+"//base/config.yaml", "region")
	a.write(remoteFiles{"values.yaml": "#@data/values\n---\nregion: home\n"}).renders("app: home")
}

func TestRemoteBaseStaysInItsClone(t *testing.T) {
	t.Parallel()
	remote := fetchtest.NewGitRemote(t, fetchtest.Options{})
	// The clone lies at TMPDIR/cmp-clone-N/tree, so that ../../../private from one of its directories is TMPDIR/private.
	temp := t.TempDir()
	private := filepath.Join(temp, "private")
	for name, text := range remoteBase("private", "private") {
		fetchtest.WriteFile(t, filepath.Join(private, name), text)
	}
	remote.Commit(remoteLib, remoteBase("inside", "linked"))
	link := func(name, target string) {
		fetchtest.WriteFile(t, filepath.Join(remote.Root, remoteLib, filepath.Dir(name), "keep"), "")
		if err := os.Symlink(target, filepath.Join(remote.Root, remoteLib, name)); err != nil {
			t.Fatal(err)
		}
		remote.Git(remoteLib, "add", name)
	}
	link("inside", "base")
	link("linked", private+"/base")
	link("file-link/config.yaml", "../../../private/base/config.yaml")
	link("dir-link/base", private+"/base")
	files, dirs := remoteFiles{}, []string{"linked"}
	for dir, kustomization := range map[string]string{
		"dots":      "resources: [../../../private/base]",
		"far-dots":  "resources: [" + strings.Repeat("../", 20) + private + "/base]",
		"absolute":  "resources: [" + private + "/base/config.yaml]",
		"generator": "configMapGenerator: [{name: a, files: [" + private + "/base/config.yaml]}]",
		"file-link": "resources: [config.yaml]",
		"dir-link":  "resources: [base]",
		"chartHome": "{helmGlobals: {chartHome: ../../..}, helmCharts: [{name: private}]}",
		"file-url":  `resources: ["file://` + remote.Root + "/" + remoteLib + `//base"]`,
	} {
		files[dir+"/kustomization.yaml"], dirs = kustomization+"\n", append(dirs, dir)
	}
	remote.Commit(remoteLib, files)

	// An app outside any repository is not confined, and its remote bases still are.
	for _, where := range []string{"in a repository", "alone"} {
		using := func(t *testing.T, dir string) remoteApp {
			a := remoteUsing(t, remote.URL+"/"+remoteLib+"//"+dir).with("TMPDIR=" + temp).flags("--kustomize-load-restrictor=repo")
			if where == "alone" {
				if err := os.RemoveAll(filepath.Join(a.dir, ".git")); err != nil {
					t.Fatal(err)
				}
			}
			return a
		}
		using(t, "inside").renders("inside: linked")
		for _, dir := range dirs {
			t.Run(where+"/"+dir, func(t *testing.T) { using(t, dir).fails("outside the repository") })
		}
	}
}

func TestRemoteBaseWithAndWithoutSubmodules(t *testing.T) {
	t.Parallel()
	remote := fetchtest.NewGitRemote(t, fetchtest.Options{})
	remote.Commit(remoteLib, remoteBase("top", "plain"))
	remote.Submodule(remoteLib, "../sub.git", remote.Commit("org/sub.git", remoteBase("sub", "plain")))
	url := remote.URL + "/" + remoteLib
	remoteUsing(t, url+"//base?submodules=false", url+"//sub/base").renders("top: plain", "sub: plain")
	remoteUsing(t, url+"//sub/base?submodules=false").fails("sub/base")
}

func TestRemoteGitLoginGoesOnlyToTheSourceHost(t *testing.T) {
	t.Parallel()
	source, other := fetchtest.NewGitRemote(t, fetchtest.Options{Login: true}), fetchtest.NewGitRemote(t, fetchtest.Options{Login: true})
	source.Commit(remoteLib, remoteBase("app", "plain"))
	other.Commit(remoteLib, remoteBase("app", "plain"))
	argo := fetchtest.ArgoGitCredentials(t, source.URL+"/org/app.git")
	a := remoteUsing(t, source.URL+"/"+remoteLib+"//base").with(argo...)
	a.renders("app: plain")
	remoteUsing(t, other.URL+"/"+remoteLib+"//base").with(argo...).fails(other.Host + " wants a login")
	source.Break(remoteLib, fetchtest.Redirect(other.Server))
	a.fails("wants a login")
	if other.SawCredentials() {
		t.Error("the login reached another host")
	}

	home := t.TempDir()
	fetchtest.WriteFile(t, filepath.Join(home, ".netrc"), "machine 127.0.0.1 login "+fetchtest.Username+" password "+fetchtest.Password+"\n")
	remoteUsing(t, other.URL+"/"+remoteLib+"//base").with("HOME=" + home).renders("app: plain")
}

// A URL that may be a file or a repository is tried as both, and either reason may be the one that matters.
func TestRemoteFileOrRepository(t *testing.T) {
	t.Parallel()
	remote := fetchtest.NewGitRemote(t, fetchtest.Options{})
	remote.Commit("org/lib", remoteBase("app", "cloned"))
	remote.Commit("org/lib", remoteFiles{"part/kustomization.yaml": "kind: Component\nresources: [../base]\n"})
	remote.Break("/base", fetchtest.Body([]byte("<!DOCTYPE html>\n<html>a forge's page</html>\n")))
	remoteUsing(t, remote.URL+"/org/lib/base").renders("app: cloned")

	remote.Break("/part", fetchtest.Body(nil))
	remoteNewApp(t, remoteKustomization(`components: ["`+remote.URL+`/org/lib/part"]`)).renders("app: cloned")

	install := remoteUsing(t, remote.URL+"/org/releases/install")
	remote.Break("/install", fetchtest.Body([]byte(remoteConfigMap("app", "downloaded"))))
	install.renders("app: downloaded")
	remote.Break("/install", fetchtest.Status(http.StatusInternalServerError))
	install.fails("install: "+remote.Host+" answered 500", "git base "+remote.URL+"/org/releases//install")
}
