package argocd

import (
	"errors"
	"testing"
)

const nativeApps = `-- chart/Chart.yaml --
-- chart/values.yaml --
-- chart/templates/ignored.yaml --
#@ never read by ytt
-- templated-chart/Chart.yaml --
-- templated-chart/values.yaml --
a: #@ 1
-- templated/values.yaml --
a: #@ 1
-- templated/kustomization.yaml --
-- site/kustomization.yaml --
resources: [../site, ../base]
-- base/kustomization.yml --
-- templated-site/kustomization.yaml --
components: [../templated]
-- generator/kustomization.yaml --
configMapGenerator: [{name: a, files: [key=../templated/values.yaml]}]
-- plain/a.yaml --
-- plain/.argocd-source.yaml --
{}
-- nested/below/a.yaml --
apiVersion: v1
-- hidden/.a.yaml --
apiVersion: v1
-- jsonnet/a.jsonnet --
`

// test/e2e shows that these parameters give Argo CD's own objects.
func TestNativeSourcesAreTranslated(t *testing.T) {
	root := checkoutOf(t, nativeApps)
	for fields, want := range map[string][]string{
		"path: chart":                              {`ARGOCD_APP_PARAMETERS=[{"name":"renderer","string":"helm"}]`},
		"path: site, helm: {skipCrds: false}":      {"PARAM_RENDERER=kustomize"},
		"path: plain":                              {"PARAM_RENDERER=ytt"},
		"path: nested, directory: {recurse: true}": {"PARAM_RENDERER=ytt"},
		`path: chart, helm: {releaseName: r, valueFiles: [$ARGOCD_APP_NAME.yaml], values: "a: 1", valuesObject: {b: 2}, skipTests: true,
			namespace: other, kubeVersion: v1.30.1, apiVersions: [x/v1],
			parameters: [{name: c, value: old}, {name: c, value: $ARGOCD_APP_NAME}, {name: d, value: "1", forceString: true}]}`: {
			"PARAM_HELM_RELEASE_NAME=r", "PARAM_HELM_VALUES_FILES_0=web.yaml", `PARAM_HELM_VALUES={"b":2}`, "PARAM_HELM_SKIP_TESTS=true",
			"ARGOCD_APP_NAMESPACE=other", "KUBE_VERSION=1.30.1", "KUBE_API_VERSIONS=x/v1",
			"PARAM_HELM_PARAMETERS_C=web", "PARAM_HELM_STRING_PARAMETERS_D=1",
		},
	} {
		calls, err := callsOf(oneSource(fields), Replay{Repositories: Repositories{Root: root}})
		if err != nil {
			t.Fatalf("%s: %v", fields, err)
		}
		wantVariables(t, calls[0], want...)
	}
	if _, err := callsOf(oneSource("path: templated-chart"), Replay{Repositories: Repositories{Root: root}, Discover: "all"}); err != nil {
		t.Errorf("with CMP_DISCOVER=all a template is ours: %v", err)
	}
}

func TestNativeSourcesThatWouldDifferAreRefused(t *testing.T) {
	root := checkoutOf(t, nativeApps)
	for fields, want := range map[string]string{
		"chart: redis, targetRevision: 1.0.0":                         "would have to be fetched",
		"path: chart, plugin: {name: cmp-ytt-v1.0.0}":                 "names the plugin cmp-ytt-v1.0.0, and this one is cmp-ytt",
		"path: plain, plugin: {}":                                     "discovery finds no .ytt",
		"path: templated-chart":                                       "markup in templated-chart/values.yaml unevaluated",
		"path: chart, helm: {valueFiles: [/templated/values.yaml]}":   "markup in templated/values.yaml",
		"path: chart, helm: {values: 'a: #@ 1'}":                      "markup in helm.values",
		"path: chart, helm: {valueFiles: [$values/a.yaml]}":           "plugins cannot see other sources",
		"path: chart, helm: {valueFiles: ['*.yaml']}":                 "a URL or a glob",
		"path: chart, helm: {fileParameters: [{name: a, path: b}]}":   "no equal of helm.fileParameters",
		"path: site, kustomize: {images: [a=b]}":                      "no equal of kustomize.images",
		"path: templated-site":                                        "markup in templated/values.yaml",
		"path: generator":                                             "markup in templated/values.yaml",
		"path: templated, directory: {recurse: true}":                 "markup in templated/values.yaml",
		"path: plain, directory: {recurse: true, exclude: '*.yaml' }": "no equal of directory.exclude",
		"path: nested":  "passes over nested/below/a.yaml",
		"path: hidden":  "reads hidden/.a.yaml",
		"path: jsonnet": "reads jsonnet/a.jsonnet",
	} {
		_, err := callsOf(oneSource(fields), Replay{Repositories: Repositories{Root: root}})
		wantError(t, err, want)
		if !errors.Is(err, ErrNotOurs) {
			t.Errorf("%s: %v does not wrap ErrNotOurs", fields, err)
		}
	}
}
