package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// lookBetween runs the checks over all the objects that are bound for one cluster.
func (r *run) lookBetween() {
	byName := map[string]*review.App{}
	for _, a := range r.Apps {
		byName[a.Name] = a
		warnOfTwin(a)
	}
	for _, c := range r.Clusters {
		var before *kinds.Set
		if r.Base != nil {
			before = kinds.NewSet(c.Scopes, c.Before...)
		}
		for i, part := range c.After {
			c.After[i].Policy = byName[part.Name].Latest().App.Policy
		}
		after := kinds.NewSet(c.Scopes, c.After...)
		found := slices.Concat(owners.Between(before, after), topologies(after), sharedObjects(after), plainData(after))
		for _, f := range found {
			if f.Target != nil && slices.ContainsFunc(after.OfKind(f.Target.Group, f.Target.Kind), hasEncryptedName) {
				continue
			}
			if f.Code == finding.ReplicasConflict && r.leavesReplicas(byName[f.App].Latest(), *f.Object) {
				continue
			}
			if f.Code == finding.DanglingReference && c.Unknown != "" {
				f.AddHint("an app that is not rendered may have it, such as " + c.Unknown)
			}
			byName[f.App].Findings = append(byName[f.App].Findings, f)
		}
	}
}

// leavesReplicas tells whether an app's Argo CD may leave a workload's replicas alone, as it does an addon's.
func (r *run) leavesReplicas(app *snapshot.App, workload manifest.Ref) bool {
	if app.IsAddon() || app.Node == nil {
		return app.IsAddon()
	}
	const prefix = "resource.customizations.ignoreDifferences."
	settings := r.Now.InstanceIn(app.Node.Home).Settings
	rules := settings[prefix+"all"] + settings[prefix+workload.Group()+"_"+workload.Kind]
	return strings.Contains(rules, "replicas") || strings.Contains(rules, "kube-controller-manager")
}

// hasEncryptedName tells whether a reference that seems to dangle may lead to the object.
func hasEncryptedName(member *kinds.Member) bool {
	return sops.IsStandIn(member.ID.Namespace + member.ID.Name)
}

// plainData finds encrypted text that a Secret has in data, and that belongs in stringData.
func plainData(set *kinds.Set) (findings []finding.Finding) {
	for _, secret := range set.OfKind("", "Secret") {
		data := tree.Map(secret.Data, "data")
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if sops.IsNoBase64(data[key]) {
				findings = append(findings, secret.Attach(finding.Finding{
					Code: finding.SuspiciousValue, Refusal: finding.Never,
					// A finding with the field's path would be dropped, as one that rests on a stand-in.
					Message: "data." + key + " is encrypted text whose length does not fit base64, so its sync may fail",
					Hint:    "put it under stringData, or encode it",
				}))
			}
		}
	}
	return findings
}

// sharedObjects gives a finding to every app that renders an object which another app renders too.
func sharedObjects(set *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, member := range set.All() {
		// Argo CD does not track hooks, so apps do not fight over them.
		rivals := lists.Filter(append(member.Shadows, member), func(m *kinds.Member) bool { return !apply.IsHook(m.Object) })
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
func warnOfTwin(a *review.App) {
	if a.Now == nil || a.Now.Node == nil || a.Now.Node.Twin == nil {
		return
	}
	node, twin := a.Now.Node, a.Now.Node.Twin
	// A patch bears the name of the set that it is for.
	isPatch := func(n *fleet.Node) bool { return !n.IsApp() && tree.Get(n.Object.Data, "spec", "generators") == nil }
	if isPatch(node) || isPatch(twin) {
		return
	}
	for above := node.Parent; above != nil; above = above.Parent {
		if above == twin {
			return
		}
	}
	if node.Parent != nil && node.Set() == nil && twin.Parent != nil && twin.Set() == nil {
		return
	}
	a.Warn(finding.Finding{
		Code: finding.SharedObject, Object: new(node.Object.Ref()), File: node.At.File, Line: node.At.Line,
		Message: "has the same name as the one from " + twin.At.String(),
		Hint:    "Argo CD can hold only one of them",
	})
}
