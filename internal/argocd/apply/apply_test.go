package apply_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func parse(t *testing.T, format string, args ...any) manifest.Object {
	t.Helper()
	objects, err := manifest.Parse("in.yaml", fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func annotated(t *testing.T, annotations string) manifest.Object {
	t.Helper()
	return parse(t, "{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {%s}}}", annotations)
}

func policy(t *testing.T, spec string) *apply.Policy {
	t.Helper()
	return apply.PolicyOf(parse(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {%s}}", spec))
}

func TestWays(t *testing.T) {
	options := func(list string) *apply.Policy { return policy(t, "syncPolicy: {syncOptions: ["+list+"]}") }
	for _, test := range []struct {
		policy    *apply.Policy
		own       string
		way       apply.Way
		recreates bool
	}{
		{nil, "", apply.Unknown, false},
		{options(""), "", apply.ClientSide, false},
		{nil, "Prune=false, ServerSideApply=true", apply.ServerSide, false},
		{options("ServerSideApply=true"), "", apply.ServerSide, false},
		{options("ServerSideApply=true"), "ServerSideApply=false", apply.ClientSide, false},
		{options("ServerSideApply=true"), "Replace=true", apply.Replace, false},
		{nil, "Force=true", apply.Unknown, true},
		{options("ServerSideApply=true"), "Force=true", apply.ServerSide, false},
		{options("Replace=true"), "Force=true", apply.Replace, true},
		{options("Replace=true, Force=true"), "", apply.Replace, false},
	} {
		object := annotated(t, apply.OptionsAnnotation+": '"+test.own+"'")
		if way, recreates := test.policy.Way(object), test.policy.Recreates(object); way != test.way || recreates != test.recreates {
			t.Errorf("%+v with %q: way %d, recreates %t", test.policy, test.own, way, recreates)
		}
	}
}

func TestHooks(t *testing.T) {
	for annotations, want := range map[string]struct{ skipped, recreated, pruned bool }{
		"":                                 {pruned: true},
		"helm.sh/hook: crd-install":        {pruned: true},
		"helm.sh/hook: test":               {skipped: true, recreated: true},
		"helm.sh/hook: 'test,pre-upgrade'": {recreated: true},
		"helm.sh/hook: post-delete":        {recreated: true},
		"argocd.argoproj.io/hook: Skip, helm.sh/hook: pre-install":                             {skipped: true, recreated: true},
		"argocd.argoproj.io/hook: Sync, argocd.argoproj.io/hook-delete-policy: HookFailed":     {},
		"helm.sh/hook: pre-install, helm.sh/hook-delete-policy: 'hook-failed, hook-succeeded'": {recreated: true},
		"argocd.argoproj.io/sync-options: Prune=false":                                         {},
	} {
		var unknown *apply.Policy
		object := annotated(t, annotations)
		got := want
		got.skipped, got.recreated, got.pruned = apply.Skipped(object), unknown.Recreates(object), unknown.Prunes(object)
		if got != want {
			t.Errorf("%s: got %+v", annotations, got)
		}
	}
}

func TestApplied(t *testing.T) {
	const (
		set     = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {%s}}"
		old     = "a/b: 1, claims: [{name: x, size: 1}, {name: z, size: 1}]"
		changed = "a/b: 2, claims: [{name: x, size: 2}, {name: z, size: 2}], extra: 1"
		respect = "destination: {namespace: data}, syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}, "
	)
	for spec, want := range map[string]string{
		"ignoreDifferences: [{group: apps, kind: StatefulSet, jsonPointers: [/spec]}]":                           changed,
		respect + "ignoreDifferences: [{group: apps, kind: StatefulSet, jsonPointers: [/spec]}]":                 old,
		respect + "ignoreDifferences: [{kind: StatefulSet, jsonPointers: [/spec]}]":                              changed,
		respect + "ignoreDifferences: [{group: '*', kind: '*', namespace: other, jsonPointers: [/spec]}]":        changed,
		respect + "ignoreDifferences: [{group: '*', kind: '*', jqPathExpressions: ['.spec[', '.spec.extra[]']}]": changed,
		respect + "ignoreDifferences: [{group: '*', kind: '*', namespace: data, name: db, " +
			"jsonPointers: [/spec/a~1b, /spec/claims/0/size, /spec/extra, /spec/none, '']}]": "a/b: 1, " +
			"claims: [{name: x, size: 1}, {name: z, size: 2}]",
		respect + `ignoreDifferences: [{group: apps, kind: StatefulSet, ` +
			`jqPathExpressions: ['.spec.claims[]? | select(.name == "z") | .size']}]`: "a/b: 2, " +
			"claims: [{name: x, size: 2}, {name: z, size: 1}], extra: 1",
	} {
		after := parse(t, set, changed)
		got := policy(t, spec).Applied(parse(t, set, old), after)
		if !reflect.DeepEqual(got.Data, parse(t, set, want).Data) {
			t.Errorf("%s: got %v", spec, got.Data["spec"])
		}
		if !reflect.DeepEqual(after.Data, parse(t, set, changed).Data) {
			t.Errorf("%s: the object was altered", spec)
		}
	}
}
