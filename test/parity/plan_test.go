package parity

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// TestPlansAgreeWithFreshClones makes random changes to a generated repository. The plan must hold just the objects
// that differ between what Helm and kustomize give in a clone of the merge base and in one of the change.
func TestPlansAgreeWithFreshClones(t *testing.T) {
	runner := NewRunner(t)
	first := number(t, "PARITY_SEED", "1")
	for seed := first; seed < first+number(t, "PARITY_PLANS", "30"); seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			h := newHistory(t, seed)
			base := h.git("rev-parse", "HEAD")
			h.git("checkout", "--quiet", "-b", "topic")
			for range 1 + h.IntN(5) {
				h.change()
			}
			h.diverge()
			h.change()

			got := h.plan(runner)
			h.commit()
			if diff := cmp.Diff(differences(h.inFreshClone(base), h.inFreshClone("topic")), got); diff != "" {
				t.Errorf("after %s (-tools +plan):\n%s", strings.Join(h.log, ", "), diff)
			}
		})
	}
}

// history is a repository with an Application for each of some charts and kustomizations. The app pinned may follow
// a tag, the path of the app linked is a link, and objects move among the others.
type history struct {
	*rand.Rand
	t     *testing.T
	place scratch
	// paths holds each app's path, and revision is the pinned app's.
	paths    map[string]string
	revision string
	serial   int
	log      []string
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, place: scratch(t.TempDir()), revision: "HEAD"}
	h.paths = map[string]string{"pinned": "pinned", "linked": "current", "a": "a", "b": "b", "c": "c"}
	for _, dir := range []string{"pinned", "v1", "v2", "a", "b", "c"} {
		if h.IntN(2) == 0 {
			h.write(dir+"/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}")
		}
		for range 3 {
			h.addObject(dir)
		}
	}
	h.must(os.Symlink("v1", h.place.repo("current")))
	h.git("init", "--quiet", "--initial-branch", "main")
	h.git("remote", "add", "origin", "https://git.example.com/org/repo.git")
	for _, tag := range []string{"t1", "t2"} {
		h.commit()
		h.git("tag", tag)
		h.addObject("pinned")
		h.editObject(h.objectIn("pinned"))
	}
	h.revision = []string{"HEAD", "main", "t1", "t2"}[h.IntN(4)]
	h.commit()
	return h
}

func (h *history) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *history) run(dir, program string, args ...string) []byte {
	h.t.Helper()
	output, err := h.place.run(dir, program, args...)
	h.must(err)
	return output
}

func (h *history) git(args ...string) string {
	h.t.Helper()
	identity := []string{"-c", "user.name=t", "-c", "user.email=t@example.com"}
	return strings.TrimSpace(string(h.run(h.place.repo(""), "git", append(identity, args...)...)))
}

func (h *history) write(name, text string) {
	h.must(os.MkdirAll(filepath.Dir(h.place.repo(name)), 0o755))
	h.must(os.WriteFile(h.place.repo(name), []byte(text+"\n"), 0o644))
}

// objectsIn lists the files of objects in a directory, without those that git ignores.
func (h *history) objectsIn(dir string) []string {
	files, _ := filepath.Glob(h.place.repo(dir + "/templates/object-*.yaml"))
	ignored, _ := os.ReadFile(h.place.repo(".gitignore"))
	var names []string
	for _, file := range files {
		if !strings.Contains(string(ignored), filepath.Base(file)) {
			names = append(names, dir+"/templates/"+filepath.Base(file))
		}
	}
	return names
}

func (h *history) objectIn(dir string) string {
	if len(h.objectsIn(dir)) < 2 {
		h.addObject(dir)
	}
	return h.objectsIn(dir)[h.IntN(len(h.objectsIn(dir)))]
}

func (h *history) addObject(dir string) string {
	h.serial++
	name := fmt.Sprintf("%s/templates/object-%d.yaml", dir, h.serial)
	h.editObject(name)
	return name
}

func (h *history) editObject(name string) {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: v%d}}"
	h.write(name, fmt.Sprintf(object, strings.TrimSuffix(filepath.Base(name), ".yaml"), h.IntN(1000)))
}

func (h *history) ignore(name string) {
	ignored, _ := os.ReadFile(h.place.repo(".gitignore"))
	h.write(".gitignore", string(ignored)+filepath.Base(name))
	h.git("rm", "--quiet", "--cached", "--force", "--ignore-unmatch", name)
}

// settle writes the Applications, and the kustomization of each directory that is no chart.
func (h *history) settle() {
	const application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}, spec: {project: default, " +
		"destination: {name: in-cluster, namespace: lab}, source: {repoURL: '%s', path: %s, targetRevision: %s}}}"
	var documents []string
	for _, name := range slices.Sorted(maps.Keys(h.paths)) {
		revision := map[bool]string{true: h.revision, false: "HEAD"}[name == "pinned"]
		documents = append(documents, fmt.Sprintf(application, name, "git@git.example.com:org/repo", h.paths[name], revision))
	}
	h.write("argocd/apps.yaml", strings.Join(documents, "\n---\n"))
	for _, dir := range append(slices.Collect(maps.Values(h.paths)), "v1", "v2") {
		if _, err := os.Stat(h.place.repo(dir + "/Chart.yaml")); err != nil {
			h.write(dir+"/kustomization.yaml", "resources: ["+strings.ReplaceAll(strings.Join(h.objectsIn(dir), ", "), dir+"/", "")+"]")
		}
	}
}

