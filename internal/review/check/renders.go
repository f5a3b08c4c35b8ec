package check

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// render is a worker's answer about one planned app. Apps with equal plans share it, and never change it.
type render struct {
	worker.Answer
	// objects is nil if the app did not render.
	objects []manifest.Object
	// from is the revision that was rendered.
	from *tree
	once sync.Once
}

// renders remembers what has been rendered. It is safe for concurrent use.
type renders struct {
	// byPlan holds a *render for each plan, as JSON.
	byPlan sync.Map
	// sameAtBase holds, for a workspace.Read of the work tree, whether the base would give the same.
	sameAtBase sync.Map
}

// render returns an app's render. For an app of the base, that is the work tree's if none of its inputs has changed.
func (r *run) render(t *tree, app pipeline.App) *render {
	plan, _ := json.Marshal(app) // it is plain data
	if t.isBase() {
		if later, found := r.renders.byPlan.Load(t.planInWorkTree(plan)); found && r.renders.holds(later.(*render), t) {
			return later.(*render)
		}
	}
	stored, _ := r.renders.byPlan.LoadOrStore(string(plan), &render{from: t})
	result := stored.(*render)
	result.once.Do(func() {
		result.Answer = r.pool.Ask(worker.Judge{App: app, OnlyRender: r.onlyRender || t.isBase()})
		if result.Objects != nil {
			result.objects, result.Objects = result.Objects.Unpack(r.pool.Origins(app)), nil
		}
	})
	return result
}

// planInWorkTree puts the work tree's paths into a plan of the base.
func (t *tree) planInWorkTree(plan []byte) string {
	unquoted := func(path string) []byte {
		text, _ := json.Marshal(path) // it is a string
		return text[1 : len(text)-1]
	}
	for root, copied := range t.copies {
		plan = bytes.ReplaceAll(plan, unquoted(copied), unquoted(root))
	}
	return string(plan)
}

// holds tells whether the base has all that a render of the work tree read, and lacks all that it did not find.
func (all *renders) holds(later *render, base *tree) bool {
	if later.from == base {
		// The plan has no path that differs between the revisions.
		return false
	}
	differs := func(read workspace.Read) bool {
		root := base.path(read.Root)
		if root == read.Root {
			return false
		}
		same, known := all.sameAtBase.Load(read)
		if !known {
			same = read.SameIn(root)
			all.sameAtBase.Store(read, same)
		}
		return same == false
	}
	// A worker that died has not said what it read.
	hasDied := later.Failure != nil && len(later.Reads) == 0
	return !hasDied && !slices.ContainsFunc(later.Reads, differs)
}
