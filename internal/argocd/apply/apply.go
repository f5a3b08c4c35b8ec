// Package apply tells how Argo CD would send an object to its cluster: whether at all, in which way, and with which
// fields left as the cluster has them. Of Argo CD's group it imports only release, so validation can use it.
package apply

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/release"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// OptionsAnnotation holds an object's own sync options.
const OptionsAnnotation = "argocd.argoproj.io/sync-options"

// Policy is the part of an Application that decides how its objects are applied. It is plain data, so it can be
// handed to another process. A nil Policy stands for an Application that is not known, and all methods accept it.
type Policy struct {
	// SyncOptions is spec.syncPolicy.syncOptions.
	SyncOptions []string `json:"syncOptions,omitempty"`
	// IgnoreDifferences is spec.ignoreDifferences.
	IgnoreDifferences []Ignored `json:"ignoreDifferences,omitempty"`
	// Namespace is spec.destination.namespace.
	Namespace string `json:"namespace,omitempty"`
	// Release is that of the Application's Argo CD.
	Release release.Release `json:"release,omitzero"`
}

// PolicyOf reads an Application. It passes over fields of the wrong type, which validation reports.
func PolicyOf(application manifest.Object) *Policy {
	options, _ := manifest.Keys("spec", "syncPolicy", "syncOptions").Get(application.Data)
	ignored, _ := manifest.Keys("spec", "ignoreDifferences").Get(application.Data)
	text, _ := json.Marshal(map[string]any{"syncOptions": options, "ignoreDifferences": ignored}) // They are JSON types.
	policy := &Policy{Namespace: application.Text("spec", "destination", "namespace")}
	_ = json.Unmarshal(text, policy)
	return policy
}

// Option returns the value that a sync option, such as Prune, has for an object, or "" if it has none.
// The object's annotation wins over the Application.
func (p *Policy) Option(object manifest.Object, name string) string {
	options := AnnotationList(object, OptionsAnnotation)
	if p != nil && p.Heeds(name) {
		options = append(options, p.SyncOptions...)
	}
	for _, option := range options {
		if value, found := strings.CutPrefix(option, name+"="); found {
			return value
		}
	}
	return ""
}

// Heeds tells whether a sync option counts among the Application's own. Prune and Delete do from Argo CD 3.4. If the
// release is a guess they do not, so that nothing is said to stay which may be deleted.
func (p *Policy) Heeds(name string) bool {
	return name != "Prune" && name != "Delete" || p != nil && !p.Release.IsGuess() && p.Release.AtLeast(4)
}

// Prunes tells whether a sync may delete the object once it is no longer rendered. A hook is never pruned.
func (p *Policy) Prunes(object manifest.Object) bool {
	return p.Option(object, "Prune") != "false" && !IsHook(object)
}

// Deletes tells whether the object goes with its Application, when that is deleted with its resources.
func (p *Policy) Deletes(object manifest.Object) bool {
	return p.Option(object, "Delete") != "false" &&
		object.Text("metadata", "annotations", "helm.sh/resource-policy") != "keep"
}

// Way is a way to send an object to the API server.
type Way int

// The ways.
const (
	// Unknown means that the object does not choose, and its Application is not known.
	Unknown Way = iota
	// ClientSide is kubectl apply, which is Argo CD's default.
	ClientSide
	// ServerSide is kubectl apply --server-side.
	ServerSide
	// Replace is kubectl create or replace.
	Replace
	// Helm is a release's own patch, which keeps no copy of the object in an annotation.
	Helm
)

// ByHelm is the sync option of the Application that stands for an addon. Argo CD has no such option.
const ByHelm = "cmp-ytt/Helm=true"

// Way returns the way in which the object is sent.
func (p *Policy) Way(object manifest.Object) Way {
	serverSide := p.Option(object, "ServerSideApply")
	switch {
	case p != nil && slices.Contains(p.SyncOptions, ByHelm):
		return Helm
	case p.Option(object, "Replace") == "true" || p != nil && slices.Contains(p.SyncOptions, "Replace=true"):
		// Argo CD does not read Replace=false.
		return Replace
	case serverSide == "true":
		return ServerSide
	case serverSide == "false" || p != nil:
		return ClientSide
	}
	return Unknown
}

// Forced tells whether the object has Force=true. Argo CD reads that option only from the annotation.
func Forced(object manifest.Object) bool {
	return slices.Contains(AnnotationList(object, OptionsAnnotation), "Force=true")
}

// Recreates tells whether Argo CD makes the object afresh where the cluster would refuse to change it, so that no
// rule for updates applies.
func (p *Policy) Recreates(object manifest.Object) bool {
	if IsHook(object) && deletedBetweenSyncs(object) {
		return true
	}
	switch p.Way(object) {
	case ServerSide:
		return false
	case Replace:
		// Argo CD updates these two in place, since deleting one would delete all that it holds.
		kind := object.Text("kind")
		return Forced(object) && kind != "CustomResourceDefinition" && kind != "Namespace"
	default:
		return Forced(object)
	}
}

// AnnotationList splits an annotation at its commas.
func AnnotationList(object manifest.Object, key string) []string {
	var list []string
	for item := range strings.SplitSeq(object.Text("metadata", "annotations", key), ",") {
		if item = strings.TrimSpace(item); item != "" {
			list = append(list, item)
		}
	}
	return list
}