func (h *history) commit() {
	h.settle()
	h.git("add", "--all")
	h.git("commit", "--quiet", "--allow-empty", "--message", "change")
}

func (h *history) change() {
	free := slices.DeleteFunc(slices.Sorted(maps.Keys(h.paths)), func(name string) bool { return name == "pinned" || name == "linked" })
	app, other := free[h.IntN(len(free))], free[h.IntN(len(free))]
	dir := []string{h.paths[app], "pinned", "v1", "v2"}[h.IntN(4)]
	changes := map[string]func(){
		"an edit":          func() { h.editObject(h.objectIn(dir)) },
		"a new object":     func() { h.addObject(dir) },
		"a removal":        func() { h.must(os.Remove(h.place.repo(h.objectIn(dir)))) },
		"an ignored file":  func() { h.ignore(h.objectIn(dir)) },
		"a stray file":     func() { h.ignore(h.addObject(dir)) },
		"another revision": func() { h.revision = []string{"HEAD", "t1", "t2", "refs/tags/t1"}[h.IntN(4)] },
		"a move": func() {
			from := h.objectIn(h.paths[app])
			h.must(os.Rename(h.place.repo(from), h.place.repo(h.paths[other]+"/templates/"+filepath.Base(from))))
		},
		"a renamed app": func() {
			h.paths[app+"x"] = h.paths[app]
			delete(h.paths, app)
		},
		"a renamed directory": func() {
			h.must(os.Rename(h.place.repo(h.paths[app]), h.place.repo(h.paths[app]+"y")))
			h.paths[app] += "y"
		},
		"another link": func() {
			h.must(os.Remove(h.place.repo("current")))
			h.must(os.Symlink([]string{"v1", "v2"}[h.IntN(2)], h.place.repo("current")))
		},
	}
	name := slices.Sorted(maps.Keys(changes))[h.IntN(len(changes))]
	h.log = append(h.log, name)
	changes[name]()
	if h.settle(); h.IntN(3) == 0 {
		h.commit()
	}
}

// diverge lets main gain an object, in a work tree of its own.
func (h *history) diverge() {
	if h.IntN(2) == 0 {
		return
	}
	h.log = append(h.log, "a commit on main")
	h.git("worktree", "add", "--quiet", "../main", "main")
	h.editObject("../main/a/templates/object-1000.yaml")
	h.editObject("../main/b/templates/object-13.yaml")
	h.git("-C", "../main", "add", "--all")
	h.git("-C", "../main", "commit", "--quiet", "--message", "main")
}

// plan returns what the product says is added, changed or removed. A move alone is none of these.
func (h *history) plan(runner Runner) map[string]string {
	var report struct {
		Apps []struct {
			Name, NotCompared string
			Diffs             []struct {
				Action string
				Object manifest.Ref
				Fields []struct{ Path string }
			}
		}
	}
	output := h.run(h.place.repo(""), runner.product, "plan", "--app", "argocd", "--base", "main", "--output", "json")
	h.must(json.Unmarshal(output, &report))
	actions := map[string]string{}
	for _, app := range report.Apps {
		if app.NotCompared != "" {
			h.t.Errorf("%s is not compared: %s", app.Name, app.NotCompared)
		}
		for _, diff := range app.Diffs {
			if diff.Action != "change" || len(diff.Fields) > 0 {
				actions[diff.Object.Name] += diff.Action
			}
		}
	}
	return actions
}

// inFreshClone returns the objects that the real tools give for a commit, by name.
func (h *history) inFreshClone(commit string) map[string]any {
	clone := func(revision string) string {
		dir := h.t.TempDir()
		h.git("clone", "--quiet", ".", dir)
		h.git("-C", dir, "checkout", "--quiet", h.git("rev-parse", revision))
		return dir
	}
	head := clone(commit)
	text, err := os.ReadFile(filepath.Join(head, "argocd/apps.yaml"))
	h.must(err)
	applications, err := manifest.Parse("apps.yaml", text)
	h.must(err)
	all := map[string]any{}
	for _, application := range applications {
		root := head
		if revision := application.Text("spec", "source", "targetRevision"); revision != "HEAD" && revision != "main" {
			root = clone(revision)
		}
		dir, command := filepath.Join(root, application.Text("spec", "source", "path")), []string{"kustomize", "build"}
		if _, err := os.Stat(filepath.Join(dir, "Chart.yaml")); err == nil {
			command = []string{"helm", "template"}
		}
		objects, err := manifest.Parse("output", h.run(dir, command[0], command[1], "."))
		h.must(err)
		for _, object := range objects {
			all[object.Ref().Name] = object.Data
		}
	}
	return all
}

func differences(before, after map[string]any) map[string]string {
	actions := map[string]string{}
	for name := range before {
		actions[name] = "remove"
	}
	for name, object := range after {
		switch old := before[name]; {
		case old == nil:
			actions[name] = "add"
		case reflect.DeepEqual(old, object):
			delete(actions, name)
		default:
			actions[name] = "change"
		}
	}
	return actions
}
