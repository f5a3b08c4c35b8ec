// Package kinds is what the owners of kinds have in common. Each package below it holds all that we know about one
// owner's kinds, and offers that as an [Owner].
package kinds

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

// Owner is what we know about the kinds of one project. A function that an owner has no use for is nil.
// The functions tolerate data of any shape, and never change it.
type Owner struct {
	// Owns tells whether the kinds of an API group are this owner's.
	Owns func(group string) bool
	// Create returns what is wrong with a new object, beyond its schema.
	Create func(object manifest.Object) []Fault
	// Update returns what is wrong with a change. It leaves out what Create finds in after.
	Update func(before, after manifest.Object) []Fault
}

// Fault is one thing that is wrong with an object. Its texts quote no value.
type Fault struct {
	Code          string
	Path          manifest.Path
	Message, Hint string
	Refusal       Refusal
}

// Refusal says when a cluster refuses an object for a fault. The fault's severity follows from it.
type Refusal int

// The cases in which a cluster refuses an object.
const (
	// Always holds whatever the cluster has, and however Argo CD applies.
	Always Refusal = iota
	// AsNew holds for a new object. The object may yet be a partial one for server-side apply, and the rule may be
	// newer than the cluster, or forgiven on update.
	AsNew
	// ClientSide holds only under client-side apply.
	ClientSide
	// ServerSide holds only under server-side apply.
	ServerSide
	// Never is for what the cluster takes, but the author probably did not mean.
	Never
)
