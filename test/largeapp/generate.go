package largeapp

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Generate returns the files of a kustomization in app/ with about that many objects, by their slash-separated names.
// Some of the apps are ones that kustomize refuses.
func Generate(seed uint64, objects int, links []Link) map[string]string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 1)), links: links, files: map[string]string{}}
	g.kustomization("one", objects/3)
	g.kustomization("two", objects/3)
	entries := []string{"../one", "../two"}
	if g.chance(6) {
		// The same base again, under other names.
		g.files["again/kustomization.yaml"] = "resources: [../one]\n" + g.pick("namePrefix: again-", "namespace: again")
		entries = append(entries, "../again")
	}
	g.kustomization("app", objects/3, entries...)
	if g.chance(3) {
		g.files["part/extra.yaml"] = g.object("example.com/v1", "Widget", "extra", "")
		g.files["part/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" +
			"resources: [extra.yaml]\n" + g.transformers("part")
		g.files["app/kustomization.yaml"] += "components: [../part]\n"
	}
	return g.files
}

type generator struct {
	*rand.Rand
	links []Link
	files map[string]string
}

// chance is true once in n times.
func (g generator) chance(n int) bool { return g.IntN(n) == 0 }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) object(apiVersion, kind, name, rest string) string {
	namespace := g.pick("", "", "", "  namespace: default\n", "  namespace: east\n")
	if rest != "" {
		// An object can only refer to one in its own namespace.
		namespace = ""
	}
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n%s  labels: {tier: %s}\n%s",
		apiVersion, kind, name, namespace, g.pick("a", "b"), rest)
}

// kustomization writes one, with its objects spread over files.
func (g generator) kustomization(dir string, objects int, entries ...string) {
	docs := g.documents(dir, objects)
	for len(docs) > 0 {
		count := min(len(docs), 1+g.IntN(2)*g.IntN(30))
		name := fmt.Sprintf("%d.yaml", len(entries))
		separator := g.pick("---\n", "---\n", "---\n", "--- # next\n", "---\n---\n", "---\n# nothing\n---\n")
		g.files[dir+"/"+name] = g.pick("", "---\n") + strings.Join(docs[:count], separator)
		entries, docs = append(entries, name), docs[count:]
	}
	g.files[dir+"/kustomization.yaml"] = "resources: [" + strings.Join(entries, ", ") + "]\n" + g.transformers(dir)
}

func (g generator) documents(dir string, objects int) []string {
	docs := []string{g.object("example.com/v1", "Widget", dir, "spec: {size: 1, text: \"a\\n\\n\"}\n")}
	for i := range objects {
		kind := g.pick("Widget", "Widget", "Gadget", "ConfigMap", "ResourceQuota", "PodDisruptionBudget")
		docs = append(docs, g.object(g.pick("v1", "example.com/v1", "example.org/v2"), kind, fmt.Sprint(dir, "-", i), ""))
	}
	for i := range g.IntN(4) {
		link, name := g.links[g.IntN(len(g.links))], fmt.Sprint(dir, "-named-", i)
		field := name
		for _, key := range slices.Backward(strings.Split(strings.ReplaceAll(link.Path, `\/`, "|"), "/")) {
			field = fmt.Sprintf("{%q: %s}", strings.ReplaceAll(key, "|", "/"), field)
		}
		if !strings.HasPrefix(link.Path, "metadata") {
			docs = append(docs, g.object(link.FromAPIVersion, link.From, name+"-user", field[1:len(field)-1]+"\n"),
				g.object(link.ToAPIVersion, link.To, name, "data: {}\n"))
		}
	}
	for _, rare := range []string{
		g.object("v1", "Namespace", dir, ""),
		// These may meet a twin, at once or when they have been renamed.
		g.object("example.com/v1", "Widget", g.pick("twin", "p-twin"), ""),
		"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Gadget, metadata: {name: " + dir + "-item}}]}\n",
		"apiVersion: v1\nkind: Gadget\nmetadata: {name: " + dir + "-text}\ntext: |+\n  kept\n\n",
	} {
		if g.chance(4) {
			docs = append(docs, rare)
		}
	}
	if g.chance(30) {
		docs = append(docs, "{apiVersion: v1, kind: Gadget, "+
			"metadata: {name: local, annotations: {config.kubernetes.io/local-config: 'true'}}}\n")
	}
	g.Shuffle(len(docs), func(i, j int) { docs[i], docs[j] = docs[j], docs[i] })
	return docs
}

func (g generator) transformers(dir string) string {
	var text strings.Builder
	for _, field := range []struct {
		oneIn int
		text  string
	}{
		{3, "namespace: " + g.pick("east", "west")},
		{3, "namePrefix: p-"},
		{6, "nameSuffix: -s"},
		{3, "labels: [{pairs: {" + dir + ": x}, includeSelectors: " + g.pick("true", "false") + "}]"},
		{4, "commonAnnotations: {" + dir + ": x}"},
		{6, "images: [{name: a, newTag: b}]"},
		{5, "configMapGenerator: [{name: " + dir + "-made, literals: [a=b]}]"},
		{40, "secretGenerator: [{name: " + dir + "-whole, files: [" + g.pick("2.yaml", "extra.yaml") + "]}]"},
		{40, "replicas: [{name: " + dir + "-named-0, count: 2}]"},
		{40, "sortOptions: {order: fifo}"},
		{40, "replacements: [{source: {name: one, fieldPath: spec.size}, " +
			"targets: [{select: {kind: Gadget}, fieldPaths: [size], options: {create: true}}]}]"},
		{2, "patches:\n" + g.patch(dir) + g.patch(dir)},
	} {
		if g.chance(field.oneIn) {
			text.WriteString(field.text + "\n")
		}
	}
	return text.String()
}

func (g generator) patch(dir string) string {
	const widget = "apiVersion: example.com/v1, kind: Widget"
	target := ", target: " + g.pick("{kind: Widget}", "{labelSelector: tier=a}", "{name: '.*-1.*'}", "{name: .*twin}")
	entry := func(patch, rest string) string { return fmt.Sprintf("- {patch: %q%s}\n", patch, rest) }
	if g.chance(10) {
		return entry("kind: Widget\nmetadata: {name: any}\n$patch: delete", target)
	}
	if g.chance(20) {
		return g.pick(
			entry("- {op: replace, path: /metadata/name, value: renamed}", ", target: {name: .*twin}"),
			entry("- {op: remove, path: /spec/size}", target),
			entry("{"+widget+", metadata: {name: "+g.pick("twin", "p-twin", "p-one")+"}, spec: {size: 4}}", ""),
			entry("{"+widget+", metadata: {name: renamed}}", ", target: {name: one}, options: {allowNameChange: true}"))
	}
	return g.pick(
		entry("- {op: add, path: /"+dir+", value: 1}", target),
		entry("kind: Widget\nmetadata: {name: any}\nspec: {size: 2}", target),
		entry("apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: "+strings.Replace(dir, "part", "app", 1)+
			"}\nspec: {size: 3}", ""))
}
