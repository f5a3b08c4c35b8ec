package check

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/review/plan"
	"github.com/argocdcmp/argocd-cmp/internal/review/worker"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// compare has each changed app judged as an update, and finds out which apps cannot be compared.
func (r *run) compare(entries []*entry) {
	differs := func(e *entry) bool {
		sameData := func(a, b manifest.Object) bool { return reflect.DeepEqual(a.Data, b.Data) }
		isComparable := e.selected && e.now.isRendered() && e.base.isRendered()
		return isComparable && !e.isUnchanged() && !slices.EqualFunc(e.before, e.after, sameData)
	}
	each(r, "comparing with "+r.Base, those(entries, differs), func(e *entry) {
		answer := r.pool.Ask(worker.Compare{
			Before: e.base.app, App: e.now.app, Earlier: worker.Pack(e.before...), Later: worker.Pack(e.after...),
			Cluster: e.definitions,
		})
		if answer.Failure != nil {
			e.notCompared = answer.Failure.String()
			return
		}
		e.found.Add(answer.Inspection)
		e.before = answer.Before.Unpack(r.pool.Origins(e.base.app))
		e.after = answer.Objects.Unpack(r.pool.Origins(e.now.app))
	})
	for _, e := range entries {
		if reason := e.whyNotCompared(); reason != "" {
			// A change that mends a broken base must be able to pass.
			e.warn(incomplete("not compared with the base", reason))
		}
	}
}

func (e *entry) whyNotCompared() string {
	switch {
	case e.unknownNow != "" || e.now != nil && !e.now.isRendered():
		// The app is reported as skipped or failed.
		return ""
	case e.base != nil && !e.base.isRendered():
		return "it does not render there: " + e.base.trouble()
	case e.unknownAtBase != "":
		return e.unknownAtBase + " there"
	}
	return cmp.Or(e.notCompared, e.unfollowedRevision())
}

// unfollowedRevision is for a targetRevision that has changed while one checkout on disk stands for both.
func (e *entry) unfollowedRevision() string {
	if e.now == nil || e.base == nil || len(e.now.app.Sources) != len(e.base.app.Sources) {
		return ""
	}
	for i, source := range e.now.app.Sources {
		earlier := e.base.app.Sources[i]
		from, to := earlier.Facts.TargetRevision, source.Facts.TargetRevision
		if source.Label == "" && earlier.Label == "" && cmp.Or(from, "HEAD") != cmp.Or(to, "HEAD") {
			reason := "targetRevision changes from %s to %s, but the files come from a checkout, which follows neither"
			return fmt.Sprintf(reason, cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD"))
		}
	}
	return ""
}

// explainChanges works out what the change does to the clusters. apps has an item for each entry.
func (r *run) explainChanges(entries []*entry, apps []review.App) {
	outcomes := plan.Make(apps)
	for i, e := range entries {
		e.outcome = outcomes[apps[i].Name]
		if reason := e.unfollowedRevision(); reason != "" && e.outcome.NotCompared == "" {
			e.outcome.Cautions = append(e.outcome.Cautions, reason)
		}
		e.found.Findings = append(e.found.Findings, e.outcome.Pruned...)
	}
}
