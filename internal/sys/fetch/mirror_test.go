package fetch

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestMirrorsStandInOnEveryWay(t *testing.T) {
	origin, files := fileServer(t, open), fileServer(t, open)
	registry := fetchtest.NewRegistry(t, open, web)
	absolute := fetchtest.Chart{Name: web.Name, Version: web.Version, URL: origin.URL + "/charts/" + web.File()}
	charts := fetchtest.NewChartRepository(t, open, absolute)
	remote, _, commit := newApp(t, open)
	remote.Submodule("org/top.git", origin.URL+"/git/"+app, commit)
	c := newClient(t, Config{AllowedHosts: []string{files.Host, registry.Host, charts.Host, remote.Host}, Mirrors: []Mirror{
		{origin.URL + "/charts/", charts.URL + "/"}, {origin.URL, files.URL}, {origin.URL + "/git", remote.URL},
		{"oci://" + origin.Host + "/web", registry.OCI() + "/web"}, {origin.URL + "/disk", remote.Root},
	}}, fetchtest.Repositories(t, "{name: a, url: "+origin.URL+"/charts, username: a, password: b}"))
	check(t, getFile(t, c, origin.URL+"/f"))
	for _, repository := range []string{origin.URL + "/charts", "@a", "oci://" + origin.Host} {
		check(t, pullWeb(t, c, repository))
	}
	check(t, cloneHas(t, c, origin.URL+"/git/org/top.git", "sub/f", "one"))
	wantError(t, cloneHas(t, c, origin.URL+"/disk/"+app, "", ""), "may not be a path")
	if wantUntouched(t, origin); charts.SawCredentials() {
		t.Error("the origin's login reached the mirror")
	}
}

func TestAMirrorsChartIsCachedOnlyForThatMirror(t *testing.T) {
	archives, mirror := fetchtest.NewChartRepository(t, open, web), fetchtest.NewChartRepository(t, open, web)
	origin := fetchtest.NewChartRepository(t, open, fetchtest.Chart{Name: web.Name, Version: web.Version, URL: archives.URL + "/" + web.File()})
	for _, from := range []string{origin.URL, archives.URL} {
		config := Config{CacheDir: t.TempDir(), Mirrors: []Mirror{{from, mirror.URL}}}
		check(t, pullWeb(t, newClient(t, config), origin.URL))
		config.Offline = true
		check(t, pullWeb(t, newClient(t, config), origin.URL))
		config.Mirrors = nil
		wantError(t, pullWeb(t, newClient(t, config), origin.URL), "not in the cache")
	}
}
