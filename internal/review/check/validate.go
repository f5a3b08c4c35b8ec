package check

import (
	"context"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func init() { worker.Register[validateTask]() }

// validate runs once all apps have rendered, since any of them may define the kinds of another.
func (r *run) validate(apps []*review.App) {
	rendered := lists.Filter(apps, func(a *review.App) bool { return a.Now.IsRendered() })
	snapshot.Each(r.loader, "validating", rendered, func(a *review.App) {
		task := validateTask{Draft: a.Now.Draft, Earlier: a.Earlier, Definitions: r.Now.DefinitionsFor(a.Now)}
		task.Draft.App, task.Draft.Objects = judged(a), withEarlierAnnotations(a)
		// A render may have come from the other revision.
		for i, source := range task.Draft.App.Sources {
			task.Draft.App.Sources[i].Root = r.Now.Relocate(a.Now, source.Root)
		}
		answer, failure := r.askWithEarlierSchemas(a, task)
		r.validated.Store(a, answer)
		if a.Add(answer.Inspection); failure != nil {
			a.Now.Failures = append(a.Now.Failures, failure)
		}
	})
}

// askWithEarlierSchemas has the schemas that a change drops judge the apps that it touches, wherever its own say
// nothing. It does without them if the change has moved or deleted their files.
func (r *run) askWithEarlierSchemas(a *review.App, task validateTask) (validation, *finding.Failure) {
	wider, hasMore := task, false
	wider.Draft.App.Sources = slices.Clone(task.Draft.App.Sources)
	for i, source := range task.Draft.App.Sources {
		earlier := r.loader.BaseSchemas
		if a.Base != nil && i < len(a.Base.App.Sources) {
			earlier = slices.Concat(earlier, a.Base.App.Sources[i].Schemas)
		}
		dropped := lists.Filter(earlier, func(name string) bool { return !slices.Contains(source.Schemas, name) })
		wider.Draft.App.Sources[i].Schemas = slices.Concat(source.Schemas, dropped)
		hasMore = hasMore || len(dropped) > 0
	}
	if hasMore && a.IsTouched {
		if answer, failure := worker.Ask(r.loader.Pool, wider); failure == nil || failure.Cause == finding.Unavailable {
			return answer, failure
		}
	}
	return worker.Ask(r.loader.Pool, task)
}

// withEarlierAnnotations returns an app's objects without the annotations by which the change would relax their level.
func withEarlierAnnotations(a *review.App) []manifest.Object {
	objects := slices.Clone(a.Now.Objects)
	for i, earlier := range a.Earlier {
		level := a.Levels.Of(objects[i])
		if earlier.Data != nil && a.Levels.Of(earlier).AtLeast(level) != level {
			objects[i].Data = values.Copy(objects[i].Data)
			values.Remove(objects[i].Data, manifest.Keys("metadata", "annotations", finding.LevelAnnotation))
			a.Loosened = append(a.Loosened, finding.LevelAnnotation+" of "+objects[i].Ref().String())
		}
	}
	return objects
}

// validateTask validates an app's objects, and locates what it finds.
type validateTask struct {
	Draft   pipeline.Draft
	Earlier []manifest.Object
	snapshot.Definitions
}

type validation struct {
	validate.Inspection
	// Reads are those of schemas.
	Reads []workspace.Read
}

func (t validateTask) Run(ctx context.Context, s *worker.Session, found *validation) error {
	defer s.Watch()()
	reads := workspace.Record()
	defer func() { found.Reads = reads() }()
	s.Validation.Neighbours.CRDs = t.CRDs
	for _, dir := range t.SpecDirs {
		files, err := dir.Root.Open()
		if err != nil {
			return err
		}
		defer files.Close()
		s.Validation.Neighbours.SpecDirs = append(s.Validation.Neighbours.SpecDirs,
			catalog.SpecDir{Files: files, Name: dir.Name})
	}
	// The render's own warnings have their lines.
	warnings, draft := t.Draft.Findings, &t.Draft
	draft.Findings = nil
	s.Resume(ctx, draft)
	if err := s.Inspect(ctx, draft, t.Earlier); err != nil {
		return err
	}
	s.Locate(draft)
	draft.Findings = append(warnings, draft.Findings...)
	found.Inspection = draft.Inspection
	// What generate would refuse to print must not pass here.
	s.Stage("printing")
	_, err := pipeline.Stream(draft.Objects)
	return err
}
