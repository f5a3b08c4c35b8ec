package worker

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Judge renders an app and validates its objects.
type Judge struct {
	App pipeline.App
	// Cluster is what the other apps tell about the kinds of the app's cluster.
	Cluster Definitions
	// OnlyRender leaves the validation out.
	OnlyRender bool
}

func (t Judge) run(ctx context.Context, s *session, answer *Answer) error {
	defer s.watch()()
	reads := workspace.Record()
	defer func() { answer.Reads = reads() }()

	s.SkipHidden = false
	draft, err := s.Render(ctx, t.App)
	answer.StoodIn, answer.Hidden = draft.StoodIn(), draft.Hidden
	for i, rendered := range draft.Renders {
		for _, dir := range rendered.Uses {
			answer.Uses = append(answer.Uses, filepath.Join("/", t.App.Sources[i].Root, dir))
		}
	}
	if err != nil {
		return err
	}
	answer.Objects, answer.Places = Pack(draft.Objects...), placesIn(draft)
	if t.OnlyRender {
		return nil
	}
	forget, err := s.learn(t.Cluster)
	if err != nil {
		return err
	}
	defer forget()
	if err := s.Inspect(ctx, t.App, &draft); err != nil {
		return err
	}
	s.Locate(&draft)
	answer.Inspection = draft.Inspection

	// What generate would refuse to print must not pass here.
	s.Stage("printing")
	_, err = pipeline.Stream(draft.Objects)
	answer.Details = fmt.Sprintf("%stime: %s\n", pipeline.Outcome{Renders: draft.Renders}.Describe(t.App), s.stages)
	return err
}

func placesIn(draft pipeline.Draft) map[manifest.Ref]Place {
	places := map[manifest.Ref]Place{}
	for i, rendered := range draft.Renders {
		for _, object := range rendered.Objects {
			if fleet.IsDeployer(object) {
				places[object.Ref()] = Place{Source: i, Position: object.Origin.Locate(nil)}
			}
		}
	}
	return places
}
