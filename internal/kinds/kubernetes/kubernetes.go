// Package kubernetes is what we know about Kubernetes' own kinds. The verdicts are those of Kubernetes' own code,
// which package apiserver runs. This package says how a request would reach that code, and rewords its answers.
package kubernetes

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Owner returns the rules of Kubernetes' own kinds.
func Owner() kinds.Owner {
	return kinds.Owner{
		Owns: owns, Create: create, Update: update, References: references, Effects: effects, Declared: declared(),
	}
}

// owns also holds for the few projects that have CRDs in a group of Kubernetes', such as the Gateway API.
func owns(group string) bool {
	return slices.Contains([]string{"", "apps", "autoscaling", "batch", "extensions", "policy"}, group) ||
		strings.HasSuffix(group, ".k8s.io")
}

func kindOf(object manifest.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(object.Text("apiVersion"), object.Text("kind"))
}
