package plan_test

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

// hasFate requires that the app "app" deletes its one costly object, or else orphans it for the given reason.
func hasFate(t *testing.T, kept string, apps ...versions) {
	t.Helper()
	outcome := planned(apps)["app"]
	action, warnings := kinds.DeleteData, 1
	if kept != "" {
		action, warnings = kinds.Orphan, 0
	}
	if len(outcome.Effects) != 1 || outcome.Effects[0].Action != action ||
		!strings.Contains(outcome.Effects[0].Note, kept) {
		t.Errorf("want %s for %q, got %+v", action, kept, outcome.Effects)
	}
	if len(outcome.Findings) != warnings {
		t.Errorf("got the warnings %+v", outcome.Findings)
	}
}

func TestAnObjectLeavesItsApp(t *testing.T) {
	const never = " + spec: {syncPolicy: {syncOptions: [Prune=false]}}"
	for name, test := range map[string]struct{ application, object, kept string }{
		"a directory":           {"", claim, ""},
		"automated pruning":     {application + prunes, claim, ""},
		"a manual sync":         {application, claim, ""},
		"automation that's off": {application + " + spec: {syncPolicy: {automated: {enabled: false}}}", claim, ""},
		"no pruning":            {application + " + spec: {syncPolicy: {automated: {}}}", claim, "does not prune"},
		"Prune=false": {application + prunes, claim + options("Validate=false, Prune=false"),
			"object has Prune=false"},
		"the app's Prune=false": {application + prunes + never, claim, ""}, // The release is a guess.
		"an object's own word":  {application + prunes + never, claim + options("Prune=confirm"), ""},
		"Delete=false":          {application + prunes, claim + options("Delete=false"), ""},
		"Helm's keep": {application + prunes,
			claim + " + metadata: {annotations: {helm.sh/resource-policy: keep}}", ""},
		"a CRD":  {application + prunes, definition, "never prunes"},
		"a hook": {"", claim + " + metadata: {annotations: {argocd.argoproj.io/hook: PreSync}}", "hook"},
	} {
		t.Run(name, func(t *testing.T) {
			base, now := revision(t, test.application, notes, test.object), revision(t, test.application, notes)
			hasFate(t, test.kept, versions{Name: "app", Base: base, Now: now})
		})
	}
}

func TestAnAppBecomesEmpty(t *testing.T) {
	allowed := application + prunes + " + spec: {syncPolicy: {automated: {allowEmpty: true}}}"
	for written, kept := range map[string]string{application + prunes: "allowEmpty", allowed: ""} {
		hasFate(t, kept, versions{Name: "app", Base: revision(t, written, claim), Now: revision(t, written)})
	}
}

func TestAnAppGoesToAnotherCluster(t *testing.T) {
	now := revision(t, application+prunes, claim)
	now.Cluster = "two"
	hasFate(t, "another cluster", versions{Name: "app", Base: revision(t, application+prunes, claim), Now: now})
}

func TestAnAppIsRemoved(t *testing.T) {
	const background = " + metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}"
	for name, test := range map[string]struct{ parent, application, object, kept string }{
		"the finalizer":     {prunes, finalized, claim, ""},
		"in the background": {prunes, background, claim, ""},
		"no finalizer":      {prunes, prunes, claim, "no resources finalizer"},
		"Prune=false":       {prunes, finalized, claim + options("Prune=false"), ""},
		"Delete=false":      {prunes, finalized, claim + options("Delete=false"), "Delete=false"},
		"Helm's keep": {prunes, finalized, claim +
			" + metadata: {annotations: {helm.sh/resource-policy: keep}}", "keep"},
		"a CRD": {prunes, finalized, definition, "CRD"},
		"a parent that keeps": {" + spec: {syncPolicy: {automated: {}}}", finalized, claim,
			"root leaves Application/app"},
		"an Application's word": {prunes, finalized + options("Prune=false"), claim, "root leaves Application/app"},
	} {
		t.Run(name, func(t *testing.T) {
			root, child := application+" + metadata: {name: root}"+test.parent, application+test.application
			hasFate(t, test.kept,
				versions{Name: "root", Base: revision(t, root, notes, child), Now: revision(t, root, notes)},
				versions{Name: "app", Parent: "root", Base: revision(t, child, test.object)})
		})
	}
}

