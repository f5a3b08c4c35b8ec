// Package kinds is what the owners of kinds have in common. Each package below it holds all that we know about one
// owner's kinds, and offers that as an [Owner].
package kinds

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Owner is what we know about the kinds of one project. A function that an owner has no use for is nil.
// The functions tolerate data of any shape, and never change it.
type Owner struct {
	// Owns tells whether the kinds of an API group are this owner's.
	Owns func(group string) bool
	// Types returns the Go types that give the names and types of fields, for kinds that have no built-in schema.
	Types func() []Type
	// Create returns what is wrong with a new object, beyond its schema. A custom resource comes with the defaults
	// of its CRD applied, if the CRD is known.
	Create func(object manifest.Object, server Server) []finding.Finding
	// Update returns what is wrong with a change. It leaves out what Create finds in after.
	Update func(before, after manifest.Object, server Server) []finding.Finding
	// Renamed explains an unknown field, or a wrong type, that would be right in another version of the kind.
	// It returns the field that was meant as well, if there is one.
	Renamed func(object manifest.Object, fault finding.Finding) (hint string, meant manifest.Path)
	// References returns the other objects that one of the owner's objects names.
	References func(member *Member) []Reference
	// Between returns what is wrong among the objects bound for one cluster, apart from dangling references.
	// The findings are on members of after. before is the same cluster at the base revision, or nil.
	Between func(before, after *Set) []finding.Finding
	// Effects returns what the change from one set to the other does. It takes an object that after lacks for deleted.
	Effects func(before, after *Set) []Effect
	// Declared lists the kinds whose deletion and fields are accounted for. Its effects come on top of those above.
	Declared []Declaration
}

// Type is the Go type of one version of a kind.
type Type struct {
	schema.GroupVersionKind
	Go reflect.Type
	// Release names the project and the release that the type comes from, such as "Cluster API 1.14".
	Release string
}

// Server is what is known about the API server that will validate an object. What is not known is empty.
type Server struct {
	// Versions are those in which the server has the object's kind, by its list of APIs or by a supplied CRD.
	Versions []string
	// Release is the server's version of Kubernetes.
	Release *version.Version
	// Policy is how the object's Application sends it there.
	Policy *apply.Policy
}

// DidYouMean returns a hint that names the nearest of the known words, or "" if none is near.
func DidYouMean(written string, known []string) string {
	if nearest := suggest.Nearest(written, known); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return ""
}
