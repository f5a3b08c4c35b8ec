package parity

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
)

// GenerateNative returns a seed's chart without markup. It is made of what versions of Helm disagree on: nulls among
// nested charts, aliases, values files of several documents, white space at a document's end, and functions.
func GenerateNative(seed uint64) App {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2)), app: App{Dir: "app", Files: map[string]string{}}}
	keys := g.nativeChart("app", "top", 2)
	for range g.IntN(3) {
		g.app.HelmValuesFiles = append(g.app.HelmValuesFiles, g.write("app", g.name("site")+".yaml", g.nullValues(keys)))
	}
	if g.chance(15) {
		// kustomize copies the values files, so only the chart's own are left.
		g.app.Dir, g.app.HelmValuesFiles = "site", nil
		for name, text := range g.app.Files {
			if inner, isChart := below("app", name); isChart {
				g.app.Files["site/charts/top/"+inner] = text
			}
		}
		g.app.Files["site/charts/top/values.yaml"] = g.nullMap(2, keys) + "\n"
		g.write("site", "kustomization.yaml",
			"helmCharts: [{name: top, releaseName: demo, namespace: lab, valuesInline: {a: {x: 1}}}]\n")
	}
	return g.app
}

// nativeChart adds a chart and its subcharts, and returns the keys of those.
func (g *generator) nativeChart(dir, name string, depth int) (keys []string) {
	var dependencies []string
	for range g.IntN(depth + 1) {
		sub := g.name("sub")
		below := g.nativeChart(path.Join(dir, "charts", sub), sub, depth-1)
		entry := "{name: " + sub + ", version: 1.0.0"
		switch keys = append(keys, sub); g.IntN(8) {
		case 0:
			// Chart.yaml need not name a subchart.
		case 1:
			// Helm 3 confuses the dependencies of a chart that has two names.
			if len(below) == 0 {
				dependencies = append(dependencies, entry+"}")
			}
			dependencies, keys = append(dependencies, entry+", alias: as-"+sub+"}"), append(keys, "as-"+sub)
		case 2:
			dependencies = append(dependencies, entry+", condition: "+sub+".b.b}")
		case 3:
			dependencies = append(dependencies, entry+", import-values: [{child: a, parent: b}]}")
		default:
			dependencies = append(dependencies, entry+"}")
		}
	}
	metadata := "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n"
	if dependencies != nil {
		metadata += "dependencies: [" + strings.Join(dependencies, ", ") + "]\n"
	}
	g.write(dir, "Chart.yaml", metadata)
	g.write(dir, "values.yaml", g.nullValues(keys))
	g.write(dir, "templates/values.yaml", widgetHead("{{ .Template.BasePath | sha256sum | trunc 8 }}")+
		"  values: {{ toJson .Values | quote }}\n  asked: {{ "+g.question()+" | toJson | quote }}\n")
	for range g.IntN(3) {
		kind := g.pick("ConfigMap", "MutatingWebhookConfiguration", "Alarm", "Zone")
		hook := g.pick("", "", "", ", annotations: {helm.sh/hook: pre-install}")
		g.write(dir, "templates/"+g.name("text")+".yaml", fmt.Sprintf(
			"apiVersion: example.com/v1\nkind: %s\nmetadata: {name: %s-{{ .Chart.Name }}%s}\ntext: %s\n  line%s",
			kind, g.name("text"), hook, g.pick("|", "|+", ">"), g.pick("", "\n", "  \n\n", "\n\n---\n", "\n---\n# end\n")))
	}
	return keys
}

func (g *generator) question() string {
	if g.chance(4) {
		return g.pick("mustToYaml .Values", ".Chart.Absent", ".Values.absent.key")
	}
	return g.pick(
		".Chart", ".Release", ".Capabilities.KubeVersion", "sortAlpha .Capabilities.APIVersions",
		`regexFind "v[0-9]+.[0-9]+" .Capabilities.HelmVersion.Version`, `tpl "{{ .Chart.Name }}" .`, "keys .Subcharts | len",
	)
}

func (g *generator) nullValues(subcharts []string) string {
	text := g.nullMap(2, subcharts) + "\n"
	if g.chance(10) {
		text += "---\n{second: 1}\n"
	}
	return text
}

// nullMap returns a map over few keys, so that those of several files meet.
func (g *generator) nullMap(depth int, subcharts []string) string {
	var fields []string
	for _, key := range []string{"a", "b"} {
		switch {
		case g.chance(20):
		case depth > 0 && g.chance(70):
			fields = append(fields, key+": "+g.nullMap(depth-1, nil))
		default:
			fields = append(fields, key+": "+g.pick("null", "null", "1", "false", "[null]"))
		}
	}
	if depth == 2 {
		for _, key := range append([]string{"global"}, subcharts...) {
			if g.chance(60) {
				fields = append(fields, key+": "+g.nullMap(1, nil))
			}
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
