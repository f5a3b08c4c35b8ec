package kustomize

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/engine/batch"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/sandbox"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// commandVersion is that of the kustomize command which is built from the linked library.
const commandVersion = "v5.8.2"

// run is one run of the library. It records what the library has asked for, to serve it and to explain its errors.
type run struct {
	ctx   context.Context
	build *Build
	// trace, unless it is nil, marks the inputs so that they can be told apart in the output.
	trace  *trace
	mounts mounts
	// made holds the files that are not on any disk.
	made map[string]input.File
	// listed tells what a path is to the kustomization that names it.
	listed map[string]use
	// entering is the directory whose kustomization the library reads next.
	entering string
	// read holds the kustomizations so far, and open those that the library has not finished.
	read, open []*kustomization
	resources  []input.File
	// size counts the documents and entries so far. If mustBeSmall is set, the run stops once that is large.
	size        int
	mustBeSmall bool
	// fault is the first failure of ours. missing is the first absent file, which the library may not mind.
	fault, missing error
}

// place is a name in a workspace.
type place struct {
	ws   *workspace.Workspace
	name string
}

type use int

const (
	// asData is any other file, such as one that a generator reads.
	asData use = iota
	asResource
	asPatch
	// asConfig is the configuration of a generator, transformer or validator.
	asConfig
)

func newRun(ctx context.Context, b *Build, trace *trace) *run {
	return &run{
		ctx: ctx, build: b, trace: trace, mounts: newMounts(b.Workspace),
		made: map[string]input.File{}, listed: map[string]use{},
	}
}

// execute returns the library's objects. A large app is built in batches where that gives the same. A small one pays
// nothing for that, since the first attempt is one whole build.
func (r *run) execute() ([]*resource.Resource, error) {
	r.mustBeSmall = true
	resources, err := r.buildWhole()
	if r.size <= batch.Large {
		return resources, err
	}
	// Each attempt forgets what the library has asked for.
	*r = *newRun(r.ctx, r.build, r.trace)
	var ok bool
	err = r.build.Sandbox.Run(func() error {
		resources, ok = batch.Build(r.files(), r.top(), *r.options())
		return nil
	}, sandbox.Transport(transport{r}))
	if ok && err == nil && r.fault == nil {
		return resources, nil
	}
	*r = *newRun(r.ctx, r.build, r.trace)
	return r.buildWhole()
}

func (r *run) grow(by int) error {
	if r.size += by; r.mustBeSmall && r.size > batch.Large {
		return errors.New("the kustomization is large enough for batches")
	}
	return nil
}

// target is what a name leads to.
type target struct {
	name  string
	isDir bool
}

// follow resolves a name's links. It may be called from several goroutines at once.
func (b *Build) follow(ws *workspace.Workspace, name string) (target, error) {
	return b.targets.Get(place{ws, name}, func() (target, error) {
		resolved, err := ws.Real(name)
		if err != nil {
			return target{}, err
		}
		info, err := ws.Stat(resolved)
		return target{resolved, err == nil && info.IsDir()}, err
	})
}

func (r *run) files() filesys.FileSystem {
	return fileSystem{FileSystem: filesys.MakeFsInMemory(), run: r}
}

// top returns the path by which the library knows the app.
func (r *run) top() string { return r.mounts.path(r.build.Workspace, r.build.Dir) }

func (r *run) options() *krusty.Options {
	options := krusty.MakeDefaultOptions()
	// This is the command's default. The library's own leaves the objects unsorted.
	options.Reorder = krusty.ReorderOptionUnspecified
	if r.build.LoadAnywhere {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	return options
}

func (r *run) buildWhole() ([]*resource.Resource, error) {
	var built resmap.ResMap
	err := r.build.Sandbox.Run(func() (err error) {
		built, err = krusty.MakeKustomizer(r.options()).Run(r.files(), r.top())
		return err
	}, sandbox.Transport(transport{r}))
	// The library passes over a kustomization that it cannot read, if there is another beside it.
	if r.fault != nil {
		return nil, r.fault
	}
	if err != nil {
		return nil, cmp.Or(r.missing, r.explain(err))
	}
	return built.Resources(), r.correctManagedBy(built)
}

// correctManagedBy gives the label the command's version. The library takes that of the program that it is linked into.
func (r *run) correctManagedBy(built resmap.ResMap) error {
	if len(r.read) == 0 || !slices.Contains(r.read[0].BuildMetadata, types.ManagedByLabelOption) {
		return nil
	}
	for _, object := range built.Resources() {
		if err := object.PipeE(yaml.SetLabel(konfig.ManagedbyLabelKey, "kustomize-"+commandVersion)); err != nil {
			return err
		}
	}
	return nil
}

// locate returns the file that a path of the library's stands for.
func (r *run) locate(mounted string) (*workspace.Workspace, string, error) {
	mounted = path.Clean(mounted)
	if ws, name, found := r.mounts.find(mounted); found {
		return ws, name, nil
	}
	at, written := r.mention(mounted)
	return nil, "", r.fail(input.Errorf(at, "%s %v", cmp.Or(written, "a path"), workspace.ErrOutside))
}

func (r *run) fail(err error) error {
	r.fault = cmp.Or(r.fault, err)
	return err
}

// unreadable records why a path cannot be had, at the place that names it.
func (r *run) unreadable(mounted string, err error) error {
	at, _ := r.mention(mounted)
	placed := input.Errorf(at, "%v", err)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		r.fault = cmp.Or(r.fault, placed)
	case !detect.IsKustomization(path.Base(mounted)):
		r.missing = cmp.Or(r.missing, placed)
	}
	return err
}
