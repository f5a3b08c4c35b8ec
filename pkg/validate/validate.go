// Package validate judges Kubernetes objects.
package validate

import (
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Objects judges each object as the API server would on create.
func Objects(objects []manifest.Object, opts Options) (Result, error) {
	result := Result{Summary: Summary{Objects: len(objects), Unchecked: len(objects)}}
	for _, object := range objects {
		if ref := object.Ref(); ref.Name == "" && object.Text("metadata", "generateName") == "" {
			at := object.Origin.Locate(manifest.Keys("metadata"))
			result.Findings = append(result.Findings, Finding{Severity: Error, Code: "invalid-metadata", Object: &ref,
				Path: "metadata.name", Message: "name or generateName is required", File: at.File, Line: at.Line})
			result.Summary.Unchecked--
			result.Summary.Invalid++
		}
	}
	result.Findings, result.Failed = opts.Judge(result.Findings)
	return result, nil
}

// Updates judges the change from before to after.
func Updates(_, after []manifest.Object, _ Options) (Result, error) {
	return Result{Summary: Summary{Objects: len(after), Unchecked: len(after)}}, nil
}
