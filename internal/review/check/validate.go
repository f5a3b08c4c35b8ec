package check

import (
	"context"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func init() { worker.Register[validateTask]() }

// validate runs once all apps have rendered, since any of them may define the kinds of another.
func (r *run) validate() {
	rendered := those(r.selected, func(a *review.App) bool { return a.Now.IsRendered() })
	snapshot.Each(r.loader, "validating", rendered, func(a *review.App) {
		task := validateTask{Draft: a.Now.Draft, Earlier: a.Earlier, Definitions: r.Now.DefinitionsFor(a.Now)}
		found, failure := worker.Ask(r.loader.Pool, task)
		if a.Add(found); failure != nil {
			a.Now.Failures = append(a.Now.Failures, failure)
		}
	})
}

// validateTask validates an app's objects, and locates what it finds.
type validateTask struct {
	Draft   pipeline.Draft
	Earlier []manifest.Object
	snapshot.Definitions
}

func (t validateTask) Run(ctx context.Context, s *worker.Session, found *validate.Inspection) error {
	defer s.Watch()()
	s.Validation.Neighbours.CRDs = t.CRDs
	for _, dir := range t.SpecDirs {
		files, err := dir.Root.Open()
		if err != nil {
			return err
		}
		defer files.Close()
		s.Validation.Neighbours.SpecDirs = append(s.Validation.Neighbours.SpecDirs, catalog.SpecDir{Files: files, Name: dir.Name})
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
	*found = draft.Inspection
	// What generate would refuse to print must not pass here.
	s.Stage("printing")
	_, err := pipeline.Stream(draft.Objects)
	return err
}
