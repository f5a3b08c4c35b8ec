package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// dice makes seeded choices among pieces of YAML.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (d dice) one(choices ...string) string { return choices[d.IntN(len(choices))] }

// some joins about one in every odds of the choices with commas.
func (d dice) some(odds int, choices ...string) string {
	var chosen []string
	for _, choice := range choices {
		if d.IntN(odds) == 0 {
			chosen = append(chosen, choice)
		}
	}
	return strings.Join(chosen, ", ")
}

// setMaker writes a random ApplicationSet in one of the two template languages.
type setMaker struct {
	dice
	goTemplate bool
	// lists counts the list generators so far, each of which has a key of its own.
	lists int
}

// use writes a parameter in the set's language.
func (m *setMaker) use(name string) string {
	if m.goTemplate {
		return "{{ ." + name + " }}"
	}
	return "{{" + name + "}}"
}

func (m *setMaker) generator(depth int) string {
	var body string
	switch choice := m.IntN(7 - depth - depth/2); {
	case choice < 2:
		body = m.list()
	case choice == 2:
		body = m.git()
	case choice == 3:
		body = m.clusters()
	case choice == 4:
		keys := m.one("env", "env, tier", "name", "server")
		body = fmt.Sprintf("merge: {mergeKeys: [%s], generators: [%s, %s]}", keys, m.generator(depth+1), m.generator(depth+1))
	default:
		body = fmt.Sprintf("matrix: {generators: [%s, %s]}", m.generator(depth+1), m.generator(depth+1))
	}
	if m.IntN(4) == 0 {
		key := m.one("env", "tier", "name", "path.basename", "values.v", "cluster.name", "metadata.labels.env")
		test := m.one("In, values: [prod, web, west]", "NotIn, values: [dev, front]", "Exists", "DoesNotExist")
		body += fmt.Sprintf(", selector: {matchExpressions: [{key: %s, operator: %s}]}", key, test)
	}
	return "{" + body + "}"
}

func (m *setMaker) list() string {
	m.lists++
	var elements []string
	for i, env := range []string{"prod", "dev", "test"}[:1+m.IntN(3)] {
		more := m.some(4, "tier: "+m.one("front", "back", `""`), `values: {v: "`+m.use("env")+`"}`, "name: west")
		if m.goTemplate && m.IntN(2) == 0 {
			more = m.some(2, "cluster: "+m.one("{name: x, deep: {y: 2}}", "{zones: [c]}", "{}", "null"), "replicas: 0")
		}
		elements = append(elements, fmt.Sprintf("{list%d: e%d, env: %s, %s}", m.lists, i, env, more))
	}
	return "list: {elements: [" + strings.Join(elements, ", ") + "]}"
}

func (m *setMaker) git() string {
	patterns := "directories: [" + m.one("{path: apps/*}", "{path: '*/*/*'}", "{path: 'apps/[a-w]*'}", "{path: '*'}")
	if m.IntN(2) == 0 {
		patterns = "files: [" + m.one("{path: 'apps/**/config.*'}", "{path: apps/web}", "{path: '*/?[ae]*/*.yaml'}")
	}
	patterns += ", " + m.some(3, "{path: 'apps/web*', exclude: true}", "{path: apps/empty, exclude: true}") + "]"
	// The values use no parameter here: Argo CD changed after 3.2 what those of a matrix's second generator see.
	more := m.some(3, "pathParamPrefix: "+m.one("a", "b"), "values: {v: web}")
	return fmt.Sprintf("git: {repoURL: %q, revision: HEAD, %s, %s}", mainURL, patterns, more)
}

func (m *setMaker) clusters() string {
	selector := m.one("{}", "{matchLabels: {env: prod}}",
		"{matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}")
	return fmt.Sprintf("clusters: {selector: %s, %s}", selector, m.some(3, "values: {v: prod, w: x}"))
}

func (m *setMaker) spec() string {
	// The name has to tell the sets of parameters apart.
	all, name := "{{ toJson . }}", "{{ toJson . | sha1sum }}"
	generators := m.generator(0)
	if !m.goTemplate {
		all = ""
		for key := range strings.FieldsSeq("list1 list2 list3 list4 env tier name server path a.path b.path path[1] " +
			"path.filename values.v values.w cluster.name cluster.zones.0 replicas metadata.labels.env") {
			all += m.use(key) + "."
		}
		name = all
	}
	patch := fmt.Sprintf("metadata: {labels: {patched: '%s'}, finalizers: [x] }", m.use("env"))
	more := m.some(3, fmt.Sprintf("templatePatch: %q", patch), "syncPolicy: {preserveResourcesOnDeletion: true}",
		"goTemplateOptions: ["+m.one("missingkey=zero", "missingkey=invalid", "missingkey=error")+"]")
	return fmt.Sprintf("{goTemplate: %t, generators: [%s], template: {metadata: {name: %q, annotations: {all: %q}}}, %s}",
		m.goTemplate, generators, name, all, more)
}

func TestSeededApplicationSetsExpandAsInArgoCD(t *testing.T) {
	const seeds = 200
	s := newSite(t, generatorFiles)
	apps, failed := 0, 0
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			maker := &setMaker{dice: newDice(seed), goTemplate: seed%3 > 0}
			count, err := s.compareSet(t, applicationSet(t, fieldsOf(t, maker.spec())))
			if err != nil {
				failed++
			} else {
				apps += count
			}
		})
	}
	t.Logf("%d sets: both refuse %d, and the others give %d Applications", seeds, failed, apps)
	if failed > seeds/2 || apps < seeds {
		t.Error("too few sets give Applications for the test to mean much")
	}
}
