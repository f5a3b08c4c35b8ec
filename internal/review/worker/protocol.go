// Package worker renders apps in processes of their own. The libraries keep global state and cannot be interrupted,
// so there is a process for each core, of which any may die without harm to the rest.
//
// A [Pool] starts the processes, and each of them runs [Serve]. Every kind of [Task] has a file of its own.
package worker

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Task is what a worker is asked. It is plain data.
type Task interface {
	// run fills in the answer as far as it gets.
	run(ctx context.Context, s *session, answer *Answer) error
}

func registerTasks() {
	for _, task := range []Task{Judge{}, Compare{}, Experiment{}, Expand{}, locate{}} {
		gob.Register(task)
	}
}

// Answer is what a worker found. Each task fills in some of the fields.
type Answer struct {
	// Inspection holds findings that have their places, and have not been weighed.
	Inspection validate.Inspection
	// Failure is set if the task could not be finished.
	Failure *Failure
	// Ended tells that the worker exits after this answer, because the task exceeded a limit.
	Ended bool

	// Objects are the app's, and Before those of its base revision.
	Objects, Before Objects
	// Places tells where each Application and ApplicationSet among the objects was written.
	Places map[manifest.Ref]Place
	// StoodIn lists the encrypted files that got stand-ins, and Hidden the fields that depend on those.
	StoodIn []string
	Hidden  pipeline.Hidden
	// Uses holds the absolute directories that served the app.
	Uses []string
	// Reads is all that the task asked of any repository.
	Reads []workspace.Read
	// Details tells which pipeline, values and schemas were used, and how long each stage took.
	Details string

	// SetBy holds the answers to an Experiment's questions, by their places.
	SetBy map[int]*finding.SetBy

	Expansion appset.Result
	// Wanted lists the repositories that an Expand lacked.
	Wanted []argocd.SourceAddress
	// Position answers a locate.
	Position manifest.Position
}

// Place is a position among the files of one of an app's sources.
type Place struct {
	Source int
	manifest.Position
}

// Failure is an error as plain data.
type Failure struct {
	manifest.Position
	Reason string
	// InSettings tells that a setting is at fault, and not the render.
	InSettings bool
	// OnStandIn tells that the render might have worked with the real value of an encrypted one.
	OnStandIn bool
}

// FailureOf describes an error.
func FailureOf(err error) *Failure {
	failure := &Failure{Reason: err.Error(), InSettings: !errors.As(err, new(pipeline.RenderError))}
	failure.OnStandIn = errors.Is(err, sops.ErrStandIn)
	if placed, ok := errors.AsType[*manifest.Error](err); ok {
		failure.Position, failure.Reason = placed.Position, placed.Reason
	}
	return failure
}

func (f *Failure) String() string {
	if f.File == "" {
		return f.Reason
	}
	return f.Position.String() + ": " + f.Reason
}

// Objects is the data of some objects on its way between processes. gob cannot carry a null.
type Objects []byte

// Pack leaves the objects' origins behind.
func Pack(objects ...manifest.Object) Objects {
	data := make([]map[string]any, len(objects))
	for i, object := range objects {
		data[i] = object.Data
	}
	text, _ := json.Marshal(data) // they are JSON types
	return text
}

// Unpack returns the objects, each with the origin that is given for its index.
func (o Objects) Unpack(origin func(index int) manifest.Origin) []manifest.Object {
	var data []map[string]any
	_ = kjson.Unmarshal(o, &data) // Pack wrote it, or it is empty
	objects := make([]manifest.Object, len(data))
	for i := range data {
		objects[i] = manifest.Object{Data: data[i], Origin: origin(i)}
	}
	return objects
}

func nowhere(int) manifest.Origin { return manifest.Position{} }
