package main

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

var remoteWeb = fetchtest.Chart{Name: "web", Version: "1.2.3"}

const remoteWebSays = "web: web 1.2.3 says hello"

// remoteKind is a kind of server.
type remoteKind struct {
	start func(*testing.T, fetchtest.Options) *fetchtest.Server
	// address is how an app names the server whose URL is given.
	address func(url string) string
	// login gives the variables that mount the server's credentials, or else the URL that holds them.
	login func(*testing.T, *fetchtest.Server) (url string, env []string)
	// advice follows a 401.
	advice string
	// payload is in the path of the download itself.
	payload string
}

var (
	remoteRepository = remoteKind{
		start: func(t *testing.T, options fetchtest.Options) *fetchtest.Server {
			return fetchtest.NewChartRepository(t, options, remoteWeb)
		},
		address: func(url string) string { return url },
		login: func(t *testing.T, s *fetchtest.Server) (string, []string) {
			return s.URL, []string{fetchtest.Repositories(t, s.Entry("private"))}
		},
		advice: "mount a repositories.yaml", payload: ".tgz",
	}
	remoteRegistry = remoteKind{
		start: func(t *testing.T, options fetchtest.Options) *fetchtest.Server {
			return fetchtest.NewRegistry(t, options, remoteWeb)
		},
		address: func(url string) string {
			return strings.NewReplacer("https:", "oci:", "http:", "oci:").Replace(url) + "/charts"
		},
		login: func(t *testing.T, s *fetchtest.Server) (string, []string) {
			config := fetchtest.WriteFile(t, filepath.Join(t.TempDir(), "config.json"), fetchtest.DockerConfig(s.Host, fetchtest.Password))
			return s.URL, []string{"HELM_REGISTRY_CONFIG=" + config, s.ArgoCA()}
		},
		advice: "mount a config.json", payload: "/blobs/",
	}
	remoteGit = remoteKind{
		start: func(t *testing.T, options fetchtest.Options) *fetchtest.Server {
			remote := fetchtest.NewGitRemote(t, options)
			remote.Commit("org/lib.git", remoteFiles{
				"base/kustomization.yaml": "resources: [config.yaml]\n", "base/config.yaml": remoteConfigMap("app", "fetched"),
				"part/kustomization.yaml": "kind: Component\nresources: [../base]\n",
			})
			return remote.Server
		},
		address: func(url string) string { return url + "/org/lib.git" },
		login: func(t *testing.T, s *fetchtest.Server) (string, []string) {
			return s.URL, append(fetchtest.ArgoGitCredentials(t, s.URL+"/org/app.git"), s.ArgoCA())
		},
		advice: "provideGitCreds", payload: "git-upload-pack",
	}
)

func remoteFile(text string) remoteKind {
	return remoteKind{
		start: func(t *testing.T, options fetchtest.Options) *fetchtest.Server {
			return fetchtest.NewServer(t, options, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }))
		},
		address: func(url string) string { return url + "/org/files/file.yaml?token=" + fetchtest.Password },
		login: func(_ *testing.T, s *fetchtest.Server) (string, []string) {
			return s.LoginURL(fetchtest.Password), []string{s.ArgoCA()}
		},
		advice: "in its URL", payload: "file.yaml",
	}
}

// remoteWay is a way for an app to reach a server. ADDRESS in its files and flags stands for the server.
type remoteWay struct {
	remoteKind
	files remoteFiles
	flags []string
	want  string
}

func (w remoteWay) app(t *testing.T, url string, env ...string) remoteApp {
	a := remoteNewApp(t, nil, env...)
	for name, text := range w.files {
		a.write(remoteFiles{name: strings.ReplaceAll(text, "ADDRESS", w.address(url))})
	}
	for _, flag := range w.flags {
		a = a.flags(strings.ReplaceAll(flag, "ADDRESS", w.address(url)))
	}
	return a
}

