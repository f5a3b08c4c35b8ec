package experiment

import (
	"context"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// App is all the sources of an app. It renders nothing until it is asked, and then shares its renders among all
// questions. It serves one goroutine.
type App struct {
	runner
	// Subjects returns one for each source.
	Subjects func() ([]*Subject, error)
}

// runner is what all renders of an experiment have in common.
type runner struct {
	ctx      context.Context
	renderer *render.Renderer
	watch    Watch
	lab      *helm.Lab
}

// NewApp returns the app that some sources render. The context bounds all of its work.
func NewApp(ctx context.Context, renderer *render.Renderer, sources []render.Source, watch Watch) *App {
	return runner{ctx, renderer, watch, helm.NewLab()}.Revision(sources)
}

// Revision returns the app that other sources render. The two share the work that their charts have in common.
func (r runner) Revision(sources []render.Source) *App {
	return &App{r, sync.OnceValues(func() (subjects []*Subject, err error) {
		for _, source := range sources {
			// A trial may well switch every object off.
			source.AllowEmpty = true
			s := &Subject{runner: r, Source: source, outcomes: map[string]Outcome{}}
			if s.Render, err = s.Again(probe.Probe{ListValues: true}); err != nil {
				return nil, err
			}
			subjects = append(subjects, s)
		}
		return subjects, nil
	})}
}

// Question asks which value a field comes from. An empty path stands for an object that came or went.
type Question struct {
	Field
	About Concern
}

// Concern is what is the matter with a field.
type Concern int

const (
	// ItsData is the concern of most findings.
	ItsData Concern = iota
	// ItsName is wrong only by a value's doing if the value brings the name along.
	ItsName
	// ItsChange is since the base revision.
	ItsChange
	// ItsHiddenChange is that of a field that a plan may not show. Its answer is all the plain values behind it.
	ItsHiddenChange
)

// QuestionOf returns the question that a finding raises, if another value in its field could fix it.
func QuestionOf(f finding.Finding) (Question, bool) {
	if f.Object == nil || len(f.Path) == 0 {
		return Question{}, false
	}
	question := Question{Field: Field{*f.Object, f.Path}}
	switch f.Code {
	case finding.UnstableOutput, finding.RepeatedKey, finding.RendererDifference:
		return Question{}, false
	case finding.ImmutableField:
		question.About = ItsChange
	case finding.UnknownField:
		question.About = ItsName
	}
	return question, true
}

// SetBy answers a question with at most one value, unless that is about a hidden change. base is the app at the base
// revision, which may have no sources. An app that does not render gets no answers.
func (a *App) SetBy(q Question, base *App) []finding.SetBy {
	subjects, _ := a.Subjects()
	// Of two sources with one object, the later wins.
	for i, subject := range slices.Backward(subjects) {
		if q.Object.APIVersion == handedVersion {
			subject = subject.Handing()
		}
		hasValues := slices.ContainsFunc(subject.Readers, func(r *Reader) bool { return len(r.Final) > 0 })
		isThere := subject.data(q.Object) != nil
		if q.About >= ItsChange && hasValues {
			earlier, _ := base.Subjects()
			if len(earlier) == len(subjects) && (isThere || earlier[i].data(q.Object) != nil) {
				return subject.changedBy(q, earlier[i].Readers)
			}
		}
		if isThere && q.About != ItsHiddenChange {
			return subject.setBy(q)
		}
	}
	return nil
}
