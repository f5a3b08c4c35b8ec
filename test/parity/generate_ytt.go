package parity

import (
	"fmt"
	"strings"
)

const loadData = `#@ load("@ytt:data", "data")` + "\n"

// template returns a file with markup. It adds to dir the libraries and the data that the file needs.
func (g *generator) template(dir string) string {
	head := "---\n" + widgetHead(g.name("widget"))
	switch g.IntN(10) {
	case 0:
		return loadData + "---\n" + fmt.Sprintf(deployment, g.name("web"), "#@ data.values.replicas")
	case 1:
		return loadData + "#@ for i in range(data.values.replicas):\n---\n" +
			widgetHead(fmt.Sprintf(`#@ "%s-{}".format(i)`, g.name("loop"))) + "  index: #@ i\n#@ end\n"
	case 2:
		return loadData + "#@ if/end data.values.debug:\n" + head + "  debug: true\n"
	case 3:
		library := g.write(dir, g.name("names")+".star", "def shout(text):\n  return text.upper()\nend\n")
		return loadData + fmt.Sprintf("#@ load(%q, \"shout\")\n", library) + head +
			"  region: #@ shout(data.values.region)\n"
	case 4:
		library := g.write(dir, g.name("parts")+".lib.yaml", "#@ def part(size):\nsize: #@ size\nkind: small\n#@ end\n")
		return loadData + fmt.Sprintf("#@ load(%q, \"part\")\n", library) + head +
			"  part: #@ part(data.values.replicas)\n"
	case 5:
		file := g.write(dir, g.pick(".", ".config/", "files/")+g.name("data")+".conf", "A=1\n# kept\n")
		return loadData + head + fmt.Sprintf("  conf: #@ data.read(%q)\n", file)
	case 6:
		return g.privateLibrary(dir)
	case 7:
		return loadData + "#@yaml/text-templated-strings\n" + head + "  host: web.(@= data.values.region @).example\n"
	}
	text := loadData + head + "  # A plain comment.\n  region: #@ data.values.region\n  zones: #@ data.values.zones\n" +
		"  other: " + g.scalar() + "\n  last: end\n"
	if g.chance(8) {
		text += "  fault: #@ " + g.pick("data.values.absent", "undefined", "1 +", `fail("no")`) + "\n"
	}
	return text
}

func (g *generator) privateLibrary(dir string) string {
	name := g.name("library")
	g.write(dir, "_ytt_lib/"+name+"/values.yaml", "#@data/values\n---\nsize: 0\n")
	g.write(dir, "_ytt_lib/"+name+"/object.yaml", loadData+"---\n"+widgetHead(name)+"  size: #@ data.values.size\n")
	return loadData + "#@ load(\"@ytt:library\", \"library\")\n#@ load(\"@ytt:template\", \"template\")\n" +
		fmt.Sprintf("#@ sized = library.get(%q).with_data_values({\"size\": data.values.replicas})\n", name) +
		"--- #@ template.replace(sized.eval())\n"
}

// overlays adds some overlays for objects to the unit in dir.
func (g *generator) overlays(dir string) {
	for range g.IntN(5) / 2 {
		g.overlay(dir, g.objectOverlay())
	}
}

func (g *generator) objectOverlay() string {
	match := func(kind, expects string) string {
		return fmt.Sprintf("#@overlay/match by=overlay.subset({\"kind\": %q}), expects=%q\n", kind, expects)
	}
	switch g.IntN(8) {
	case 0:
		return match("ConfigMap", "0+") + "#@overlay/remove\n---\n"
	case 1:
		return match("Deployment", g.pick("0+", "0+", "1+")) + "---\nspec:\n  replicas: #@ data.values.replicas + 10\n"
	case 2:
		return match("Widget", "0+") + "---\nspec:\n  #@overlay/match missing_ok=True\n  order: " +
			g.name("overlay") + "\n"
	case 3:
		return match("Deployment", "0+") + "---\nspec:\n  template:\n    spec:\n      containers:\n" +
			"      #@overlay/append\n      - {name: " + g.name("sidecar") + ", image: busybox}\n"
	case 4:
		return match("Widget", "0+") + "---\nspec:\n  #@overlay/match missing_ok=True\n  #@overlay/remove\n  one:\n"
	}
	return match(g.pick("Widget", "ConfigMap", "Deployment"), "0+") +
		"---\nmetadata:\n  #@overlay/match missing_ok=True\n  labels:\n    #@overlay/match missing_ok=True\n" +
		"    team: " + g.name("team") + "\n"
}

// overlay brings an overlay document into a unit in one of the ways that ytt allows.
func (g *generator) overlay(dir, document string) {
	const loads = loadData + `#@ load("@ytt:overlay", "overlay")` + "\n"
	name := g.name("overlay") + ".yaml"
	switch way := g.IntN(6); {
	case way == 0 && dir == "app":
		g.app.YttFiles = append(g.app.YttFiles, g.write(dir, "../overlays/"+name, loads+document))
	case way <= 2 && !strings.Contains(document, "overlay/remove"):
		function := loads + "#@ def change():\n" + document + "#@ end\n"
		module := g.name("change") + ".lib.yaml"
		if way == 2 {
			library := g.name("library")
			g.write(dir, "_ytt_lib/"+library+"/"+module, function)
			module = "@" + library + ":" + module
		} else {
			g.write(dir, module, function)
		}
		g.write(dir, name, fmt.Sprintf("#@ load(\"@ytt:template\", \"template\")\n#@ load(%q, \"change\")\n"+
			"--- #@ template.replace(change())\n", module))
	default:
		g.write(dir, g.pick("", "overlays/")+name, loads+document)
	}
}