func remoteWays() map[string]remoteWay {
	const fetched = "app: fetched"
	dependency := remoteFiles{"Chart.yaml": remoteChartYAML(`{name: web, version: 1.2.3, repository: "ADDRESS"}`)}
	helmCharts := remoteKustomization(`helmCharts: [{name: web, version: 1.2.3, repo: "ADDRESS"}]`)
	beside := func(kustomization string) remoteFiles {
		return remoteFiles{"kustomization.yaml": "resources: [config.yaml]\n" + kustomization, "config.yaml": remoteConfigMap("app", "local")}
	}
	withSchema := remoteLocalChart("checked")
	withSchema["values.schema.json"] = `{"$ref": "ADDRESS"}`
	chartValues := remoteKustomization(`helmCharts: [{name: app, valuesFile: "ADDRESS"}]`)
	for name, text := range remoteLocalChart("{{ .Values.from }}") {
		chartValues["charts/app/"+name] = text
	}
	const transformer = `{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: my-, fieldSpecs: [{path: metadata/name}]}`
	return map[string]remoteWay{
		"dependency":     {remoteRepository, dependency, nil, remoteWebSays},
		"oci dependency": {remoteRegistry, dependency, nil, remoteWebSays},
		"helmCharts":     {remoteRepository, helmCharts, nil, remoteWebSays},
		"oci helmCharts": {remoteRegistry, helmCharts, nil, remoteWebSays},
		"git base":       {remoteGit, remoteKustomization(`resources: ["ADDRESS//base?ref=main"]`), nil, fetched},
		"git component":  {remoteGit, remoteKustomization(`components: ["ADDRESS//part"]`), nil, fetched},
		"resource":       {remoteFile(remoteConfigMap("app", "fetched")), remoteKustomization(`resources: ["ADDRESS"]`), nil, fetched},
		"patch":          {remoteFile(remoteConfigMap("app", "fetched")), beside(`patches: [{path: "ADDRESS"}]`), nil, fetched},
		"transformer":    {remoteFile(transformer), beside(`transformers: ["ADDRESS"]`), nil, "my-app: local"},
		"generator file": {remoteFile("release=fetched\n"), remoteKustomization(`configMapGenerator: [{name: app, envs: ["ADDRESS"], options: {disableNameSuffixHash: true}}]`), nil, fetched},
		"valuesFile":     {remoteFile("from: fetched\n"), chartValues, nil, fetched},
		"values file":    {remoteFile("from: fetched\n"), remoteLocalChart("{{ .Values.from }}"), []string{"--helm-values-files=ADDRESS"}, fetched},
		"schema ref":     {remoteFile(`{"type": "object"}`), withSchema, nil, "app: checked"},
	}
}

func remoteEachWay(t *testing.T, test func(*testing.T, remoteWay), only ...string) {
	t.Parallel()
	ways := remoteWays()
	if only == nil {
		for name := range ways {
			only = append(only, name)
		}
	}
	for _, name := range only {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, ways[name])
		})
	}
}

func TestRemoteLoginAndPrivateCA(t *testing.T) {
	remoteEachWay(t, func(t *testing.T, way remoteWay) {
		s := way.start(t, fetchtest.Options{TLS: true, Login: true})
		way.app(t, s.URL).fails("certificate of "+s.Host, "mount its CA as /app/config/tls/127.0.0.1")
		way.app(t, s.URL, s.ArgoCA()).fails(s.Host, "401", way.advice)
		way.app(t, s.LoginURL(fetchtest.Password+"-wrong"), s.ArgoCA()).fails(s.Host, "401")
		url, env := way.login(t, s)
		// The mounted credential or CA opens the host.
		way.app(t, url, env...).with("CMP_ALLOWED_HOSTS=").flags("--verbose").renders(way.want)
		way.app(t, s.LoginURL(fetchtest.Password), s.ArgoCA()).flags("--verbose").renders(way.want)
	})
}

func TestRemoteServerFaults(t *testing.T) {
	remoteEachWay(t, func(t *testing.T, way remoteWay) {
		s := way.start(t, fetchtest.Options{TLS: true, Login: true})
		url, env := way.login(t, s)
		a := way.app(t, url, env...)
		s.Break(way.payload, fetchtest.Status(http.StatusNotFound))
		a.fails(s.Host, "404")
		s.Break(way.payload, fetchtest.CutShort)
		a.fails(s.Host, "cut short")
		// Neither failure has left anything that spoils the next render.
		s.Break(way.payload, nil)
		a.renders(way.want)
	})
}

func TestRemoteServerThatHangs(t *testing.T) {
	remoteEachWay(t, func(t *testing.T, way remoteWay) {
		s := way.start(t, fetchtest.Options{TLS: true, Login: true})
		url, env := way.login(t, s)
		s.Break(way.payload, fetchtest.Stall)
		a := way.app(t, url, env...)
		a.with("CMP_TIMEOUT=2s").fails("timed out after 2s during ", "CMP_TIMEOUT")
		s.Break(way.payload, nil)
		a.renders(way.want)
	}, "dependency", "oci dependency", "git base", "patch")
}

