package pipeline

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// SafeNumbers tells which numbers may be announced under helm-parameters. When one entry is edited, Argo CD's UI
// saves all of them. Helm reads a number in a values file as a float, but one in a parameter as an integer, and a
// template can tell them apart. So they are announced only if saving them leaves the chart's output as it is.
// The Renderer must have Draws.
func (r Runner) SafeNumbers(ctx context.Context, source render.Source, values []values.Set) settings.Numbers {
	all := settings.HelmParameters(values, settings.AllNumbers)
	if maps.Equal(all, settings.HelmParameters(values, settings.NoFloats)) {
		return settings.AllNumbers
	}
	source.Renderer, source.AllowEmpty = detect.Helm, true
	before, err := r.Renderer.Render(ctx, source)
	if err != nil {
		return settings.NoFloats
	}
	maps.Copy(all, source.HelmParameters)
	source.HelmParameters = all
	after, err := r.Renderer.Render(ctx, source)
	same := func(a, b manifest.Object) bool { return reflect.DeepEqual(a.Data, b.Data) }
	if err != nil || !slices.EqualFunc(before.Objects, after.Objects, same) {
		return settings.NoFloats
	}
	return settings.AllNumbers
}
