package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
)

// examplesRepository returns a checkout that has the project's examples at their own paths.
func examplesRepository(t testing.TB) string {
	t.Helper()
	root := newRepository(t)
	check(t, os.CopyFS(filepath.Join(root, "testdata/examples"), os.DirFS(project+"/testdata/examples")))
	return root
}

func example(t testing.TB, name string) *v1alpha1.Application {
	t.Helper()
	return application(t, "{plugin: {name: cmp-ytt}, path: testdata/examples/"+name+"}")
}

func TestExamplesRenderAndReplay(t *testing.T) {
	startPlugin(t)
	root := examplesRepository(t)
	cases := map[string]*v1alpha1.Application{}
	for _, name := range []string{"cluster-chart", "sync-plugins/base", "sync-plugins/sites/edge", "sync-plugins/sites/lab", "ytt-app"} {
		cases[name] = example(t, name)
	}
	for _, name := range []string{"plugin-env.yaml", "two-sources.yaml"} {
		cases[name] = parseApplication(t, read(t, packaging, "examples", name))
	}
	for name, app := range cases {
		t.Run(name, func(t *testing.T) { assertSame(t, render(t, root, app, byPlugin), replay(t, root, app)) })
	}

	const cluster = "infrastructure.cluster.x-k8s.io/OpenStackCluster/clusters/demo"
	zones := render(t, root, cases["plugin-env.yaml"], byPlugin).field(t, cluster, "spec.controlPlaneAvailabilityZones")
	if zones != "[demo-east-az1 demo-east-az2]" {
		t.Errorf("plugin.env gave the zones %s", zones)
	}
}

func TestAnInvalidResourceComesBackAsOurError(t *testing.T) {
	root := unpack(t, apps)
	warn := application(t, "{path: invalid, plugin: {parameters: [{name: validation, string: warn}]}}")
	startPlugin(t)
	assertContains(t, renderError(t, root, application(t, "{path: invalid, plugin: {}}")),
		"exit status 1: validation failed", "invalid/flavor.yaml:8: NeutronRouterFlavor/broken: spec.descripton", "did you mean description?")
	if got := render(t, root, warn, byPlugin); len(got) != 1 {
		t.Errorf("with validation: warn, got %v", got)
	}

	startPlugin(t, "CMP_VALIDATION_FLOOR=enforce")
	assertContains(t, renderError(t, root, warn), "exit status 1: validation failed", "spec.descripton")
}

func TestWarningsReachTheSidecarsLog(t *testing.T) {
	log := startSidecar(t, shipped(t, "plugin.yaml", product(t)))
	render(t, unpack(t, apps), application(t, "{path: invalid, plugin: {parameters: [{name: validation, string: warn}]}}"), byPlugin)
	assertContains(t, string(read(t, log)), `"stderr":"validation `, "did you mean description?")
}

func TestANarrowedTarRoot(t *testing.T) {
	startPlugin(t)
	root := unpack(t, apps)
	narrowed := func(paths, library string) *v1alpha1.Application {
		app := application(t, "{path: team/marked, plugin: {parameters: [{name: ytt-files, array: ["+library+"]}]}}")
		app.Annotations = map[string]string{v1alpha1.AnnotationKeyManifestGeneratePaths: paths}
		return app
	}
	whole := render(t, root, narrowed("", "../library"), byPlugin)
	if got := whole.field(t, "/ConfigMap//marked", "data"); got != "map[stamp:shared sum:3]" {
		t.Errorf("got %s", got)
	}
	assertSame(t, whole, render(t, root, narrowed(".;../library", "../library"), byPlugin))
	// Here the library was not sent, which also shows that the tar really is narrowed.
	assertContains(t, renderError(t, root, narrowed(".", "../library")), "../library")
}
