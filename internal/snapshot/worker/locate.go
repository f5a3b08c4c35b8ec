package worker

import (
	"context"
	"sync/atomic"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { Register[locate]() }

// Producer makes some objects again, with their origins. Its type must be registered with gob.
type Producer interface {
	Objects(ctx context.Context, s *Session) ([]manifest.Object, error)
}

// serials counts the calls of SetOrigins.
var serials atomic.Int64

// SetOrigins gives origins to objects that came from a worker. To find a line they have a worker produce the objects
// again, once for as long as it is asked about no others. They are safe for concurrent use until the pool is closed.
func (p *Pool) SetOrigins(objects []manifest.Object, producer Producer) {
	serial := serials.Add(1)
	for i := range objects {
		objects[i].Origin = manifest.OriginFunc(func(path manifest.Path) manifest.Position {
			at, _ := Ask(p, locate{producer, serial, i, path}) // A finding without a line is still one.
			return at
		})
	}
}

// locate asks where a field of an object was written.
type locate struct {
	Producer Producer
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

func (t locate) Run(ctx context.Context, s *Session, at *manifest.Position) (err error) {
	defer s.Watch()()
	kept := &s.server.held
	if kept.serial != t.Serial {
		if kept.session != nil {
			kept.session.Close()
		}
		*kept = held{serial: t.Serial, session: s}
		kept.objects, err = t.Producer.Objects(ctx, s)
	}
	if t.Object < len(kept.objects) {
		*at = kept.objects[t.Object].Origin.Locate(t.Path)
	}
	return err
}
