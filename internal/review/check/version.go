package check

import (
	"errors"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review/worker"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// version is an app as one revision has it. An ApplicationSet has one too, and so has a file that cannot be read.
type version struct {
	// id is the same for one app in both revisions.
	id, name string
	// node is nil for a directory.
	node *fleet.Node
	// isPart is set for a directory that only serves other apps.
	isPart bool

	app pipeline.App
	// below plans all that the app deploys.
	below pipeline.Planner
	// render is nil if there was nothing to render.
	render *render
	// failures and skips say why the app's objects, or some of a set's Applications, are not known.
	failures []*worker.Failure
	skips    []*argocd.Skipped
}

// note records an error, if there is one.
func (v *version) note(err error) {
	if skipped, ok := errors.AsType[*argocd.Skipped](err); ok {
		v.skips = append(v.skips, skipped)
	} else if err != nil {
		v.failures = append(v.failures, worker.FailureOf(err))
	}
}

// rendered records the app's render.
func (v *version) rendered(result *render) {
	v.render = result
	switch failure := result.Failure; {
	case failure == nil:
	case failure.OnStandIn:
		reason := "it does not render with a stand-in for an encrypted value: " + failure.Reason
		v.skips = append(v.skips, &argocd.Skipped{Position: failure.Position, Reason: reason})
	default:
		v.failures = append(v.failures, failure)
	}
}

// isSound tells whether all went well.
func (v *version) isSound() bool { return len(v.failures)+len(v.skips) == 0 }

// isRendered tells whether the app's objects are known.
func (v *version) isRendered() bool { return v != nil && v.render != nil && v.render.objects != nil }

func (v *version) objects() []manifest.Object {
	if !v.isRendered() {
		return nil
	}
	return v.render.objects
}

// trouble says what went wrong first, or "" if nothing did.
func (v *version) trouble() string {
	if len(v.failures) > 0 {
		return v.failures[0].String()
	}
	return v.skipped()
}

func (v *version) skipped() string {
	var reasons []string
	for _, skip := range v.skips {
		reasons = append(reasons, skip.Reason)
	}
	return strings.Join(reasons, "; ")
}

// at is where the app's Application is written. It is empty for a directory.
func (v *version) at() manifest.Position {
	if v.node == nil {
		return manifest.Position{}
	}
	return v.node.At
}

// cluster is equal for the apps that are bound for one cluster. Nothing says so of two directories.
func (v *version) cluster() string {
	if v.node == nil {
		return v.name
	}
	return v.node.Cluster
}

func (v *version) namespace() string {
	if len(v.app.Sources) > 0 {
		return v.app.Sources[0].Facts.Namespace
	}
	if v.node == nil {
		return ""
	}
	return v.node.Application.Destination.Namespace
}
