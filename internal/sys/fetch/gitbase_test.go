package fetch

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

func gitBases() map[string]GitBase {
	return map[string]GitBase{
		"https://h.example/org/app":                        {URL: "https://h.example/org/app"},
		"https://h.example/org/app/a/b?ref=v1&timeout=90":  {URL: "https://h.example/org/app", Dir: "a/b", Ref: "v1", Timeout: 90 * time.Second},
		"HTTPS://h.example/a/b/c//d?version=v1&timeout=2m": {URL: "https://h.example/a/b/c", Dir: "d", Ref: "v1", Timeout: 2 * time.Minute},
		"git::https://h.example/a/b/c.git/d?timeout=-1":    {URL: "https://h.example/a/b/c.git", Dir: "d"},
		"https://h.example/org/project/_git/app/d":         {URL: "https://h.example/org/project/_git/app", Dir: "d"},
		"git@h.example:org/app/d?ref=a/b&version=c":        {URL: "git@h.example:org/app", Dir: "d", Ref: "a/b"},
		"ssh://git@h.example:2222/org/app.git//d":          {URL: "ssh://git@h.example:2222/org/app.git", Dir: "d"},
		"github.com/org/app/d":                             {URL: "https://github.com/org/app", Dir: "d"},
		"ssh://git@GitHub.com/org/app":                     {URL: "git@github.com:org/app"},
		"https://h.example/org/app//notCloned/":            {URL: "https://h.example/org/app", Dir: "notCloned"},
		"https://h.example/org/app//./":                    {URL: "https://h.example/org/app"},
		"file:///srv/a/b/c":                                {URL: "file:///srv/a/b/c"},
		"file:///srv/app//d":                               {URL: "file:///srv/app", Dir: "d"},
	}
}

func TestParseGitBase(t *testing.T) {
	for entry, want := range gitBases() {
		want.Submodules = true
		if got, ok := ParseGitBase(entry); !ok || got != want || got.Local() != strings.HasPrefix(entry, "file:") {
			t.Errorf("%s: got %#v, %t", entry, got, ok)
		}
	}
}

// With an empty PATH, kustomize shows that it would clone by missing git. It never tries a component as a remote file.
func TestParseGitBaseAgreesWithKustomize(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	log.SetOutput(io.Discard)
	defer log.SetOutput(os.Stderr)
	random := rand.New(rand.NewPCG(7, 7))
	pick := func(choices string) string {
		list := strings.Split(choices, " ")
		return list[random.IntN(len(list))]
	}
	clones := 0
	for range 2000 {
		entry := pick("   git:: GIT:: / ./") + pick("  https:// HTTP:// ssh:// file:// oci://") + pick("  git@ 1@ a:b@") + pick(" h.example github.com GITHUB.com h.example:22 ..")
		for range random.IntN(6) {
			entry += pick("/ / / : // org app .git _git/ .. /../ ?ref=v1 ?%")
		}
		files := filesys.MakeFsInMemory()
		check(t, files.WriteFile("/app/kustomization.yaml", fmt.Appendf(nil, "components: [%q]", entry)))
		_, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/app")
		want := err != nil && strings.Contains(err.Error(), "no 'git' program")
		if _, got := ParseGitBase(entry); got != want {
			t.Errorf("%q: got %t, but kustomize says %v", entry, got, err)
		}
		if want {
			clones++
		}
	}
	if clones < 200 {
		t.Errorf("only %d entries were git bases", clones)
	}
}

func FuzzParseGitBase(f *testing.F) {
	for entry := range gitBases() {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		base, ok := ParseGitBase(entry)
		if !ok {
			return
		}
		if !strings.HasPrefix(filepath.Join("/clone", base.Dir)+"/", "/clone/") {
			t.Errorf("Dir %q leaves the clone", base.Dir)
		}
		if remote, err := parseRemote(base.URL); err == nil && (strings.HasPrefix(base.URL, "-") || (remote.scheme == "file") != base.Local()) {
			t.Errorf("URL %q is taken for %+v", base.URL, remote)
		}
	})
}

func TestResolveSubmodule(t *testing.T) {
	for _, c := range [][3]string{
		{"https://h.example/org/app.git", "../lib.git", "https://h.example/org/lib.git"},
		{"https://h.example/org/app/", "./lib", "https://h.example/org/app/lib"},
		{"https://me@h.example/org/app", "../../../other.example/lib", "https://me@h.example/other.example/lib"},
		{"git@h.example:org/app", "../../team/lib", "git@h.example:team/lib"},
		{"git@h.example:/srv/app", "../lib", "git@h.example:/srv/lib"},
		{"file:///srv/app", "../lib", "file:///srv/lib"},
		{"https://h.example/org/app", "git@h.example:org/lib", "git@h.example:org/lib"},
	} {
		if got := resolveSubmodule(c[0], c[1]); got != c[2] {
			t.Errorf("%s + %s = %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestParseRemote(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:pw@H.example/a":    "https h.example:443",
		"git@h.example:org/app":        "ssh h.example:22",
		"h.example:org/app":            "ssh h.example:22",
		"ssh://git@[::1]:2222/app":     "ssh [::1]:2222",
		"/srv/app":                     "file :",
		"git://h.example/app":          "",
		"ext::command":                 "",
		"-option:app":                  "",
		"git@-option:app":              "",
		"git@h.example:-option":        "",
		"ssh://-option/app":            "",
		"ssh://a%2f@h.example/app":     "",
		"ssh://h.example/@[b]/app":     "",
		"ssh://h.example/@%5Bb%5D/app": "",
		"relative/path":                "",
		"https://h.example/a\nb":       "",
	} {
		got := ""
		if remote, err := parseRemote(address); err == nil {
			got = remote.scheme + " " + remote.address()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}

// What is judged must be where git goes: the host stands in the address, and no URL is taken for the short ssh form.
func FuzzParseRemote(f *testing.F) {
	for _, seed := range []string{"https://me:pw@h.example/a", "git@h.example:org/app", "ssh://git@[::1]:2222/app", "ssh://-option/app", "/srv/app"} {
		f.Add(seed, "../lib.git")
	}
	f.Fuzz(func(t *testing.T, address, submodule string) {
		remote, err := parseRemote(address)
		if err != nil || remote.scheme != "ssh" {
			return
		}
		server, _ := splitRemote(address)
		if rest, isURL := strings.CutPrefix(server, "ssh://"); strings.HasPrefix(rest, "-") || isURL && remote.host == "ssh" && !strings.Contains(strings.ToLower(rest), "ssh") {
			t.Errorf("%q is taken for %+v", address, remote)
		}
		if inner, err := parseRemote(resolveSubmodule(address, "../"+submodule)); err == nil && inner != remote {
			t.Errorf("../%s leads from %q to %+v", submodule, address, inner)
		}
	})
}
