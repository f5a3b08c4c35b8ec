// Package fleet follows Applications and ApplicationSets to all that they deploy. It works out which Argo CD instance
// holds each app and which cluster the app is bound for. Rendering and expanding are left to the caller.
package fleet

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Found is an Application or an ApplicationSet, and where it was written.
type Found struct {
	// Object has no Data for a file that could not be read.
	Object manifest.Object
	// At is its place as messages give it, and File the same file's path.
	At   manifest.Position
	File string
	// Failure says why it cannot be followed.
	Failure *finding.Failure

	// The rest is for a root. IsInput tells that a kustomization builds on the file, IsUnlisted that one builds on
	// its neighbours and not on it, and IsNamed that the user named it.
	IsInput, IsUnlisted, IsNamed bool
	// Dir is the path of the kustomization or chart that rendered it, if one did. Start is then the file that stands
	// for that render in messages, and Beside are the other objects that came of it, or the
	// projects in the root's file.
	Dir, Start string
	Beside     []manifest.Object
	// Installs is what the files of such a kustomization say about Argo CD, if it did not render.
	Installs argocd.Config
}

// StartFile returns the file that a root comes from, as messages give it.
func (f Found) StartFile() string { return cmp.Or(f.Start, f.At.File) }

// Node is one place in the tree of apps.
type Node struct {
	Found
	// Application is read from Object, as far as that is one.
	Application argocd.Application
	// Parent is nil for a root, which was found in a file.
	Parent   *Node
	Children []*Node
	// DeploysItself tells that the node is among its own objects.
	DeploysItself bool
	// Home is the cluster that holds the object itself, and Cluster the one that its objects are bound for.
	Home, Cluster string
	// ID is the same for one app in two revisions, and Name is what reports call it. Both are unique in a fleet.
	ID, Name string
	// Twin is an earlier node that has the same name in the same Argo CD instance.
	Twin *Node
	// Limit says why the node's children were not followed, if there were too many or they lay too deep.
	Limit *finding.Failure

	// content is equal for two copies of one Application or ApplicationSet.
	content [sha256.Size]byte
	depth   int
	// follows counts the calls of Follow, and known is what the last one was told.
	follows int
	known   Instance
	// deploys has a node for all that the last call returned. Children leaves out the repeated ones.
	deploys []*Node
	// output is what the last call returned.
	output Output
	// configures is what the node's objects say about the Argo CD instance that they are bound for.
	configures configuration
	// controlPlane is the namespace of the instance that holds the node.
	controlPlane string
	// instance is the file or directory that stands for a root's instance, or "" for the common one.
	instance string
}

func newNode(found Found, parent *Node) *Node {
	node := &Node{Found: found, Parent: parent}
	if parent != nil {
		node.depth = parent.depth + 1
	}
	if argocd.IsApplication(found.Object) {
		var failure *finding.Failure
		node.Application, failure = argocd.NewApplication(found.Object)
		if failure != nil && len(failure.Field) == 0 {
			failure.Position = found.At
		}
		node.Failure = cmp.Or(node.Failure, failure)
	} else {
		ref := found.Object.Ref()
		node.Application = argocd.Application{Name: ref.Name, Namespace: ref.Namespace}
	}
	node.content = node.digest()
	return node
}

// digest leaves out an Application's labels and sync policy. In those, the copy that starts an instance often
// differs from the one that it then deploys.
func (n *Node) digest() [sha256.Size]byte {
	spec, _ := n.Object.Data["spec"].(map[string]any)
	parts := []any{n.Object.Text("kind"), n.key(), spec}
	if n.IsApp() {
		parts = []any{n.key(), spec["source"], spec["sources"], spec["sourceHydrator"], spec["destination"]}
	}
	text, _ := json.Marshal(parts) // they are JSON types
	return sha256.Sum256(text)
}

// IsLike tells whether two Applications have the same name, sources and destination.
func (n *Node) IsLike(other *Node) bool { return n.content == other.content }

// IsApp tells whether the node is an Application.
func (n *Node) IsApp() bool { return argocd.IsApplication(n.Object) }

// IsSet tells whether the node is an ApplicationSet.
func (n *Node) IsSet() bool { return argocd.IsApplicationSet(n.Object) }

// OwnName is the name that Argo CD gives the node, or that of its file if it has none.
func (n *Node) OwnName() string { return n.nameIn(n.controlPlane) }

// key is the node's name whatever becomes known about its instance.
func (n *Node) key() string { return n.nameIn(argocd.StockNamespace) }

func (n *Node) nameIn(controlPlane string) string {
	if n.Application.Name == "" {
		return n.At.File
	}
	return n.Application.QualifiedName(controlPlane)
}

// Set returns the ApplicationSet that generated the node, or nil.
func (n *Node) Set() *Node {
	if n.Parent != nil && n.Parent.IsSet() {
		return n.Parent
	}
	return nil
}

// Deployer returns the nearest Application above the node, or nil.
func (n *Node) Deployer() *Node {
	if set := n.Set(); set != nil {
		return set.Parent
	}
	return n.Parent
}

// Root returns the top of the node's tree.
func (n *Node) Root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}
