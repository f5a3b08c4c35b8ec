package parity

import (
	"fmt"
	"path"
	"strings"
)

// bases adds kustomizations inside and outside the app, and returns the entries that name them.
func (g *generator) bases() []string {
	var entries []string
	for range g.IntN(5) / 2 {
		name := g.name("base")
		if g.chance(50) {
			g.app.Bases = append(g.app.Bases, name)
			name = "../" + name
		}
		g.kustomization(path.Join("app", name), nil)
		entries = append(entries, name)
	}
	return entries
}

func (g *generator) kustomization(dir string, resources []string) {
	patched := g.name("web")
	resources = append(resources, g.write(dir, patched+".yaml", fmt.Sprintf(deployment, patched, "1")))
	for range g.IntN(4) {
		resources = append(resources, g.resource(dir))
	}
	if g.chance(12) {
		resources = append(resources, g.write(dir, g.name("objects")+".lib.yaml", g.plainObjects()))
	}
	if g.chance(2) {
		consumed := g.write(dir, g.name("library")+".lib.yaml", "#@ def part():\nsize: 1\n#@ end\n")
		resources = append(resources, g.pick(consumed, "absent.yaml"))
	}
	text := "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n" +
		"resources: [" + strings.Join(resources, ", ") + "]\n"
	for _, section := range []struct {
		percent int
		text    func() string
	}{
		{25, func() string { return "namespace: " + g.name("space") + "\n" }},
		{25, func() string { return "namePrefix: #@ \"r{}-\".format(data.values.replicas)\n" }},
		{20, func() string { return "labels:\n- pairs: {tier: back}\n  includeSelectors: true\n" }},
		{15, func() string { return "images:\n- {name: nginx, newTag: \"1.28\"}\n" }},
		{5, func() string { return "buildMetadata: [managedByLabel]\n" }},
		{40, func() string { return g.generators(dir) }},
		{35, func() string { return g.patches(dir, patched) }},
		{10, func() string { return g.component(dir) }},
		{20, func() string { return g.helmCharts(dir) }},
	} {
		if g.chance(section.percent) {
			text += section.text()
		}
	}
	if strings.Contains(text, "#@") {
		text = loadData + "---\n" + text
	}
	g.write(dir, "kustomization.yaml", text)
	g.overlays(dir)
	if g.chance(8) {
		g.overlay(dir, "#@overlay/match by=overlay.subset({\"kind\": \"Kustomization\"}), expects=\"1+\"\n---\n"+
			"#@overlay/match missing_ok=True\nnameSuffix: -x\n")
	}
}

func (g *generator) generators(dir string) string {
	files := []string{
		g.write(dir, g.name("settings")+g.pick(".yaml", ".lib.yaml", ".conf"),
			"# Kept as it is.\nmode: on\nsize: 1.10\n"),
		g.write(dir, g.name("banner")+".txt", `(@ load("@ytt:data", "data") @)in (@= data.values.region @)`+"\n"),
		g.write(dir, g.name("config")+".yaml", loadData+"---\nzones: #@ data.values.zones\n"),
	}
	name := g.name("generated")
	if dir == "app" {
		name = "settings"
	}
	envs := g.write(dir, g.pick(".", "")+g.name("vars")+".env", "A=1\nB=two\n")
	return fmt.Sprintf("%sGenerator:\n- name: %s\n  files: [%s]\n  envs: [%s]\n  literals: [C=3]\n",
		g.pick("configMap", "secret"), name, strings.Join(files[:1+g.IntN(3)], ", "), envs)
}

func (g *generator) patches(dir, target string) string {
	merge := "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + target + "\nspec:\n  minReadySeconds: "
	name := g.name("patch")
	switch g.IntN(4) {
	case 0:
		return "patches:\n- path: " + g.write(dir, name+".lib.yaml", merge+"5\n") + "\n"
	case 1:
		template := loadData + "---\n" + merge + "#@ data.values.replicas\n"
		return "patches:\n- path: " + g.write(dir, name+".yaml", template) + "\n"
	case 2:
		operations := loadData + "---\n- op: add\n  path: /spec/site\n  value: #@ data.values.region\n"
		return "patches:\n- target: {kind: Widget}\n  path: " + g.write(dir, name+".yaml", operations) + "\n"
	}
	return "patches:\n- target: {kind: Deployment}\n  patch: |-\n    - {op: add, path: /spec/paused, value: true}\n"
}

func (g *generator) component(dir string) string {
	name := g.name("component")
	resource := g.resource(path.Join(dir, name))
	g.write(dir, name+"/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"+
		"resources: ["+resource+"]\ncommonAnnotations: {from: component}\n")
	return "components: [" + name + "]\n"
}

func (g *generator) helmCharts(dir string) string {
	name := g.name("chart")
	g.chart(path.Join(dir, "charts", name), name)
	text := fmt.Sprintf("helmCharts:\n- name: %s\n  releaseName: %s\n", name, g.name("release"))
	if g.chance(50) {
		values := g.pick("{}\n", g.helmValues(), g.helmValues())
		text += "  valuesFile: " + g.write(dir, g.name("values")+".yaml", values) + "\n"
	}
	if g.chance(60) {
		text += "  valuesInline: " + g.pick("{size: 9}", "{size: null}", "{nested: {a: null, c: 3}}", "{items: [z]}",
			"\n    inline: "+strings.ReplaceAll(g.scalar(), "\n", "\n  ")) + "\n"
		text += "  valuesMerge: " + g.pick("override", "merge", "replace") + "\n"
	}
	if g.chance(20) {
		text += "  additionalValuesFiles: [" + g.write(dir, g.name("values")+".yaml", g.helmValues()) + "]\n"
	}
	return text + g.pick("", "  namespace: charts\n", "  includeCRDs: true\n", "  skipHooks: true\n")
}
