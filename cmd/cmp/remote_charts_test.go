package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func remoteReleases() []fetchtest.Chart {
	charts := []fetchtest.Chart{{Name: "db", Version: "3.0.0"}}
	for _, version := range []string{"1.2.3", "1.10.0", "1.9.0", "2.0.0+build.1", "2.1.0-rc.1"} {
		charts = append(charts, fetchtest.Chart{Name: "web", Version: version})
	}
	return charts
}

// remoteEachStore runs a test on a chart repository and on a registry, both of which hold remoteReleases.
func remoteEachStore(t *testing.T, test func(t *testing.T, s *fetchtest.Server, repository string)) {
	t.Parallel()
	t.Run("repository", func(t *testing.T) {
		s := fetchtest.NewChartRepository(t, fetchtest.Options{}, remoteReleases()...)
		test(t, s, s.URL)
	})
	t.Run("registry", func(t *testing.T) {
		s := fetchtest.NewRegistry(t, fetchtest.Options{}, remoteReleases()...)
		test(t, s, s.OCI())
	})
}

// remoteDependency is JSON, in the form that Helm takes a lock's digest of.
func remoteDependency(name, version, repository string, more ...string) string {
	return fmt.Sprintf(`{"name":%q,"version":%q,"repository":%q%s}`, name, version, repository, strings.Join(append([]string{""}, more...), ","))
}

func remoteLock(declared, locked string) string {
	return fmt.Sprintf("dependencies: [%s]\ndigest: sha256:%x\n", locked, sha256.Sum256([]byte("[["+declared+"],["+locked+"]]")))
}

func remoteNeeding(dependencies ...string) remoteFiles {
	return remoteFiles{"Chart.yaml": remoteChartYAML(dependencies...)}
}

func TestRemoteVersionRanges(t *testing.T) {
	remoteEachStore(t, func(t *testing.T, _ *fetchtest.Server, repository string) {
		needing := func(name, version string) remoteApp {
			return remoteNewApp(t, remoteNeeding(remoteDependency(name, version, repository)))
		}
		for version, want := range map[string]string{"^1.0.0": "1.10.0", "1.9.x": "1.9.0", "*": "2.0.0+build.1", "2.0.0+build.1": "2.0.0+build.1", ">=2.0.0-0": "2.1.0-rc.1"} {
			needing("web", version).renders("web: web " + want + " says hello")
		}
		needing("web", "^3").fails("Chart.yaml", `no version matches "^3"; the newest are 2.1.0-rc.1`)
		needing("web", "1.2.4").fails("Chart.yaml", "dependency web: version 1.2.4")
		needing("wob", "1.2.3").fails("Chart.yaml", "dependency wob")
	})
}

func TestRemoteLock(t *testing.T) {
	remoteEachStore(t, func(t *testing.T, _ *fetchtest.Server, repository string) {
		declared := remoteDependency("web", "^1.0.0", repository)
		a := remoteNewApp(t, remoteNeeding(declared)).write(remoteFiles{"Chart.lock": remoteLock(declared, remoteDependency("web", "1.2.3", repository))})
		a.renders(remoteWebSays)
		// The lock pins the range, so the cache serves it.
		a.with("CMP_OFFLINE=true").renders(remoteWebSays)
		a.write(remoteNeeding(remoteDependency("web", "^1.9.0", repository))).fails("the lock file is out of date", "helm dependency update")
	})
}

func TestRemoteAliasesAndConditions(t *testing.T) {
	remoteEachStore(t, func(t *testing.T, _ *fetchtest.Server, repository string) {
		a := remoteNewApp(t, remoteNeeding(
			remoteDependency("web", "1.2.3", repository, `"alias":"old"`),
			remoteDependency("web", "^1.0.0", repository, `"alias":"new"`),
			remoteDependency("db", "3.0.0", repository, `"condition":"db.enabled"`),
		)).write(remoteFiles{"values.yaml": "old: {greeting: goodbye}\ndb: {enabled: false}\n"})
		both := []string{"old: old 1.2.3 says goodbye", "new: new 1.10.0 says hello"}
		a.renders(both...)
		a.flags("--helm-parameters=db.enabled=true").renders(append(both, "db: db 3.0.0 says hello")...)
	})
}

// Once one dependency is missing, `helm dependency build` replaces the archives of the others too.
func TestRemoteDependenciesBesideVendoredOnes(t *testing.T) {
	remoteEachStore(t, func(t *testing.T, _ *fetchtest.Server, repository string) {
		web, db := remoteDependency("web", "^1.0.0", repository), remoteDependency("db", "3.0.0", repository)
		a := remoteNewApp(t, remoteNeeding(web)).write(remoteFiles{"charts/" + remoteWeb.File(): string(remoteWeb.Archive())})
		a.with("CMP_OFFLINE=true").renders(remoteWebSays)
		a.write(remoteNeeding(web, db)).renders("web: web 1.10.0 says hello", "db: db 3.0.0 says hello")

		a.write(remoteNeeding(remoteDependency("web", "1.2.3", "file://web"), db)).write(remoteFiles{
			"web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.2.3\n", "web/templates/config.yaml": remoteConfigMap("web", "edited"),
		}).renders("web: edited", "db: db 3.0.0 says hello")
	})
}

