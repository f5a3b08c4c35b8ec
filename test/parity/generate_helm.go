package parity

import (
	"fmt"
	"path"
	"strings"
)

// chart adds a chart without markup.
func (g *generator) chart(dir, name string) {
	g.write(dir, "Chart.yaml", "apiVersion: v2\nname: "+name+"\nversion: 1.0.0\n")
	g.write(dir, "values.yaml", "role: values\nsize: 1\nitems: [a, b]\nnested: {a: 1, b: 2}\nother: "+
		strings.ReplaceAll(g.scalar(), "\n  ", "\n")+"\nlast: end\n")
	g.write(dir, "templates/values.yaml", widgetHead("{{ .Release.Name }}-"+name)+
		"  namespace: {{ .Release.Namespace }}\n  size: {{ .Values.size | default 0 }}\n"+
		"  values: {{ toJson .Values | quote }}\n  written: "+g.scalar()+"\n  last: end\n")
	if g.chance(40) {
		g.write(dir, "templates/items.yaml", "{{- range $i, $item := .Values.items }}\n---\n"+
			widgetHead(name+"-item-{{ $i }}")+"  item: {{ quote $item }}\n{{- end }}\n")
	}
	if g.chance(25) {
		g.write(dir, "templates/hook.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: "+name+"-hook\n"+
			"  annotations: {helm.sh/hook: "+g.pick("pre-install", "test")+"}\n")
	}
	if g.chance(25) {
		g.write(dir, "templates/web.yaml", fmt.Sprintf(deployment, name+"-web", "{{ .Values.size | default 1 }}"))
	}
	if g.chance(15) {
		g.write(dir, "crds/crd.yaml", "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"+
			"metadata:\n  name: "+name+".example.com\n")
	}
	if g.chance(3) {
		g.write(dir, "templates/fault.yaml", g.pick("{{ .Values.absent.key }}\n", "a: b\n  c: d\n"))
	}
}

func (g *generator) helmValues() string {
	if g.chance(50) {
		return fmt.Sprintf("role: values\nsize: %d\nnested: {b: %s}\n",
			g.IntN(2_000_000), g.pick("null", "5", "yes", "1.10"))
	}
	return loadData + "---\nrole: values\nsize: #@ data.values.replicas\nitems: #@ data.values.zones\n" +
		"nested:\n  region: #@ data.values.region\n"
}

// chartApp makes the app a chart, with values files inside and outside it.
func (g *generator) chartApp() {
	g.chart("app", "top")
	if g.chance(50) {
		g.write("app", "values.yaml", g.helmValues())
	}
	if g.chance(30) {
		g.dependency()
	}
	for range g.IntN(3) {
		name := g.pick("", "sites/", "../sites/") + g.name("values") + ".yaml"
		g.app.HelmValuesFiles = append(g.app.HelmValuesFiles, g.write("app", name, g.helmValues()))
	}
	if g.chance(15) {
		name := g.write("app", "common.lib.yaml", "nested: {lib: true}\n")
		g.app.HelmValuesFiles = append(g.app.HelmValuesFiles, name)
	}
	if g.chance(2) {
		name := g.write("app", "consumed.yaml", "#@data/values\n---\nreplicas: 2\n")
		g.app.HelmValuesFiles = append(g.app.HelmValuesFiles, name)
	}
	change := func(value string) string {
		return "#@overlay/match by=overlay.subset({\"role\": \"values\"}), expects=\"1+\"\n---\n" +
			"#@overlay/match missing_ok=True\noverlaid: " + value + "\n"
	}
	if g.chance(35) {
		g.overlay("app", change(g.name("own")))
	}
	if g.chance(30) {
		// Nobody names these, so they must have no effect.
		g.write("sites", "staging-overlay.yaml", `#@ load("@ytt:overlay", "overlay")`+"\n"+change("staging"))
		g.write("sites", "staging-data.yaml", "#@data/values\n---\nregion: staging\n")
	}
}

func (g *generator) dependency() {
	name := g.name("sub")
	entry := "dependencies:\n- name: " + name + "\n  version: 1.0.0\n"
	if g.chance(50) {
		g.chart(path.Join("app/charts", name), name)
	} else {
		g.chart(name, name)
		entry += "  repository: file://../" + name + "\n"
	}
	g.app.Files["app/Chart.yaml"] += entry + g.pick("", "  alias: other-name\n", "  condition: nested.lib\n")
}
