package argocd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
)

// wrapped describes how an app that names the plugin "wrap" is rendered, beside some files.
func wrapped(t *testing.T, files, plugin string, given native.Tool) string {
	t.Helper()
	planner := plannerAt(checkoutOf(t, nativeApps+files))
	planner.Namespace = "prod"
	if given != "" {
		planner.Plugins = map[string]native.Tool{"wrap": given}
	}
	sources, err := sourcesOf(oneSource("path: chart, plugin: {name: wrap"+plugin+"}"), planner)
	if isSkip(err) {
		return "skipped"
	} else if err != nil {
		t.Fatal(err)
	}
	source := sources[0]
	if options := source.Native.BuildOptions; source.Native.Tool == native.Kustomize {
		return fmt.Sprintf("kustomize known:%t helm:%t", options.From != "", options.EnableHelm)
	}
	return fmt.Sprintf("%s %s/%s %v crds:%t", source.Native.Tool, source.Native.ReleaseNamespace,
		source.HelmReleaseName, source.HelmValuesFiles, !source.HelmSkipCRDs)
}

func pluginFile(name, spec string) string {
	return "-- " + name + " --\n{kind: ConfigManagementPlugin, metadata: {name: wrap}, spec: {" + spec + "}}\n"
}

func TestOnlyAPlainCommandIsTakenForItsTool(t *testing.T) {
	shell := func(script string) string { return fmt.Sprintf("generate: {command: [sh, -c], args: [%q]}", script) }
	const template = `helm template "$ARGOCD_APP_NAME" . -n ${ARGOCD_APP_NAMESPACE}`
	for spec, want := range map[string]string{
		"generate: {command: [kustomize, build]}":            "kustomize known:true helm:false",
		shell("/bin/kustomize build \\\n . --enable-helm\n"): "kustomize known:true helm:true",
		shell(template + " -f a.yaml --include-crds"):        "helm prod/web [a.yaml] crds:true",
		shell("helm template . --namespace=a"):               "helm a/release-name [] crds:false",

		"init: {command: [helm, dependency, build]}, " + shell(template): "helm prod/web [] crds:false",
		"init: {command: [./prepare]}, " + shell(template):               "skipped",
		"version: v2, " + shell(template):                                "skipped",

		shell("kustomize build | envsubst"):      "skipped",
		shell("kustomize build\nkustomize"):      "skipped",
		shell("kustomize build overlays/prod"):   "skipped",
		shell("kustomize build --reorder none"):  "skipped",
		shell("kustomize build $ARGOCD_ENV_DIR"): "skipped",
		shell(template + " --set a=b"):           "skipped",
		shell("helm template ."):                 "skipped",

		"generate: {command: [helm, template, $ARGOCD_APP_NAME, ., --namespace, a]}": "skipped",
	} {
		if got := wrapped(t, pluginFile("plugin.yaml", spec), "", ""); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestAllDefinitionsOfAPluginMustAgree(t *testing.T) {
	const (
		plain  = "generate: {command: [kustomize, build]}"
		values = "-- values.yaml --\nargo-cd: {configs: {cmp: {plugins: {wrap: {" + plain + "}}}}}\n"
		found  = "kustomize known:true helm:false"
	)
	inConfigMap := strings.Replace(pluginFile("cm.yaml", plain), "{kind", "data:\n  plugin.yaml: |\n    {kind", 1)
	for files, want := range map[string]string{
		"": "skipped", values: found, inConfigMap: found, values + inConfigMap: found,
		values + pluginFile("other.yaml", "generate: {command: [kustomize, build, --enable-helm]}"): "skipped",
		values + pluginFile("template.yaml", "generate: {{- end }}"):                                "skipped",
	} {
		if got := wrapped(t, files, "", ""); got != want {
			t.Errorf("%s: got %s, want %s", files, got, want)
		}
	}
}

func TestTheFlagSaysWhatAPluginWraps(t *testing.T) {
	const env = ", env: [{name: A, value: b}]"
	other := pluginFile("plugin.yaml", "generate: {command: [./run]}")
	for _, c := range [][3]string{
		{"kustomize", env, "kustomize known:false helm:false"},
		{"directory", "", "directory / [] crds:true"},
		{"helm", "", "helm / [] crds:true"},
		{"helm", env, "skipped"},
	} {
		if got := wrapped(t, other, c[1], native.Tool(c[0])); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}
