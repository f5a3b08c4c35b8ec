package parity

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
)

// generator makes one App. Its templates read the data values region, replicas, debug and zones.
type generator struct {
	*rand.Rand
	app App
	// count numbers the names, so that no two files or objects share one.
	count int
}

// Generate returns the App of a seed. It mixes ytt's features with those of kustomize and Helm, and about one App in
// ten has a fault on purpose.
func Generate(seed uint64) App {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), app: App{Dir: "app", Files: map[string]string{}}}
	g.dataValues()
	switch shape := g.IntN(10); {
	case shape < 3:
		g.manifests()
	case shape < 7:
		g.kustomization("app", g.bases())
	case shape < 9:
		g.chartApp()
	default:
		g.chartApp()
		g.kustomization("app", g.bases())
	}
	return g.app
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// name returns a new name. Its first letter is random, because ytt takes files in the order of their names.
func (g *generator) name(kind string) string {
	g.count++
	return fmt.Sprintf("%c-%s%d", 'a'+g.IntN(26), kind, g.count)
}

// write adds a file, and returns its name as it was given.
func (g *generator) write(dir, name, text string) string {
	g.app.Files[path.Join(dir, name)] = text
	return name
}

func (g *generator) region() string { return g.pick("east", "west", "north", "on", "1.10", "a b") }

// dataValues gives the values a schema or defaults, and overrides some of them in each of the ways there are.
func (g *generator) dataValues() {
	hasSchema := g.chance(60)
	if hasSchema {
		g.write("app", "schema.yaml",
			"#@data/values-schema\n---\nregion: home\nreplicas: 1\ndebug: false\nzones: [\"\"]\n")
	} else {
		g.write("app", "0-defaults.yaml", "#@data/values\n---\nregion: home\nreplicas: 1\ndebug: false\nzones: [a]\n")
	}
	site := func() string {
		return fmt.Sprintf("#@data/values\n---\nregion: %q\nreplicas: %d\n", g.region(), g.IntN(4))
	}
	for range g.IntN(3) {
		name := g.write("app", g.pick("", "envs/")+g.name("site")+".yaml", site())
		if g.chance(40) {
			g.app.YttFiles = append(g.app.YttFiles, name)
		}
	}
	for range g.IntN(5) / 2 {
		name := "../" + g.name("shared") + "/" + g.pick("values", g.name("site")) + ".yaml"
		g.write("app", name, site()+"zones: [x]\n")
		g.app.YttFiles = append(g.app.YttFiles, g.pick(name, path.Dir(name)))
	}
	if g.chance(25) {
		text := fmt.Sprintf("debug: true\nzones: [p, q]\n---\nreplicas: %d\n", g.IntN(9))
		g.app.YttValuesFiles = []string{g.write("app", "../plain-values.yaml", text)}
	}
	if g.chance(30) {
		g.app.Env = []string{"region=" + g.region()}
	}
	if hasSchema && g.chance(25) {
		g.app.TypedEnv = []string{g.pick("replicas=7", "debug=true", "zones=[m, k]")}
	}
}

// manifests makes an app that ytt alone renders.
func (g *generator) manifests() {
	g.write("app", ".ytt", "")
	for range 1 + g.IntN(4) {
		g.resource("app")
	}
	if g.chance(25) {
		text := fmt.Sprintf("{\n\t\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\",\n\t\"metadata\": {\"name\": %q},\n"+
			"\t\"data\": {\"text\": \"a\\u00e9\\n\"}\n}\n", g.name("json"))
		g.write("app", g.name("object")+".json", text)
	}
	if g.chance(15) {
		g.app.YttFiles = append(g.app.YttFiles, "../more/"+g.write("more", g.name("extra")+".yaml", g.plainObjects()))
	}
	g.overlays("app")
}

// resource adds a file of objects, and returns its name.
func (g *generator) resource(dir string) string {
	name := g.pick("", "", "parts/") + g.name("objects") + ".yaml"
	if g.chance(50) {
		return g.write(dir, name, g.plainObjects())
	}
	return g.write(dir, name, g.template(path.Join(dir, path.Dir(name))))
}

// scalar returns a value on which YAML libraries are known to disagree, for a key that is indented by two spaces.
func (g *generator) scalar() string {
	return g.pick(
		"text", `"quoted"`, "'it''s'", "yes", "off", `"on"`, "0755", "0x1F", "1_000",
		"1.10", "1e3", "1.5e+3", "-0", "~",
		"null", `""`, "2024-01-31", "12:30:45", "9007199254740993",
		"[]", "{}", "[a, 1, true]", "héllo ✓", `"tab\there"`,
		`"a: b # c"`, `"trailing "`, "a#b", strings.Repeat("long words ", 12)+"end", "|\n    two\n    lines",
		"|-\n    #!/bin/sh\n    echo done", "|+\n    kept\n", ">\n    folded\n    text\n\n    next",
		">-\n    folded\n      indented\n    last", "|2\n      starts deep\n    then not",
	)
}

func (g *generator) plainObjects() string {
	docs := make([]string, 1+g.IntN(3))
	for i := range docs {
		docs[i] = g.plainObject()
	}
	text := g.pick("", "---\n", "# A plain comment.\n")
	text += strings.Join(docs, g.pick("---\n", "--- # next\n", "---\n---\n"))
	if g.chance(8) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func (g *generator) plainObject() string {
	switch g.IntN(9) {
	case 0:
		return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s # its name\ndata:\n  key: value\n",
			g.name("config"))
	case 1:
		return fmt.Sprintf(deployment, g.name("web"), "2")
	case 2:
		return widgetHead(g.name("anchors")) + "  first: &shared {a: 1, b: two}\n  second: *shared\n"
	case 3:
		return widgetHead(g.name("merged")) + "  first: &shared {a: 1, b: two}\n  second:\n    <<: *shared\n    c: 3\n"
	case 4:
		return "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: " +
			g.name("item") + "}}\n"
	case 5:
		return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + g.name("script") +
			"\ndata:\n  script: |\n    #@ not markup\n    ---\n    done\n"
	case 6:
		return widgetHead(g.name("keys")) + "  " + g.pick(`"1"`, `"on"`, "a.b/c", `""`, "héllo", `"y"`) + ": " +
			g.scalar() + "\n  last: end\n"
	}
	return widgetHead(g.name("widget")) + "  one: " + g.scalar() + "\n  two: " + g.scalar() + "\n  last: end\n"
}

func widgetHead(name string) string {
	return "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: " + name + "\nspec:\n"
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %s
spec:
  replicas: %s
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: nginx:1.27
        envFrom:
        - configMapRef: {name: settings}
`
