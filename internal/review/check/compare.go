package check

import (
	"context"
	"fmt"
	"reflect"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func (s session) compare(ctx context.Context, earlier, app pipeline.App) (Answer, error) {
	before, err := s.objects(ctx, earlier, true)
	if err != nil {
		return Answer{}, fmt.Errorf("it does not render there: %w", err)
	}
	after, err := s.objects(ctx, app, true)
	if err != nil {
		return Answer{}, err
	}
	again, err := s.objects(ctx, app, false)
	if err != nil {
		return Answer{}, err
	}
	// An app that is gone is judged by its last settings.
	sources := append(earlier.Sources, app.Sources...) //nolint:gocritic // earlier is not used again.
	source := sources[len(sources)-1]
	namespace, earlierNamespace := source.Facts.Namespace, sources[0].Facts.Namespace
	if earlierNamespace != namespace {
		for _, object := range before {
			if metadata, ok := object.Data["metadata"].(map[string]any); ok && object.Ref().Namespace == "" {
				metadata["namespace"] = earlierNamespace
			}
		}
	}
	old := map[manifest.Ref]manifest.Object{}
	for _, object := range before {
		old[pipeline.Identity(object, namespace)] = object
	}
	changes, seen := report.Changes{}, map[manifest.Ref]bool{}
	for i := len(after) - 1; i >= 0; i-- {
		id := pipeline.Identity(after[i], namespace)
		previous, existed := old[id]
		if existed && len(again) == len(after) {
			ignoreUnstable(previous, after[i], again[i])
		}
		switch {
		case seen[id]:
		case !existed:
			changes.Added++
		case !reflect.DeepEqual(previous.Data, after[i].Data):
			changes.Changed++
		}
		seen[id] = true
	}
	changes.Removed = len(old) - (len(seen) - changes.Added)

	options, done, err := s.Options(source)
	if err != nil {
		return Answer{}, err
	}
	defer done()
	defer s.watch()()
	verdict, err := validate.Updates(before, after, options)
	return Answer{Findings: verdict.Findings, Failed: verdict.Failed, Changes: &changes}, err
}

func (s session) objects(ctx context.Context, app pipeline.App, repeatable bool) ([]manifest.Object, error) {
	var objects []manifest.Object
	for _, source := range app.Sources {
		request := source.Request()
		request.Repeatable, request.AllowEmpty = repeatable, true
		rendered, err := s.render(ctx, request)
		if err != nil {
			return nil, err
		}
		objects = append(objects, rendered.Objects...)
	}
	return objects, nil
}

// ignoreUnstable gives an earlier object the later one's values in the fields that change by themselves.
func ignoreUnstable(earlier, later, again manifest.Object) {
	for _, path := range experiment.Differences(later.Data, again.Data, nil) {
		if _, had := path.Get(earlier.Data); !had || len(path) == 0 {
			continue
		}
		value, _ := path.Get(later.Data)
		switch parent, _ := path[:len(path)-1].Get(earlier.Data); parent := parent.(type) {
		case map[string]any:
			parent[path[len(path)-1].Key] = value
		case []any:
			parent[path[len(path)-1].Index] = value
		}
	}
}