func TestRemoteNamedRepository(t *testing.T) {
	t.Parallel()
	s := fetchtest.NewChartRepository(t, fetchtest.Options{TLS: true, Login: true}, remoteReleases()...)
	mounted := fetchtest.Repositories(t, s.Entry("private"))
	for _, name := range []string{"@private", "alias:private"} {
		a := remoteNewApp(t, remoteNeeding(remoteDependency("web", "^1.0.0", name)))
		a.fails(`no Helm repository is named "private"`, "mount a repositories.yaml")
		a.with(mounted).renders("web: web 1.10.0 says hello")
		lock := remoteLock(remoteDependency("web", "^1.0.0", s.URL), remoteDependency("web", "1.2.3", s.URL))
		a.write(remoteFiles{"Chart.lock": lock}).with(mounted).renders(remoteWebSays)
	}
}

func TestRemoteLoginGoesOnlyToItsHost(t *testing.T) {
	t.Parallel()
	archives := fetchtest.NewChartRepository(t, fetchtest.Options{}, remoteWeb)
	elsewhere := remoteWeb
	elsewhere.URL = archives.URL + "/" + remoteWeb.File()
	private := fetchtest.NewChartRepository(t, fetchtest.Options{TLS: true, Login: true}, elsewhere)
	stranger := fetchtest.NewChartRepository(t, fetchtest.Options{Login: true}, remoteWeb)
	a := remoteNewApp(t, remoteNeeding(remoteDependency("web", "1.2.3", private.URL)), fetchtest.Repositories(t, private.Entry("private")))
	a.with("CMP_ALLOWED_HOSTS=" + private.Host).fails(archives.Host + " is not in CMP_ALLOWED_HOSTS")
	remoteUntouched(t, archives)
	a.renders(remoteWebSays)
	a.write(remoteNeeding(remoteDependency("web", "1.2.3", stranger.URL))).fails(stranger.Host + " answered 401")
	if archives.SawCredentials() || stranger.SawCredentials() {
		t.Error("the login reached another host")
	}
}

func TestRemoteCache(t *testing.T) {
	remoteEachWay(t, func(t *testing.T, way remoteWay) {
		s := way.start(t, fetchtest.Options{})
		a := way.app(t, s.URL)
		fetches := func(a remoteApp, want bool) {
			t.Helper()
			before := len(s.Requests())
			a.renders(way.want)
			if got := len(s.Requests()) - before; got > 0 != want {
				t.Errorf("%d requests", got)
			}
		}
		fetches(a, true)
		fetches(a, false)
		a.with("CMP_ALLOWED_HOSTS=charts.example").fails("is not in CMP_ALLOWED_HOSTS")

		entries, _ := filepath.Glob(filepath.Join(a.cache, "charts", "*"))
		if len(entries) != 1 {
			t.Fatalf("the cache holds %q", entries)
		}
		sound, err := os.ReadFile(entries[0])
		if err != nil {
			t.Fatal(err)
		}
		flipped := []byte(string(sound))
		flipped[len(flipped)/2] ^= 1
		for _, corrupt := range [][]byte{flipped, sound[:len(sound)/2], nil} {
			fetchtest.WriteFile(t, entries[0], string(corrupt))
			a.with("CMP_OFFLINE=true").fails("it is not in the cache")
			fetches(a, true)
			fetches(a, false)
		}

		// Not even root can make a directory below a file.
		unwritable := a.with("CMP_CACHE_DIR=" + filepath.Join(entries[0], "cache"))
		fetches(unwritable, true)
		fetches(unwritable, true)

		standard := a.with("CMP_CACHE_DIR=")
		fetches(standard, true)
		fetches(standard, false)
	}, "dependency", "oci dependency", "helmCharts")
}

func TestRemoteHelmCharts(t *testing.T) {
	remoteEachStore(t, func(t *testing.T, _ *fetchtest.Server, repository string) {
		a := remoteNewApp(t, remoteKustomization(fmt.Sprintf(`namePrefix: my-
helmCharts:
- {name: web, repo: %q, version: ^1.0.0, valuesInline: {greeting: inline}}
- {name: db, repo: %[1]q, valuesFile: db.yaml}`, repository)), "PATH=").write(remoteFiles{"db.yaml": "greeting: filed\n"})
		r := a.flags("--kube-version=1.31.4").renders("my-web: web 1.10.0 says inline", "my-db: db 3.0.0 says filed")
		if !strings.Contains(r.stdout.String(), "cluster: v1.31.4") {
			t.Errorf("the chart was not told the cluster's version:\n%s", &r.stdout)
		}
		if _, err := os.Stat(filepath.Join(a.dir, "charts")); err == nil {
			t.Error("the chart was unpacked into the app")
		}
	})
}
