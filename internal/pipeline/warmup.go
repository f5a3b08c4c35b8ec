package pipeline

import (
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// WarmUp validates an empty object of each kind in the background, and throws the result away. Most of the time that
// validation takes goes to compiling a kind's schema and rules once, and Helm's templates leave a core idle.
// It pays in a process that renders once.
func WarmUp(kinds []manifest.Ref) {
	go func() {
		for _, kind := range kinds {
			empty := manifest.Object{Data: map[string]any{
				"apiVersion": kind.APIVersion, "kind": kind.Kind, "metadata": map[string]any{"name": "a"}, "spec": map[string]any{},
			}}
			// A fault that matters shows again when the real objects are validated.
			_, _ = validate.Inspect([]manifest.Object{empty}, validate.Options{ForSync: true})
		}
	}()
}