func TestRemoteHostRules(t *testing.T) {
	remoteEachWay(t, func(t *testing.T, way remoteWay) {
		s, front := way.start(t, fetchtest.Options{}), fetchtest.NewServer(t, fetchtest.Options{}, http.NotFoundHandler())
		front.Break("/", fetchtest.Redirect(s))
		way.app(t, s.URL, "CMP_OFFLINE=true").fails("CMP_OFFLINE forbids contacting " + s.Host)
		way.app(t, s.URL, "CMP_ALLOWED_HOSTS="+front.Host).fails(s.Host + " is not in CMP_ALLOWED_HOSTS")
		way.app(t, front.URL, "CMP_ALLOWED_HOSTS="+front.Host).fails("redirected", s.Host+" is not in CMP_ALLOWED_HOSTS")
		for _, host := range []string{s.Host, strings.Replace(s.Host, "127.0.0.1", "localhost", 1)} {
			way.app(t, "http://"+host, "CMP_ALLOWED_HOSTS=").fails(host + " is not public; to allow it, set CMP_ALLOWED_HOSTS=public," + host)
		}
		way.app(t, front.URL, "CMP_ALLOWED_HOSTS=public,"+front.Host).fails("redirected", "add "+s.Host+" to CMP_ALLOWED_HOSTS")
		remoteUntouched(t, s)
		way.app(t, front.URL, "CMP_ALLOWED_HOSTS="+front.Host+","+s.Host).renders(way.want)
	})
}

func TestRemoteRedirectCarriesNoLogin(t *testing.T) {
	remoteEachWay(t, func(t *testing.T, way remoteWay) {
		front, other := way.start(t, fetchtest.Options{TLS: true, Login: true}), way.start(t, fetchtest.Options{})
		front.Break(way.payload, fetchtest.Redirect(other))
		url, env := way.login(t, front)
		way.app(t, url, env...).run()
		if !front.SawCredentials() || other.SawCredentials() {
			t.Errorf("the login's own host saw it: %t; the other: %t", front.SawCredentials(), other.SawCredentials())
		}
		if len(other.Requests()) == 0 {
			t.Error("the redirect was not followed")
		}
	}, "dependency", "oci dependency", "resource", "patch")
}

func TestRemoteProxy(t *testing.T) {
	remoteEachWay(t, func(t *testing.T, way remoteWay) {
		s := way.start(t, fetchtest.Options{TLS: true})
		proxy := fetchtest.NewProxy(t, s)
		a := way.app(t, s.ProxiedURL(), "SSL_CERT_FILE="+s.CAFile)
		a.with("HTTPS_PROXY=" + proxy.LoginURL(fetchtest.Password+"-wrong")).fails("proxy " + proxy.Host + " answered 407")
		remoteUntouched(t, s)
		before := len(proxy.Requests())
		a.with("HTTPS_PROXY=" + proxy.LoginURL(fetchtest.Password)).renders(way.want)
		if len(proxy.Requests()) == before {
			t.Error("the proxy was not used")
		}
	}, "dependency", "oci dependency", "git base", "patch")
}

// A name with an empty label cannot be put into a DNS query, so no server is asked even if the rule breaks.
func TestRemoteGetHostByName(t *testing.T) {
	t.Parallel()
	a := remoteNewApp(t, remoteLocalChart(`{{ getHostByName "db..example" }}`))
	a.with("CMP_OFFLINE=true").fails("templates/config.yaml:6", "CMP_OFFLINE forbids contacting db..example")
	a.with("CMP_ALLOWED_HOSTS=charts.example").fails("db..example is not in CMP_ALLOWED_HOSTS")
	a.with("CMP_ALLOWED_HOSTS=").fails("no such host")
	a.write(remoteLocalChart(`{{ getHostByName "localhost" }}`)).with("CMP_OFFLINE=true").renders("app: 127.0.0.1")
}

func TestRemoteSchemaRefIsEnforced(t *testing.T) {
	t.Parallel()
	s := remoteFile(`{"required": ["replicas"]}`).start(t, fetchtest.Options{})
	a := remoteWays()["schema ref"].app(t, s.URL)
	a.fails("values.schema.json", "replicas")
	a.flags("--helm-parameters=replicas=1").renders("app: checked")
}

func TestRemoteFileThatIsNotYAML(t *testing.T) {
	remoteEachWay(t, func(t *testing.T, way remoteWay) {
		s := remoteFile("<html>\n\t<b>\xff: [\n</html>\n").start(t, fetchtest.Options{Login: true})
		way.app(t, s.LoginURL(fetchtest.Password)).fails()
	}, "dependency", "resource", "patch", "transformer", "generator file", "valuesFile", "values file", "schema ref")
}
