package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/plan"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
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

// version is an app in one revision.
type version struct {
	Application, ApplicationSet manifest.Object
	Cluster, Namespace          string
	Objects                     []manifest.Object
	Hidden                      pipeline.Hidden
	NotRendered                 string
}

// versions is an app in both.
type versions struct {
	Name, Parent string
	Now, Base    *version
}

// revision returns an app that is bound for the cluster "one". Without an Application it is a directory.
func revision(t *testing.T, application string, objects ...string) *version {
	t.Helper()
	result := &version{Cluster: "one", Namespace: "lab"}
	if application != "" {
		result.Application = kindstest.Object(t, strings.Split(application, " + ")...)
	}
	for _, object := range objects {
		result.Objects = append(result.Objects, kindstest.Object(t, strings.Split(object, " + ")...))
	}
	return result
}

// snapshotOf takes each app after its parent.
func snapshotOf(apps []versions, pick func(versions) *version) *snapshot.Snapshot {
	s, nodes := &snapshot.Snapshot{}, map[string]*fleet.Node{}
	for _, both := range apps {
		v := pick(both)
		if v == nil {
			continue
		}
		app := &snapshot.App{ID: both.Name, Name: both.Name, Cluster: v.Cluster, Render: &snapshot.Render{IsWhole: v.NotRendered == ""}}
		app.Objects, app.Hidden = v.Objects, v.Hidden
		app.App = argocd.App{Sources: []render.Source{{Facts: render.Facts{Namespace: v.Namespace}}}, Policy: apply.PolicyOf(v.Application)}
		if v.NotRendered != "" {
			app.Failures = []*finding.Failure{{Reason: v.NotRendered, Cause: finding.Broken}}
		}
		if parent := nodes[both.Parent]; v.Application.Data != nil {
			if v.ApplicationSet.Data != nil {
				parent = &fleet.Node{Found: fleet.Found{Object: v.ApplicationSet}, Parent: parent, ID: "set"}
			}
			app.Node = &fleet.Node{Found: fleet.Found{Object: v.Application}, Parent: parent, ID: both.Name, Name: both.Name}
			nodes[both.Name] = app.Node
		}
		s.Apps = append(s.Apps, app)
		if i := slices.IndexFunc(v.Objects, argocd.IsApplicationSet); i >= 0 && app.Node != nil {
			set := &fleet.Node{Found: fleet.Found{Object: v.Objects[i]}, Parent: app.Node, ID: "set"}
			s.Apps = append(s.Apps, &snapshot.App{ID: set.ID, Node: set, Render: &snapshot.Render{}})
		}
	}
	return s
}

// planned returns each app with its plan, by name.
func planned(apps []versions) map[string]*review.App {
	now := snapshotOf(apps, func(both versions) *version { return both.Now })
	base := snapshotOf(apps, func(both versions) *version { return both.Base })
	paired := review.New(now, base, func(*snapshot.App) review.Rules { return review.Rules{} })
	plan.Make(paired, func(node *fleet.Node) *snapshot.Orphan {
		gone := []*finding.Failure{{Reason: "its path is gone", Cause: finding.Broken}}
		return &snapshot.Orphan{App: &snapshot.App{Node: node, Render: &snapshot.Render{}, Failures: gone}}
	})
	byName := map[string]*review.App{}
	for _, app := range paired.Apps {
		byName[app.Name] = app
	}
	return byName
}

// told returns all that the plans say, a line for each thing.
func told(apps ...versions) string {
	var lines []string
	outcomes := planned(apps)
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
		for _, draft := range outcome.Findings {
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
