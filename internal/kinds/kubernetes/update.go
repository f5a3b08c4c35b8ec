package kubernetes

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes/apiserver"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// maxTrials bounds the search for the fields that an error is about.
const maxTrials = 64

// change is an update under judgement.
type change struct {
	endpoint      apiserver.Endpoint
	before, after manifest.Object
	policy        *apply.Policy
	// live is what the cluster holds, and next what it would hold if it took the update.
	live, next map[string]any
}

func update(before, after manifest.Object, server kinds.Server) []finding.Finding {
	endpoint, found := apiserver.For(kindOf(after), server.Release)
	// A Job with a time to live may be gone by the next sync.
	mayBeGone := after.Text("kind") == "Job" && tree.Get(before.Data, "spec", "ttlSecondsAfterFinished") != nil
	if !found || mayBeGone || kindOf(before) != kindOf(after) {
		return nil
	}
	before.Data, after.Data = withoutNamespace(before.Data), withoutNamespace(after.Data)
	// An object that cannot be decoded is refused as a new one already, or never reached the cluster.
	old, oldErr := endpoint.Create(before.Data)
	asNew, newErr := endpoint.Create(after.Data)
	if oldErr != nil || newErr != nil {
		return nil
	}
	c := &change{endpoint: endpoint, before: before, after: after, policy: server.Policy}
	errs, err := c.send(old)
	if err != nil {
		return nil
	}
	var faults []finding.Finding
	for _, err := range errs {
		if hasLike(asNew.Errors, err) {
			continue
		}
		for _, fault := range c.explain(err) {
			// One field may break several rules.
			if !slices.ContainsFunc(faults, func(f finding.Finding) bool { return slices.Equal(f.Path, fault.Path) }) {
				faults = append(faults, fault)
			}
		}
	}
	for i := range faults {
		// If the fixed object is valid and the earlier one was not, the cluster may never have held that one.
		if len(old.Errors) > 0 && len(asNew.Errors) == 0 {
			faults[i].Refusal = finding.Never
		}
	}
	return faults
}

// send makes the request that Argo CD would make, and returns the server's reasons to refuse it.
func (c *change) send(old apiserver.Answer) (errs field.ErrorList, err error) {
	if c.live, err = old.Stored(); err != nil {
		return nil, err
	}
	settle(c.live, c.after)
	applied := c.policy.Applied(manifest.Object{Data: c.live}, c.after)
	merged, err := c.endpoint.Merge(c.live, c.before.Data, applied.Data, c.policy.Way(c.after))
	if err != nil {
		return nil, err
	}
	answer, err := c.endpoint.Update(c.live, merged)
	if err != nil {
		return nil, err
	}
	c.next, err = answer.Stored()
	return answer.Errors, err
}

func hasLike(errs field.ErrorList, err *field.Error) bool {
	return slices.ContainsFunc(errs, func(other *field.Error) bool {
		return other.Field == err.Field && other.Type == err.Type
	})
}

// explain words an error of an update, once for each field that causes it.
func (c *change) explain(err *field.Error) []finding.Finding {
	refusal := finding.Always
	if err.Field == "roleRef" {
		// Otherwise Argo CD first runs kubectl auth reconcile, which makes the binding afresh.
		if way := c.policy.Way(c.after); way != apply.ServerSide && way != apply.Unknown {
			return nil
		}
		refusal = finding.ServerSide
	}
	var faults []finding.Finding
	for _, path := range c.culprits(err) {
		fault := kinds.Immutable(c.before, c.after, path, hintFor(c.after, path))
		if shrinks := shrinkage(c.before, c.after, path); shrinks != "" {
			fault.Message = shrinks
		} else if !isAboutChanging(err) {
			fault.Message = "cannot be updated so: " + reword(err, c.after).Message
		}
		fault.Refusal = refusal
		faults = append(faults, fault)
	}
	return faults
}

// isAboutChanging tells whether an error says no more than that a field must stay as it is.
func isAboutChanging(err *field.Error) bool {
	words := []string{"immutable", "not change", "not be changed", "updates to", "may not add or remove"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(err.Detail, word) })
}

// culprits returns the fields that cause an error. The server often names no more than spec, so each difference is
// sent alone. Those that the author wrote come before those that follow from them.
func (c *change) culprits(err *field.Error) []manifest.Path {
	var written, derived []manifest.Path
	differences := manifest.Differences(nil, c.live, c.next)
	for _, difference := range differences[:min(len(differences), maxTrials)] {
		trial := runtime.DeepCopyJSON(c.live)
		difference.Path.Set(trial, difference.To)
		if answer, failed := c.endpoint.Update(c.live, trial); failed != nil || !hasLike(answer.Errors, err) {
			continue
		}
		for _, path := range c.asWritten(difference) {
			if reflect.DeepEqual(tree.At(c.before.Data, path), tree.At(c.after.Data, path)) {
				derived = append(derived, path)
			} else {
				written = append(written, path)
			}
		}
	}
	switch {
	case written != nil:
		return written
	case derived != nil:
		return derived
	}
	return []manifest.Path{pathOf(err, c.after)}
}

// asWritten returns the places of a difference in the author's text. A map at the top level, such as data, is
// told key by key, and a Secret's data may have been written as stringData.
func (c *change) asWritten(difference manifest.Difference) []manifest.Path {
	paths := []manifest.Path{difference.Path}
	keys := manifest.KeysOf(tree.Map(difference.From), tree.Map(difference.To))
	if len(difference.Path) == 1 && len(keys) > 0 {
		paths = nil
		for _, key := range keys {
			paths = append(paths, difference.Path.Key(key))
		}
	}
	for i, path := range paths {
		if len(path) == 2 && path[0].Key == "data" && tree.Get(c.after.Data, "stringData", path[1].Key) != nil {
			paths[i] = manifest.Keys("stringData", path[1].Key)
		}
	}
	return paths
}
