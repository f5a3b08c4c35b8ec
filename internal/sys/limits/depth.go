package limits

import (
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// maxDepth is far beyond any CRD, and far below where a recursive reader would be in trouble.
const maxDepth = 200

// CheckDepth refuses an object that is nested too deeply to be validated or printed.
func CheckDepth(object manifest.Object) error {
	if !deeperThan(object.Data, maxDepth) {
		return nil
	}
	return &manifest.Error{
		Position: manifest.Position{File: object.Origin.Locate(nil).File},
		Reason:   fmt.Sprintf("%s is nested more than %d levels deep", object.Ref(), maxDepth),
	}
}

func deeperThan(value any, limit int) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			if limit == 0 || deeperThan(inner, limit-1) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(inner any) bool { return limit == 0 || deeperThan(inner, limit-1) })
	}
	return false
}
