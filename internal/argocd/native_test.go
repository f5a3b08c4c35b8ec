package argocd

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

const nativeApps = `-- chart/Chart.yaml --
-- site/kustomization.yaml --
-- marked/.ytt --
-- plain/a.yaml --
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
			p := plannerAt(root)
			p.Discover = mode
			sources, err := sourcesOf(oneSource(fields), p)
			got := plugin
			switch {
			case isSkip(err):
				got = skipped
			case err != nil:
				got = failed
			case sources[0].Native.Tool != "":
				got = string(sources[0].Native.Tool)
			}
			if got != want[i] {
				t.Errorf("%s with CMP_DISCOVER=%s: got %s (%v), want %s", fields, mode, got, err, want[i])
			}
		}
	}
}

func TestHelmOptionsBecomeSettingsWhereThePluginHasThem(t *testing.T) {
	root := checkoutOf(t, nativeApps)
	sources, err := sourcesOf(oneSource(`path: chart, helm: {releaseName: r, values: "a: 1", valuesObject: {b: 2},
		valueFiles: [$ARGOCD_APP_NAME.yaml, "secrets://../$ARGOCD_APP_NAME.yaml"], skipTests: true,
		namespace: other, kubeVersion: v1.30.1, apiVersions: [x/v1], fileParameters: [{name: e, path: f}],
		parameters: [{name: c, value: old}, {name: c, value: $ARGOCD_APP_NAME}, {name: d, value: "1", forceString: true}]}`),
		plannerAt(root))
	if err != nil {
		t.Fatal(err)
	}
	settings := render.Settings{
		HelmReleaseName: "r", HelmValues: `{"b":2}`, HelmSkipTests: true, AllowEmpty: true,
		HelmParameters: map[string]string{"c": "web"}, HelmStringParameters: map[string]string{"d": "1"},
		HelmValuesFiles: []string{"web.yaml", "secrets://../web.yaml"},
	}
	// What only the chart sees must not pass for a fact about the destination.
	if diff := cmp.Diff(settings, sources[0].Settings); diff != "" || sources[0].Facts.Namespace+sources[0].Facts.KubeVersion != "" {
		t.Errorf("got the facts %+v, and (-want +got):\n%s", sources[0].Facts, diff)
	}
	want := native.Options{
		Tool: native.Helm, HelmVersion: "4.2.1", ReleaseNamespace: "other", KubeVersion: "1.30.1", APIVersions: []string{"x/v1"},
		FileParameters: map[string]string{"e": "f"}, Refs: map[string]workspace.Root{},
	}
	if diff := cmp.Diff(want, sources[0].Native); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhatCannotBeRenderedIsSkipped(t *testing.T) {
	root := checkoutOf(t, nativeApps)
	for spec, want := range map[string]string{
		oneSource("path: chart, plugin: {name: cmp-ytt-v1.0.0}"): "names the plugin cmp-ytt-v1.0.0, and this one is cmp-ytt",
		oneSource("path: plain, plugin: {}"):                     "discovery finds no .ytt",
		oneSource("path: chart, helm: {postRenderer: x}"):        "does not know the option helm.postRenderer",
		oneSource("chart: redis, targetRevision: 1.0.0"):         "CMP_OFFLINE",

		"{source: {repoURL: 'oci://registry.example.com/manifests', path: chart, targetRevision: a}}": "CMP_OFFLINE",
	} {
		_, err := sourcesOf(spec, plannerAt(root))
		wantError(t, err, want)
		if !isSkip(err) {
			t.Errorf("%s: %v is no skip", spec, err)
		}
	}
}
