package plan_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func TestAnAppThatMovesIsNotNew(t *testing.T) {
	now := revision(t, "", claim, notes+" + data: {a: b}")
	now.Cluster = "another directory"
	equal(t, `
new was old
new change ConfigMap/notes old
new   data.a <nil> b`,
		told(versions{Name: "old", Base: revision(t, "", claim, notes)}, versions{Name: "new", Now: now}))
}

func TestARenamedApplicationMayDeleteItsObjectsFirst(t *testing.T) {
	for written, cautions := range map[string]int{application: 0, application + finalized: 1} {
		outcome := planned([]versions{
			{Name: "old", Base: revision(t, written, claim)},
			{Name: "new", Now: revision(t, written, claim)},
		})["new"]
		if outcome.MovedFrom != "old" || len(outcome.Cautions) != cautions ||
			len(outcome.Diffs) > 0 || len(outcome.Effects) != cautions {
			t.Errorf("%s gave %+v", written, outcome)
		}
	}
}

func TestAnObjectMovesOnlyWithinItsCluster(t *testing.T) {
	apps := []versions{
		{Name: "a", Base: revision(t, application, claim), Now: revision(t, application)},
		{Name: "b", Base: revision(t, application), Now: revision(t, application, claim)},
	}
	equal(t, "b change PersistentVolumeClaim/data a", told(apps...))

	apps[1].Base.Cluster, apps[1].Now.Cluster = "two", "two"
	equal(t, `
a delete-data PersistentVolumeClaim/data
a warns of PersistentVolumeClaim/data
a remove PersistentVolumeClaim/data
b add PersistentVolumeClaim/data`, told(apps...))
}

func TestAnotherNamespaceMovesOnlyWhatHasOne(t *testing.T) {
	const custom = "apiVersion: example.com/v1, kind: A, metadata: {name: a}"
	now := revision(t, "", notes, custom, "apiVersion: v1, kind: Namespace, metadata: {name: x}")
	base := *now
	base.Namespace = "earlier"
	equal(t, "app delete-object ConfigMap/notes\napp add ConfigMap/notes\napp remove ConfigMap/notes", told(
		versions{Name: "app", Base: &base, Now: now},
		versions{Name: "crds", Base: revision(t, "", definition), Now: revision(t, "", definition)}))
}

func TestARenamedObjectShowsAsItsFields(t *testing.T) {
	app := func(name, value string) *version {
		return revision(t, "", notes+" + metadata: {name: "+name+"}, data: {a: same, b: "+value+"}",
			"apiVersion: example.com/v1, kind: B, metadata: {name: b}, spec: {uses: "+name+"}")
	}
	equal(t, `
app add ConfigMap/c-2 c-1
app   data.b old new
app change B/b
app   spec.uses c-1 c-2
app remove ConfigMap/c-1`, told(versions{Name: "app", Base: app("c-1", "old"), Now: app("c-2", "new")}))
}

func TestWhatArgoCDDoesNotApplyIsNoChange(t *testing.T) {
	const respects = " + spec: {syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}, " +
		"ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/a]}]}"
	test := claim + " + metadata: {annotations: {helm.sh/hook: test}}"
	base := revision(t, application+respects, notes+" + data: {a: old}", test)
	equal(t, "", told(versions{Name: "app", Base: base, Now: revision(t, application+respects,
		notes+" + data: {a: new}")}))
}

func TestAHookWithoutANameIsCompared(t *testing.T) {
	const job = "apiVersion: batch/v1, kind: Job, metadata: {generateName: migrate-}, spec: {parallelism: "
	equal(t, "app change Job/migrate-*\napp   spec.parallelism 1 2",
		told(versions{Name: "app", Base: revision(t, "", job+"1}"), Now: revision(t, "", job+"2}")}))
}

func TestAnApplicationThatNoAppDeploys(t *testing.T) {
	app := func(version string) *version {
		return revision(t, application+" + spec: {source: {chart: c, targetRevision: "+version+", helm: {values: "+version+"}}}")
	}
	equal(t, "app upgrade-addon Application/app\napp Application spec.source.targetRevision 1.0.0 2.0.0",
		told(versions{Name: "app", Base: app("1.0.0"), Now: app("2.0.0")}))
}

func TestASecretShowsOnlyItsKeys(t *testing.T) {
	const secret = "apiVersion: v1, kind: Secret, metadata: {name: s, labels: {a: "
	base := revision(t, "", secret+"old}}, stringData: {same: a, changed: a, gone: a}")
	now := revision(t, "", secret+"new}}, stringData: {same: a, changed: b}, data: {added: YQ==}")
	equal(t, `
app change Secret/s
app   data.added <nil> ***
app   metadata.labels.a old new
app   stringData.changed *** ***
app   stringData.gone *** <nil>`, told(versions{Name: "app", Base: base, Now: now}))
}

func TestNoSecretValueShowsAnywhere(t *testing.T) {
	env := manifest.Keys("spec", "template", "spec", "containers").Index(0).Key("env")
	app := func(value string) *version {
		result := revision(t, "",
			"apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {template: {spec: {containers: "+
				"[{name: c, env: [{name: "+value+"-name, value: "+value+"}], args: [--login="+value+"-password]}]}}}",
			"apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: "+value+"-password}",
			"apiVersion: v1, kind: Secret, metadata: {name: odd, annotations: "+
				"{kubectl.kubernetes.io/last-applied-configuration: "+value+"}}, stringDta: ["+value+"]",
			claim+" + metadata: {name: "+value+"}")
		result.Hidden = map[manifest.Ref][]manifest.Path{
			result.Objects[0].Ref(): {env.Index(0).Key("name"), env.Index(0).Key("value")},
			result.Objects[3].Ref(): {manifest.Keys("metadata", "name")},
		}
		return result
	}
	for _, changed := range []versions{{Base: app("hush1"), Now: app("hush2")}, {Now: app("hush2")},
		{Base: app("hush1")}} {
		changed.Name = "app"
		outcome := planned([]versions{changed})["app"]
		shown := []any{outcome.Plan}
		for _, draft := range outcome.Findings {
			shown = append(shown, draft)
		}
		for _, effect := range outcome.Effects {
			for _, reason := range effect.Reasons {
				shown = append(shown, reason.Label)
			}
		}
		text, err := json.Marshal(shown)
		if err != nil || len(outcome.Diffs) < 4 || strings.Contains(string(text), "hush") {
			t.Errorf("%v: %s", err, text)
		}
	}
}

func TestEncryptingAValueIsNoChange(t *testing.T) {
	base := revision(t, "", notes+" + data: {a: same, b: old}")
	now := revision(t, "", notes+" + data: {a: same, b: new}")
	now.Hidden = map[manifest.Ref][]manifest.Path{now.Objects[0].Ref(): {manifest.Keys("data", "a"),
		manifest.Keys("data", "b")}}
	equal(t, "app change ConfigMap/notes\napp   data.b *** ***", told(versions{Name: "app", Base: base, Now: now}))
}
