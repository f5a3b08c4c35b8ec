package worker

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Compare judges the change from one revision of an app to the next, as a cluster that holds the first would.
// In the objects of its answer, the fields that change by themselves are equal.
type Compare struct {
	Before, App pipeline.App
	// Earlier and Later are the objects of their ordinary renders.
	Earlier, Later Objects
	Cluster        Definitions
}

func (t Compare) run(ctx context.Context, s *session, answer *Answer) error {
	before, after, err := t.heldStill(ctx, s)
	if err != nil {
		return err
	}
	answer.Before, answer.Objects = Pack(before...), Pack(after...)

	defer s.watch()()
	forget, err := s.learn(t.Cluster)
	if err != nil {
		return err
	}
	defer forget()
	options, done, err := s.Options(t.App.Sources[len(t.App.Sources)-1])
	if err != nil {
		return err
	}
	defer done()
	alone, err := validate.Inspect(after, options)
	if err != nil {
		return err
	}
	options.Before = t.earlierSelves(before, after)
	var draft pipeline.Draft
	if draft.Inspection, err = validate.Inspect(after, options); err != nil {
		return err
	}
	// The app's own validation has reported what does not come of the change.
	draft.Findings = slices.DeleteFunc(draft.Findings, func(f finding.Finding) bool {
		return slices.ContainsFunc(alone.Findings, func(other finding.Finding) bool {
			return f.Message == other.Message && slices.Equal(f.Path, other.Path) && reflect.DeepEqual(f.Object, other.Object)
		})
	})
	s.Locate(&draft)
	answer.Inspection.Findings = draft.Findings
	return nil
}

// earlierSelves pairs the objects that Argo CD would apply.
func (t Compare) earlierSelves(before, after []manifest.Object) []manifest.Object {
	scopes, old := kinds.ScopesOf(before, after), map[manifest.ID]manifest.Object{}
	for _, object := range before {
		if id := scopes.ID(object, namespaceOf(t.Before)); id.Name != "" && !apply.Skipped(object) {
			old[id] = object
		}
	}
	selves := make([]manifest.Object, len(after))
	for i, object := range slices.Backward(after) {
		if id := scopes.ID(object, namespaceOf(t.App)); !apply.Skipped(object) {
			selves[i] = old[id]
			delete(old, id)
		}
	}
	return selves
}

// heldStill returns the objects of both revisions, with the same random values and the same time.
func (t Compare) heldStill(ctx context.Context, s *session) (before, after []manifest.Object, err error) {
	s.Repeatable = true
	if after, err = s.objects(ctx, t.App); err != nil {
		return nil, nil, err
	}
	if bytes.Equal(Pack(after...), t.Later) {
		// Nothing in the app changes by itself.
		return t.Earlier.Unpack(nowhere), after, nil
	}
	if before, err = s.objects(ctx, t.Before); err != nil {
		return nil, nil, fmt.Errorf("it does not render there: %w", err)
	}
	if again := t.Later.Unpack(nowhere); len(again) == len(after) {
		holdStill(before, after, again, namespaceOf(t.Before), namespaceOf(t.App))
	}
	return before, after, nil
}

func (s *session) objects(ctx context.Context, app pipeline.App) ([]manifest.Object, error) {
	defer s.watch()()
	draft, err := s.Render(ctx, app)
	return draft.Objects, err
}

func namespaceOf(app pipeline.App) string {
	if len(app.Sources) == 0 {
		return ""
	}
	return app.Sources[0].Facts.Namespace
}

// holdStill gives the earlier objects the later ones' values in the fields that differ between after and again,
// which are two renders of the later revision.
func holdStill(before, after, again []manifest.Object, earlierNamespace, namespace string) {
	old := map[manifest.Ref]manifest.Object{}
	for _, object := range before {
		old[pipeline.Identity(object, earlierNamespace)] = object
	}
	for i, later := range after {
		earlier := old[pipeline.Identity(later, namespace)]
		for _, difference := range manifest.Differences(nil, later.Data, again[i].Data) {
			path := difference.Path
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
}
