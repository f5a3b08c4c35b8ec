package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/kindstest"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/plan"
)

// Objects are written as the insides of YAML flow mappings. One followed by " + " and another is the two merged.
const (
	notes      = "apiVersion: v1, kind: ConfigMap, metadata: {name: notes}"
	claim      = "apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}"
	definition = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.com}, " +
		"spec: {group: example.com, scope: Cluster, names: {kind: A}}"
	application    = "apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app}"
	applicationSet = "apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}"

	prunes    = " + spec: {syncPolicy: {automated: {prune: true}}}"
	finalized = " + metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}"
)

func options(list string) string {
	return " + metadata: {annotations: {argocd.argoproj.io/sync-options: '" + list + "'}}"
}

// revision returns an app that is bound for the cluster "one". Without an Application it is a directory.
func revision(t *testing.T, application string, objects ...string) *review.Revision {
	t.Helper()
	result := &review.Revision{Cluster: "one", Namespace: "lab"}
	if application != "" {
		result.Application = kindstest.Object(t, strings.Split(application, " + ")...)
	}
	for _, object := range objects {
		result.Objects = append(result.Objects, kindstest.Object(t, strings.Split(object, " + ")...))
	}
	return result
}

// told returns all that the plans say, a line for each thing.
func told(apps ...review.App) string {
	var lines []string
	outcomes := plan.Make(apps)
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		outcome := outcomes[name]
		say := func(label, text string) {
			if text != "" {
				lines = append(lines, name+" "+label+" "+text)
			}
		}
		say("is not compared:", outcome.NotCompared)
		say("was", outcome.MovedFrom)
		say("caution:", strings.Join(outcome.Cautions, "; "))
		for _, effect := range outcome.Effects {
			say(string(effect.Action), effect.Object.String())
		}
		for _, draft := range outcome.Pruned {
			say("warns of", draft.Object.String())
		}
		for _, field := range outcome.Application {
			say("Application", fmt.Sprintf("%s %v %v", field.Path, field.From, field.To))
		}
		for _, diff := range outcome.Diffs {
			say(string(diff.Action), strings.TrimSpace(diff.Object.String()+" "+diff.MovedFrom+diff.Replaces))
			for _, field := range diff.Fields {
				say(" ", fmt.Sprintf("%s %v %v", field.Path, field.From, field.To))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func equal(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(strings.TrimSpace(want), got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
