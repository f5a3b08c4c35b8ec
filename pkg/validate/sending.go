package validate

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// foreignFaults refuses a document that configures one of the Carvel tools, which often lies beside ytt templates.
func foreignFaults(ref manifest.Ref) []finding.Finding {
	tool, _, _ := strings.Cut(ref.Group(), ".")
	if !slices.Contains([]string{"kapp.k14s.io", "kbld.k14s.io", "vendir.k14s.io", "imgpkg.carvel.dev"}, ref.Group()) {
		return nil
	}
	f := finding.Finding{Code: finding.APINotServed, Path: manifest.Keys("apiVersion"),
		Message: "this is a document for " + tool + ", which no cluster takes",
		Hint:    "move it out of the app, since Argo CD does not run " + tool}
	if ref.Name != "" {
		// With a name, Argo CD can at least show the app, and sync its other objects one by one.
		f.Refusal = finding.AsNew
	}
	return []finding.Finding{f}
}

// nullFaults finds what keeps Argo CD from marking an object as its own, which fails the whole app. It marks all but
// CRDs, even those that it never applies. The mark is an annotation, unless it is set up to use a label.
func nullFaults(object manifest.Object) []finding.Finding {
	if object.Text("kind") == "CustomResourceDefinition" {
		return nil
	}
	var faults []finding.Finding
	add := func(field, message string, refusal finding.Refusal) {
		for key, value := range tree.Map(object.Data, "metadata", field) {
			if value == nil {
				faults = append(faults, finding.Finding{Code: finding.InvalidMetadata, Path: manifest.Keys("metadata", field, key),
					Message: message, Hint: `write "", or remove it`, Refusal: refusal})
			}
		}
	}
	add("annotations", "is null, on which Argo CD fails the whole app", finding.AsNew)
	add("labels", "is null, on which Argo CD fails the whole app if it tracks objects by label", finding.Never)
	return faults
}

// sendingFaults finds what fails under one way of applying only.
func (s *subject) sendingFaults() []finding.Finding {
	var faults []finding.Finding
	if isTooLargeToAnnotate(s.Data) {
		faults = append(faults, finding.Finding{Code: finding.InvalidMetadata, Refusal: finding.ClientSide,
			Message: "is too large for client-side apply, which copies it into an annotation of at most 256 KiB",
			Hint:    "add the annotation " + apply.OptionsAnnotation + ": ServerSideApply=true"})
	}
	if apply.Forced(s.Object) && s.opts.Policy.Way(s.Object) == apply.ServerSide {
		faults = append(faults, finding.Finding{Code: finding.InvalidAnnotation, Refusal: finding.ServerSide,
			Path:    manifest.Keys("metadata", "annotations", apply.OptionsAnnotation),
			Message: "Force=true cannot be used with server-side apply",
			Hint:    "add Replace=true, or ServerSideApply=false"})
	}
	return faults
}

// isTooLargeToAnnotate tells whether the annotations would pass their limit with a copy of the object among them.
func isTooLargeToAnnotate(data map[string]any) bool {
	// JSON takes at most six bytes for one, and the annotations count twice.
	if limit := apivalidation.TotalAnnotationSizeLimitB; roughSize(data)*7 < limit {
		return false
	}
	annotations := tree.Map(data, "metadata", "annotations")
	text, _ := json.Marshal(data) // it holds JSON types only
	size := len(corev1.LastAppliedConfigAnnotation) + len(text)
	for key, value := range annotations {
		size += len(key) + len(tree.Text(value))
	}
	if last, found := annotations[corev1.LastAppliedConfigAnnotation]; found {
		// kubectl leaves it out of the copy, and then overwrites it.
		quoted, _ := json.Marshal(last)
		size -= 2*len(corev1.LastAppliedConfigAnnotation) + len(quoted) + len(tree.Text(last))
	}
	return size > apivalidation.TotalAnnotationSizeLimitB
}

// roughSize counts the bytes of keys and strings, and a few for every value. It spares most objects the encoding.
func roughSize(value any) int {
	size := 4
	switch value := value.(type) {
	case string:
		size += len(value)
	case []any:
		for _, item := range value {
			size += roughSize(item)
		}
	case map[string]any:
		for key, inner := range value {
			size += len(key) + roughSize(inner)
		}
	}
	return size
}
