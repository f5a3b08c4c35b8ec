package worker

import (
	"context"
	"sync/atomic"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// renders counts the calls of Origins.
var renders atomic.Int64

// Origins returns the origins of the objects that a Judge gave. To find a line they have a worker render the app
// again, once for as long as it is asked about no other. They are safe for concurrent use until the pool is closed.
func (p *Pool) Origins(app pipeline.App) func(index int) manifest.Origin {
	task := &locate{App: app, Render: renders.Add(1)}
	return func(index int) manifest.Origin { return remoteOrigin{p, task, index} }
}

type remoteOrigin struct {
	pool  *Pool
	task  *locate
	index int
}

func (o remoteOrigin) Locate(path manifest.Path) manifest.Position {
	task := *o.task
	task.Object, task.Path = o.index, path
	return o.pool.Ask(task).Position
}

// locate asks where a field of one of an app's objects was written.
type locate struct {
	App pipeline.App
	// Render is equal for the tasks that are about one app.
	Render int64
	Object int
	Path   manifest.Path
}

// heldRender is a render whose session stays open, since its origins need that.
type heldRender struct {
	render  int64
	session *session
	objects []manifest.Object
}

func (t locate) run(ctx context.Context, s *session, answer *Answer) error {
	defer s.watch()()
	held := &s.server.held
	if held.render != t.Render {
		if held.session != nil {
			held.session.Renderer.Close()
		}
		*held = heldRender{render: t.Render, session: s}
		draft, err := s.Render(ctx, t.App)
		if err != nil {
			return err
		}
		held.objects = draft.Objects
	}
	if t.Object < len(held.objects) {
		answer.Position = held.objects[t.Object].Origin.Locate(t.Path)
	}
	return nil
}