func TestAGeneratedAppIsRemoved(t *testing.T) {
	const createOnly = " + spec: {syncPolicy: {applicationsSync: create-update}}"
	const preserves = " + spec: {syncPolicy: {preserveResourcesOnDeletion: true}}"
	for name, test := range map[string]struct{ set, setNow, kept string }{
		"by its generator": {applicationSet, applicationSet, ""},
		"with its set":     {applicationSet, notes, ""},
		"preserved": {applicationSet + preserves, applicationSet + preserves,
			"preserveResourcesOnDeletion"},
		"preserved too late":     {applicationSet, applicationSet + preserves, ""},
		"never deleted":          {applicationSet + createOnly, applicationSet + createOnly, "create-update"},
		"but for its set's sake": {applicationSet + createOnly, notes, ""},
		"with a set that stays":  {applicationSet + options("Prune=false"), notes, "root leaves ApplicationSet/set"},
		"with another finalizer": {applicationSet + " + spec: {template: {metadata: {finalizers: [a/b]}}}", notes,
			"finalizer"},
	} {
		t.Run(name, func(t *testing.T) {
			root, base := application+" + metadata: {name: root}"+prunes, revision(t, application, claim)
			base.ApplicationSet = revision(t, test.set).Application
			hasFate(t, test.kept,
				versions{Name: "root", Base: revision(t, root, test.set), Now: revision(t, root, test.setNow)},
				versions{Name: "app", Parent: "root", Base: base})
		})
	}
}

func TestDeletionCascadesToGrandchildren(t *testing.T) {
	for middle, kept := range map[string]string{finalized: "", prunes: "middle leaves Application/app"} {
		root := application + " + metadata: {name: root}" + prunes
		middle = application + " + metadata: {name: middle}" + middle
		hasFate(t, kept,
			versions{Name: "root", Parent: "root", Base: revision(t, root, root, middle), Now: revision(t, root,
				root)},
			versions{Name: "middle", Parent: "root", Base: revision(t, middle, application+finalized)},
			versions{Name: "app", Parent: "middle", Base: revision(t, application+finalized, claim)})
	}
}

func TestANamespaceTakesItsOrphansWithIt(t *testing.T) {
	base := revision(t, "", "apiVersion: v1, kind: Namespace, metadata: {name: lab}", claim+options("Prune=false"))
	equal(t, `
app delete-data Namespace/lab
app delete-data PersistentVolumeClaim/data
app warns of Namespace/lab
app warns of PersistentVolumeClaim/data
app remove Namespace/lab
app remove PersistentVolumeClaim/data`, told(versions{Name: "app", Base: base}))
}

func TestWhatIsNotRenderedIsNotRemoved(t *testing.T) {
	broken := revision(t, application)
	broken.NotRendered = "a typo"
	equal(t, `
app is not compared: not rendered: it is deployed by root, which is not rendered
mended is not compared: not rendered at the base: a typo
root is not compared: not rendered: a typo`, told(
		versions{Name: "root", Base: revision(t, application, claim), Now: broken},
		versions{Name: "app", Parent: "root", Base: revision(t, application+finalized, claim)},
		versions{Name: "mended", Base: broken, Now: revision(t, application, claim)}))
}

func TestAClusterTakesItsMachinesWithIt(t *testing.T) {
	const (
		cluster = "apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: c}, spec: {}"
		group   = "apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, metadata: {name: g}, " +
			"spec: {clusterName: c, replicas: 2}"
	)
	for objects, want := range map[[2]string]string{
		{cluster, group + options("Prune=false")}: "app delete-cluster Cluster/c\napp delete-machines MachineDeployment/g\n",
		{cluster + options("Prune=false"), group}: "app delete-machines MachineDeployment/g\napp orphan Cluster/c\n",
	} {
		if got := told(versions{Name: "app", Base: revision(t, "", objects[:]...)}); !strings.HasPrefix(got, want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
