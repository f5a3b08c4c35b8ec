package e2e

import (
	"bytes"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
)

const (
	apps = "testdata/apps.txtar"

	byPlugin    = v1alpha1.ApplicationSourceTypePlugin
	byHelm      = v1alpha1.ApplicationSourceTypeHelm
	byKustomize = v1alpha1.ApplicationSourceTypeKustomize
	byDirectory = v1alpha1.ApplicationSourceTypeDirectory
)

func TestTheSidecarChangesNoNativeApp(t *testing.T) {
	need(t, "helm", "kustomize")
	for source, tool := range map[string]v1alpha1.ApplicationSourceType{
		"path: chart": byHelm, "path: umbrella": byHelm, "path: base": byKustomize, "path: overlay": byKustomize, "path: plain": byDirectory,
	} {
		t.Run(source, func(t *testing.T) {
			// Argo CD's Helm mode writes into the checkout, so each render gets its own.
			app := application(t, source)
			withoutSidecar(t)
			native := render(t, unpack(t, apps), app, tool)

			startPlugin(t)
			assertSame(t, native, render(t, unpack(t, apps), app, tool))

			if tool != byDirectory {
				tool = byPlugin
			}
			startPlugin(t, "CMP_DISCOVER=all")
			assertSame(t, native, render(t, unpack(t, apps), app, tool))
		})
	}
}

func TestWhatEachModeClaims(t *testing.T) {
	const (
		marked   = "{path: team/marked}"
		asked    = "{path: base, plugin: {}}"
		named    = "{path: chart, plugin: {name: cmp-ytt}}"
		unmarked = "{path: plain, plugin: {name: cmp-ytt}}"
	)
	for name, c := range map[string]struct {
		config, mode     string
		claimed, refused []string
	}{
		"plugin":    {"plugin.yaml", "plugin", []string{marked, asked, named}, []string{unmarked}},
		"all":       {"plugin.yaml", "all", []string{marked, asked, named}, []string{unmarked}},
		"marker":    {"plugin.yaml", "marker", []string{marked}, []string{asked, named, unmarked}},
		"name only": {"packaging/plugin-name-only.yaml", "plugin", []string{named, unmarked}, []string{asked}},
	} {
		t.Run(name, func(t *testing.T) {
			root := unpack(t, apps)
			startSidecar(t, shipped(t, c.config, product(t)), "CMP_DISCOVER="+c.mode)
			for _, source := range c.claimed {
				if len(render(t, root, application(t, source), byPlugin)) == 0 {
					t.Errorf("%s: no objects", source)
				}
			}
			for _, source := range c.refused {
				assertContains(t, renderError(t, root, application(t, source)), "supporting the given repository")
			}
		})
	}
}

// Argo CD answers a failed discovery by rendering the app itself, templates and all.
func TestABadOperatorSettingFailsOnlyOurApps(t *testing.T) {
	root := unpack(t, apps)
	for _, name := range []string{"CMP_TIMEOUT", "CMP_DISCOVER"} {
		startPlugin(t, name+"=bad")
		assertContains(t, renderError(t, root, application(t, "path: team/marked")), "exit status 2: error: "+name)
		if len(render(t, root, application(t, "path: plain"), byDirectory)) == 0 {
			t.Errorf("with a bad %s, a native app has no objects", name)
		}
	}
}

// These are the figures of the install guide's table for large repositories.
func TestHowOftenTheCheckoutIsSent(t *testing.T) {
	root := unpack(t, apps)
	for source, want := range map[string]map[string]int{
		"{path: base, plugin: {name: cmp-ytt}}": {"plugin.yaml": 2, "packaging/plugin-name-only.yaml": 1},
		"path: team/marked":                     {"plugin.yaml": 3, "packaging/plugin-name-only.yaml": 0},
		"path: plain":                           {"plugin.yaml": 1, "packaging/plugin-name-only.yaml": 0},
	} {
		for config, transfers := range want {
			log := startSidecar(t, shipped(t, config, product(t)))
			_, err := generate(t, root, requests(t, application(t, source))[0])
			check(t, err)
			// Each transfer ends in one command, which the sidecar logs with its directory.
			if got := bytes.Count(read(t, log), []byte(`"dir":`)); got != transfers {
				t.Errorf("%s with %s: %d transfers, want %d", source, config, got, transfers)
			}
		}
	}
}

// --app stands in for Argo CD's own modes only where it claims to be exact.
func TestReplayOfNativeSources(t *testing.T) {
	need(t, "helm", "kustomize")
	withoutSidecar(t)
	for _, c := range []struct {
		tool   v1alpha1.ApplicationSourceType
		source string
	}{
		{byHelm, "path: chart"},
		{byHelm, `{path: chart, helm: {releaseName: other, namespace: elsewhere, skipCrds: true, skipTests: true,
			kubeVersion: 1.31.0, apiVersions: [other/v1], values: "mode: inline"}}`},
		{byHelm, `{path: chart, helm: {valueFiles: [prod.yaml, /shared/$ARGOCD_APP_NAME.yaml, absent.yaml], ignoreMissingValueFiles: true,
			valuesObject: {spare: {enabled: true}, big: 87654321}, parameters: [
				{name: replicas, value: "2"}, {name: commas, value: "a,b"}, {name: list, value: "{a,b}"}, {name: "deep[0].app", value: $ARGOCD_APP_NAME},
				{name: mode, value: "007", forceString: true}, {name: mode, value: loses}]}}`},
		{byKustomize, "path: overlay"},
		{byDirectory, "path: plain"},
		{byDirectory, "{path: tree, directory: {recurse: true}}"},
	} {
		t.Run(string(c.tool), func(t *testing.T) {
			app := application(t, c.source)
			assertSame(t, render(t, unpack(t, apps), app, c.tool), replay(t, unpack(t, apps), app))
		})
	}
}
