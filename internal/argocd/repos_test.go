package argocd

import (
	"strings"
	"testing"
)

func TestWhichCheckoutStandsForARepository(t *testing.T) {
	const other = "git@git.example.com:org/other.git"
	bare, elsewhere := checkoutOf(t, "-- .ytt --"), checkoutOf(t, "-- .ytt --")
	cloned := checkoutOf(t, "-- .ytt --\n-- .git/config --\n[remote \"up\"]\n\turl = git@git.example.com:Org/repo.git")
	both := "{sources: [{repoURL: '" + testRepo + "', path: .}, {repoURL: '" + other + "', path: .}]}"
	mapped := map[string]string{"ssh://git@GIT.example.com/org/other": elsewhere}
	type at = Repositories
	for name, c := range map[string]struct {
		spec  string
		repos at
		want  string
	}{
		"the only URL":      {oneSource("path: ."), at{Root: bare}, bare},
		"the only URL left": {both, at{Root: bare, Given: mapped}, bare + " " + elsewhere},
		"a remote":          {both, at{Root: cloned, Given: mapped}, cloned + " " + elsewhere},
		"the flag beats a remote": {oneSource("path: ."),
			at{Root: cloned, Given: map[string]string{testRepo + ".git": bare}}, bare},
		"not a remote":          {both, at{Root: cloned}, "--repo " + other + "=DIR"},
		"either could be local": {both, at{Root: bare}, "--repo " + testRepo + "=DIR"},
		"the checkout is taken": {both, at{Root: elsewhere, Given: mapped}, "--repo " + testRepo + "=DIR"},
		"the remote is mapped": {both, at{Root: cloned, Given: map[string]string{testRepo: bare}},
			"--repo " + other + "=DIR"},
		"no credentials shown": {"{source: {repoURL: 'https://u:p/w@h/r'}}", at{},
			"no checkout of https://h/r is known; name one with --repo https://h/r=DIR"},
	} {
		t.Run(name, func(t *testing.T) {
			calls, err := callsOf(c.spec, Replay{Repositories: c.repos})
			if strings.HasSuffix(c.want, "=DIR") {
				wantError(t, err, c.want)
				return
			}
			var roots []string
			for _, call := range calls {
				roots = append(roots, call.Root)
			}
			if got := strings.Join(roots, " "); got != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}

func TestTheLocalCheckoutIsGuessedOnlyForWhatTheUserNamed(t *testing.T) {
	remote := func(url string) string {
		return checkoutOf(t, "-- web/.ytt --\n-- .git/config --\n[remote \"origin\"]\n\turl = "+url)
	}
	bare, fork := checkoutOf(t, "-- web/.ytt --"), remote("https://git.example.com/me/repo.git")
	unrelated, copied := remote("https://git.example.com/me/notes.git"), remote("/srv/clone")
	in := func(root string) Repositories { return Repositories{Root: root} }
	parent := Application{sources: []appSource{{SourceAddress: SourceAddress{RepoURL: testRepo, Path: "web"}}}}
	child, descendant := Ancestry{IsChild: true}, in(bare).Below(parent)
	for name, c := range map[string]struct {
		repos    Repositories
		url, dir string
		isLocal  bool
	}{
		"no remote":                    {in(bare), testRepo, "absent", true},
		"a remote on disk":             {in(copied), testRepo, "absent", true},
		"a fork":                       {in(fork), testRepo, "absent", true},
		"a mirror with the directory":  {in(unrelated), testRepo, "web", true},
		"a stranger's directory":       {in(unrelated), testRepo, "absent", false},
		"a stranger's root":            {in(unrelated), testRepo, ".", false},
		"a child":                      {Repositories{Root: bare, Ancestry: child}, testRepo, "web", false},
		"a child in a remote":          {Repositories{Root: remote(testRepo), Ancestry: child}, testRepo, "web", true},
		"a child in its parent's":      {Repositories{Root: bare, Ancestry: descendant}, testRepo + ".git", "web", true},
		"a child in another than that": {Repositories{Root: bare, Ancestry: descendant}, testRepo + "2", "web", false},
	} {
		checkout, err := c.repos.Open(c.url, "HEAD", c.dir)
		if got := checkout.Root == c.repos.Root; got != c.isLocal {
			t.Errorf("%s: got %+v, %v", name, checkout, err)
		}
	}
}
