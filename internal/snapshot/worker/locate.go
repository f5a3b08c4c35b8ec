package worker

import (
	"context"
	"sync/atomic"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { Register[locate]() }

// serials counts the calls of SetOrigins.
var serials atomic.Int64

// SetOrigins gives origins to an app's objects that came from a worker. To find a line they have a worker render it
// again, once for as long as it is asked about no other. They are safe for concurrent use until the pool is closed.
// places has what is known without that, by an object's index.
func (p *Pool) SetOrigins(objects []manifest.Object, app argocd.App, places map[int]manifest.Position) {
	serial := serials.Add(1)
	for i := range objects {
		objects[i].Origin = origin{p, &app, serial, i, places[i]}
	}
}

type origin struct {
	pool   *Pool
	app    *argocd.App
	serial int64
	object int
	place  manifest.Position
}

func (o origin) Locate(path manifest.Path) manifest.Position {
	at, _ := Ask(o.pool, locate{*o.app, o.serial, o.object, path}) // A finding without a line is still one.
	return at
}

func (o origin) Roughly() manifest.Position {
	if o.place.File == "" {
		return o.Locate(nil)
	}
	return o.place
}

// locate asks where a field of an object was written.
type locate struct {
	App argocd.App
	// Serial is equal for the tasks that are about the same objects.
	Serial int64
	Object int
	Path   manifest.Path
}

// held is objects whose session stays open, since their origins need that.
type held struct {
	serial  int64
	session *Session
	objects []manifest.Object
}

func (t locate) Run(ctx context.Context, s *Session, at *manifest.Position) error {
	defer s.Watch()()
	kept := &s.server.held
	if kept.serial != t.Serial {
		if kept.session != nil {
			kept.session.Close()
		}
		*kept = held{serial: t.Serial, session: s}
		draft, _ := s.Render(ctx, t.App) // It has rendered before, and without objects there is no line.
		kept.objects = draft.Objects
	}
	if t.Object < len(kept.objects) {
		*at = kept.objects[t.Object].Origin.Locate(t.Path)
	}
	return nil
}
