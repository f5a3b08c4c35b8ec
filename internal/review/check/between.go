package check

import (
	"fmt"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// cluster is the apps that are bound for one cluster.
type cluster struct {
	now, base []kinds.App
	// unknown names the first app whose objects are not known.
	unknown string
}

// lookBetween runs the checks over all the objects that are bound for one cluster. apps has an item for each entry.
func (r *run) lookBetween(entries []*entry, apps []review.App) {
	byName := map[string]*entry{}
	for i, e := range entries {
		byName[apps[i].Name] = e
		e.warnOfTwin()
	}
	for _, c := range clustersOf(apps) {
		var before *kinds.Set
		if r.Base != "" {
			before = review.SetOf(c.base...)
		}
		for i, app := range c.now {
			c.now[i].Levels = r.options(byName[app.Name]).Levels()
		}
		after := review.SetOf(c.now...)
		for _, f := range append(owners.Between(before, after), sharedObjects(after)...) {
			if c.mayResolve(f) {
				continue
			}
			if f.Code == finding.DanglingReference && c.unknown != "" {
				f.Message += ", unless an app that is not rendered has it, such as " + c.unknown
			}
			e := byName[f.App]
			e.found.Findings = append(e.found.Findings, f)
		}
	}
}

func clustersOf(apps []review.App) map[string]*cluster {
	clusters := map[string]*cluster{}
	clusterOf := func(revision *review.Revision) *cluster {
		if clusters[revision.Cluster] == nil {
			clusters[revision.Cluster] = &cluster{}
		}
		return clusters[revision.Cluster]
	}
	for _, app := range apps {
		if app.Now != nil {
			c := clusterOf(app.Now)
			c.now = append(c.now, applied(app.Name, app.Now))
			if c.unknown == "" && app.Now.NotRendered != "" {
				c.unknown = app.Name
			}
		}
		// The objects of an app that does not render now must not seem to be pruned.
		if app.Base != nil && (app.Now == nil || app.Now.NotRendered == "") {
			c := clusterOf(app.Base)
			c.base = append(c.base, applied(app.Name, app.Base))
		}
	}
	return clusters
}

func applied(name string, revision *review.Revision) kinds.App {
	objects := those(revision.Objects, func(object manifest.Object) bool { return !apply.Skipped(object) })
	return kinds.App{Name: name, Namespace: revision.Namespace, Objects: objects}
}

// sharedObjects gives a finding to every app that renders an object which another app renders too.
func sharedObjects(set *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, member := range set.All() {
		// Argo CD does not track hooks, so apps do not fight over them.
		rivals := those(append(member.Shadows, member), func(m *kinds.Member) bool { return !apply.IsHook(m.Object) })
		for i, rival := range rivals {
			if len(rivals) == 1 {
				break
			}
			others := rivals[max(0, 1-i)].App
			if len(rivals) > 2 {
				others += fmt.Sprintf(" and %d more", len(rivals)-2)
			}
			findings = append(findings, rival.Attach(finding.Finding{
				Code:    finding.SharedObject,
				Message: "is also rendered for this cluster by " + others,
				Hint:    "each sync takes it from the other app, and either may prune it; keep it in one",
				Refusal: finding.Never,
			}))
		}
	}
	return findings
}

// warnOfTwin is for two Applications of one name that are not both among rendered objects, where sharedObjects
// would find them. An app may well deploy a later form of itself, though.
func (e *entry) warnOfTwin() {
	if e.now == nil || e.now.node == nil || e.now.node.Twin == nil {
		return
	}
	node, twin := e.now.node, e.now.node.Twin
	for above := node.Parent; above != nil; above = above.Parent {
		if above == twin {
			return
		}
	}
	if node.Parent != nil && node.Set() == nil && twin.Parent != nil && twin.Set() == nil {
		return
	}
	e.warn(finding.Finding{
		Code: finding.SharedObject, Object: new(node.Object.Ref()), File: node.At.File, Line: node.At.Line,
		Message: "has the same name as the one from " + twin.At.String(),
		Hint:    "Argo CD can hold only one of them",
	})
}
