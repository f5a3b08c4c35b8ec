package argocd

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

const nativeApps = `-- chart/Chart.yaml --
-- site/kustomization.yaml --
-- marked/.ytt --
-- plain/a.yaml --
-- jsonnet/a.yaml --
-- jsonnet/below/a.jsonnet --
`

// test/e2e shows that each tool then gives Argo CD's own objects.
func TestWhoRendersASource(t *testing.T) {
	const plugin, skipped, failed = "plugin", "skipped", "failed"
	root := checkoutOf(t, nativeApps)
	for fields, want := range map[string][4]string{
		"path: chart":                              {"helm", plugin, "helm", "helm"},
		"path: site, helm: {skipCrds: false}":      {"kustomize", plugin, "kustomize", "kustomize"},
		"path: plain":                              {"directory", "directory", "directory", "directory"},
		"path: marked":                             {plugin, plugin, plugin, "directory"},
		"path: marked, directory: {recurse: true}": {"directory", "directory", "directory", "directory"},
		"path: marked, plugin: {}":                 {plugin, plugin, plugin, skipped},
		"path: chart, plugin: {name: cmp-ytt}":     {plugin, plugin, failed, plugin},
		"path: plain, plugin: {name: cmp-ytt}":     {failed, failed, failed, plugin},
		"path: plain, plugin: {}":                  {skipped, skipped, skipped, skipped},
	} {
		for i, mode := range []detect.Mode{detect.Plugin, detect.All, detect.Marker, detect.Named} {
			calls, err := callsOf(oneSource(fields), Replay{Repositories: Repositories{Root: root}, Discover: mode})
			got := plugin
			switch _, isSkipped := errors.AsType[*Skipped](err); {
			case isSkipped:
				got = skipped
			case err != nil:
				got = failed
			case calls[0].Native != nil:
				got = string(calls[0].Native.Tool)
			}
			if got != want[i] {
				t.Errorf("%s with CMP_DISCOVER=%s: got %s (%v), want %s", fields, mode, got, err, want[i])
			}
		}
	}
}

func TestHelmOptionsBecomeParametersWhereThePluginHasThem(t *testing.T) {
	root := checkoutOf(t, nativeApps)
	calls, err := callsOf(oneSource(`path: chart, helm: {releaseName: r, values: "a: 1", valuesObject: {b: 2},
		valueFiles: [$ARGOCD_APP_NAME.yaml, "secrets://../$ARGOCD_APP_NAME.yaml"], skipTests: true,
		namespace: other, kubeVersion: v1.30.1, apiVersions: [x/v1], fileParameters: [{name: e, path: f}],
		parameters: [{name: c, value: old}, {name: c, value: $ARGOCD_APP_NAME}, {name: d, value: "1", forceString: true}]}`),
		Replay{Repositories: Repositories{Root: root}, Namespace: "prod"})
	if err != nil {
		t.Fatal(err)
	}
	wantVariables(t, calls[0], "PARAM_HELM_RELEASE_NAME=r", `PARAM_HELM_VALUES={"b":2}`, "PARAM_HELM_SKIP_TESTS=true",
		"PARAM_HELM_PARAMETERS_C=web", "PARAM_HELM_STRING_PARAMETERS_D=1",
		// What only the chart sees must not pass for a fact about the destination.
		"ARGOCD_APP_NAMESPACE=prod", "KUBE_VERSION=")
	if want := []string{"web.yaml", "secrets://../web.yaml"}; !cmp.Equal(want, calls[0].ValueFiles) {
		t.Errorf("got the values files %q, want %q", calls[0].ValueFiles, want)
	}
	want := &native.Source{
		Tool: native.Helm, ReleaseNamespace: "other", KubeVersion: "1.30.1", APIVersions: []string{"x/v1"},
		FileParameters: map[string]string{"e": "f"}, Refs: map[string]native.Repository{},
	}
	if diff := cmp.Diff(want, calls[0].Native); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhatCannotBeRenderedIsSkipped(t *testing.T) {
	root := checkoutOf(t, nativeApps)
	for spec, want := range map[string]string{
		oneSource("path: chart, plugin: {name: cmp-ytt-v1.0.0}"): "names the plugin cmp-ytt-v1.0.0, and this one is cmp-ytt",
		oneSource("path: plain, plugin: {}"):                     "discovery finds no .ytt",
		oneSource("path: jsonnet, directory: {recurse: true}"):   "jsonnet/below/a.jsonnet is Jsonnet",
		oneSource("path: chart, helm: {postRenderer: x}"):        "does not know the option helm.postRenderer",
		oneSource("chart: redis, targetRevision: 1.0.0"):         "would have to be fetched",

		"{source: {repoURL: 'oci://registry.example.com/manifests', path: chart}}": "a directory in an OCI artifact",
	} {
		_, err := callsOf(spec, Replay{Repositories: Repositories{Root: root}})
		wantError(t, err, want)
		if _, skipped := errors.AsType[*Skipped](err); !skipped {
			t.Errorf("%s: %v is not a *Skipped", spec, err)
		}
	}
}
