package kubernetes

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

var (
	objectsFile = flag.String("objects", "testdata/objects.yaml", "the sound objects to change")
	seed        = flag.Uint64("seed", 1, "the seed of the changes")
	creates     = flag.Int("creates", 2000, "how many changed objects to create")
	updates     = flag.Int("updates", 500, "how many changes to apply to a stored object")
	keep        = flag.String("keep", "", "a file to write each request and the server's answer to, as JSON lines")
)

// TestAgreement changes one field of a sound object at a time, and asks both us and the server about the result.
func TestAgreement(t *testing.T) {
	s := start(t)
	sound := s.soundObjects()
	random := rand.New(rand.NewPCG(*seed, 0))
	options := validate.Options{KubeVersion: s.version, Policy: &apply.Policy{}}
	var record []byte

	var created, serverSide, updated tally
	for i := range *creates {
		object, path := changed(random, sound.pick(random))
		answer := s.tryCreate(object)
		created.add(t, object, path, answer, judge(t, object, options))
		record = fmt.Appendf(record, "%s\n", s.encode([]any{nil, object.Data, path.String(), fmt.Sprint(answer)}))
		neverStopsASync(t, object, s.version, answer)
		if i%4 == 0 {
			options := validate.Options{KubeVersion: s.version, Policy: &apply.Policy{SyncOptions: []string{"ServerSideApply=true"}}}
			result := judge(t, object, options)
			// Nothing exists yet, so an object that could only be a patch is refused.
			result.Failed = result.Failed || strings.Contains(fmt.Sprint(result.Findings), "only as a patch")
			answer = s.tryServerSide(object)
			serverSide.add(t, object, path, answer, result)
			neverStopsASync(t, object, s.version, answer)
		}
	}

	stored, onlyAsPatch := s.storeAll(sound), 0
	for range *updates {
		before := stored.pick(random)
		after, path := changed(random, before)
		update := options
		update.Before = []manifest.Object{before}
		result := judge(t, after, update)
		answer := s.tryUpdate(before, after)
		neverStopsASync(t, after, s.version, answer)
		// What could not be created again is an error too, even if a patch to the stored object happens to pass.
		if asNew := s.tryCreate(after); answer == nil && result.Failed && (apierrors.IsInvalid(asNew) || apierrors.IsBadRequest(asNew)) {
			answer, onlyAsPatch = asNew, onlyAsPatch+1
		}
		updated.add(t, after, path, answer, result)
		record = fmt.Appendf(record, "%s\n", s.encode([]any{before.Data, after.Data, path.String(), fmt.Sprint(answer)}))
	}

	t.Logf("kube-apiserver %s, %d kinds", s.version, len(sound))
	created.conclude(t, "creates")
	serverSide.conclude(t, "creates by server-side apply")
	updated.conclude(t, "updates")
	t.Logf("%d of the refused updates pass as a patch, and are refused only as a new object", onlyAsPatch)
	if *keep != "" {
		must(t, os.WriteFile(*keep, record, 0o600))
	}
}

// neverStopsASync checks that `cmp generate` passes what the server takes, whether or not it knows the version.
func neverStopsASync(t *testing.T, object manifest.Object, version string, answer error) {
	t.Helper()
	if answer != nil {
		return
	}
	for _, version := range []string{version, ""} {
		if result := judge(t, object, validate.Options{KubeVersion: version, ForSync: true}); result.Failed {
			t.Errorf("a render would fail on what the server takes: %+v", result.Findings)
		}
	}
}

func judge(t *testing.T, object manifest.Object, options validate.Options) validate.Result {
	t.Helper()
	result, err := validate.Objects([]manifest.Object{object}, options)
	must(t, err)
	return result
}

// byKind holds objects by their kind, so that each kind is picked as often as any other.
type byKind map[string][]manifest.Object

func (b byKind) kinds() []string { return slices.Sorted(maps.Keys(b)) }

func (b byKind) pick(random *rand.Rand) manifest.Object {
	objects := b[b.kinds()[random.IntN(len(b))]]
	return objects[random.IntN(len(objects))]
}

// soundObjects returns those of the given objects that the server takes. Each gets a namespace of its own.
func (s server) soundObjects() byKind {
	text, err := os.ReadFile(*objectsFile)
	must(s.T, err)
	objects, err := manifest.Parse(*objectsFile, text)
	must(s.T, err)
	sound := byKind{}
	for i, object := range objects {
		if _, served := s.resources[kindOf(object)]; !served || len(fieldsOf(object.Data, nil)) == 0 {
			continue
		}
		namespace := fmt.Sprint("object-", i)
		must(s.T, s.store(kindstest.Object(s.T, "apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}")))
		if s.resources[kindOf(object)].Namespaced {
			tree.Map(object.Data, "metadata")["namespace"] = namespace
		}
		// Argo CD skips some hooks and makes others afresh, which the server knows nothing about.
		delete(tree.Map(object.Data, "metadata", "annotations"), "helm.sh/hook")
		delete(tree.Map(object.Data, "metadata", "annotations"), "argocd.argoproj.io/hook")
		if err := s.tryCreate(object); err != nil {
			s.Logf("left out %s: %v", object.Ref(), err)
			continue
		}
		sound[object.Text("kind")] = append(sound[object.Text("kind")], object)
	}
	return sound
}

// storeAll creates the objects, but none that would make the server call out to another.
func (s server) storeAll(sound byKind) byKind {
	stored := byKind{}
	for _, kind := range sound.kinds() {
		for _, object := range sound[kind] {
			group := object.Ref().Group()
			callsOut := group == "admissionregistration.k8s.io" || group == "apiregistration.k8s.io" ||
				object.Text("spec", "conversion", "strategy") == "Webhook"
			if !callsOut && s.store(object) == nil {
				stored[kind] = append(stored[kind], object)
			}
		}
	}
	return stored
}

// tally counts requests.
type tally struct{ all, refused, disputed int }

func (c *tally) add(t *testing.T, object manifest.Object, path manifest.Path, answer error, result validate.Result) {
	t.Helper()
	c.all++
	if answer != nil {
		c.refused++
	}
	var words []string
	for _, f := range result.Findings {
		words = append(words, fmt.Sprintf("%s %s: %s; %s", f.Severity, f.Path, f.Message, f.Hint))
		if strings.Contains(strings.ToLower(f.Message+f.Hint), canary) {
			t.Errorf("a finding quotes a value: %s", words[len(words)-1])
		}
	}
	if result.Failed != (answer != nil) {
		c.disputed++
		t.Logf("%s with %s = %.60s\n  server: %.300s\n  we: %.300s",
			object.Ref(), path, fmt.Sprint(tree.At(object.Data, path)), fmt.Sprint(answer), strings.Join(words, " | "))
	}
}

// conclude allows for the refusals that hang on what a cluster holds, such as a class that does not exist.
func (c *tally) conclude(t *testing.T, what string) {
	t.Helper()
	t.Logf("%d %s, of which the server refused %d; we disagree on %d", c.all, what, c.refused, c.disputed)
	if c.disputed*200 > c.all {
		t.Errorf("we agree on fewer than 99.5%% of the %s", what)
	}
}
