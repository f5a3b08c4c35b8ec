package worker

import (
	"context"
	"errors"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Expand generates the Applications of an ApplicationSet, whose templates may run without end like any other.
type Expand struct {
	// Planner has no Downloads.
	Planner  pipeline.Planner
	Set      Objects
	Dir      string
	Clusters []appset.Cluster
	// Fetched holds the repositories that an earlier try wanted.
	Fetched map[argocd.SourceAddress]Fetched
}

// Fetched is a checkout, or the reason why there is none.
type Fetched struct {
	argocd.Checkout
	Reason string
}

// Expand runs that task. The planner's own Downloads fetch what it wants, so that all apps see the same files.
func (p *Pool) Expand(planner pipeline.Planner, set manifest.Object, dir string, clusters []appset.Cluster) Answer {
	task := Expand{Planner: planner, Set: Pack(set), Dir: dir, Clusters: clusters}
	task.Planner.Downloads, task.Fetched = nil, map[argocd.SourceAddress]Fetched{}
	for {
		answer := p.Ask(task)
		if len(answer.Wanted) == 0 {
			return answer
		}
		for _, wanted := range answer.Wanted {
			checkout, err := planner.Downloads.Repository(wanted)
			fetched := Fetched{Checkout: checkout}
			if err != nil {
				fetched.Reason = err.Error()
			}
			task.Fetched[wanted] = fetched
		}
		if len(task.Fetched) > appset.MaxApplications {
			return Answer{Failure: &Failure{Reason: "its generators name ever new repositories"}}
		}
	}
}

func (t Expand) run(_ context.Context, s *session, answer *Answer) error {
	defer s.watch()()
	s.Stage("the ApplicationSet's generators and template")
	t.Planner.Downloads = lent{fetched: t.Fetched, answer: answer}
	answer.Expansion = t.Planner.Expand(t.Set.Unpack(nowhere)[0], t.Dir, t.Clusters)
	return nil
}

// lent serves what the pool has fetched, and notes what else is asked for. No generator asks for a chart.
type lent struct {
	argocd.Downloads
	fetched map[argocd.SourceAddress]Fetched
	answer  *Answer
}

func (l lent) Repository(address argocd.SourceAddress) (argocd.Checkout, error) {
	fetched, found := l.fetched[address]
	if !found {
		l.answer.Wanted = append(l.answer.Wanted, address)
		fetched.Reason = "it is not fetched yet"
	}
	if fetched.Reason != "" {
		return argocd.Checkout{}, errors.New(fetched.Reason)
	}
	return fetched.Checkout, nil
}
