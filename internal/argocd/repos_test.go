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
	for name, c := range map[string]struct {
		spec   string
		replay Replay
		want   string
	}{
		"the only URL":            {oneSource("path: ."), Replay{Repositories: Repositories{Root: bare}}, bare},
		"the only URL left":       {both, Replay{Repositories: Repositories{Root: bare, Given: mapped}}, bare + " " + elsewhere},
		"a remote":                {both, Replay{Repositories: Repositories{Root: cloned, Given: mapped}}, cloned + " " + elsewhere},
		"the flag beats a remote": {oneSource("path: ."), Replay{Repositories: Repositories{Root: cloned, Given: map[string]string{testRepo + ".git": bare}}}, bare},
		"not a remote":            {both, Replay{Repositories: Repositories{Root: cloned}}, "--repo " + other + "=DIR"},
		"either could be local":   {both, Replay{Repositories: Repositories{Root: bare}}, "--repo " + testRepo + "=DIR"},
		"the checkout is taken":   {both, Replay{Repositories: Repositories{Root: elsewhere, Given: mapped}}, "--repo " + testRepo + "=DIR"},
		"the remote is mapped":    {both, Replay{Repositories: Repositories{Root: cloned, Given: map[string]string{testRepo: bare}}}, "--repo " + other + "=DIR"},
		"no credentials shown":    {"{source: {repoURL: 'https://u:p/w@h/r'}}", Replay{}, "no checkout of https://h/r is known; name one with --repo https://h/r=DIR"},
	} {
		t.Run(name, func(t *testing.T) {
			calls, err := callsOf(c.spec, c.replay)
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
