package kustomize

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// view is the file system of one run of the library. The repository and each clone are mounted in it.
type view struct {
	// FileSystem is empty. A build calls only CleanedAbs and ReadFile.
	filesys.FileSystem
	*Build
	ctx    context.Context
	mounts map[*workspace.Workspace]string
	// made holds the files that are not on any disk.
	made map[string]input.File
	// listed tells what a path is to the kustomization that names it.
	listed map[string]use
	// entering is the directory whose kustomization the library reads next.
	entering string
	// read holds the kustomizations so far, and open those that the library has not finished.
	read, open []*kustomization
	resources  []input.File
	// fault is the first failure of ours. missing is the first absent file, which the library may not mind.
	fault, missing error
	customSchema   bool
	// trace is set in the run that finds origins.
	trace *trace
}

type use int

const (
	asResource use = iota + 1
	asPatch
	// asConfig is the configuration of a generator, transformer or validator.
	asConfig
)

func newView(ctx context.Context, b *Build) *view {
	// No remote base can spell its way into the repository.
	top := "/" + rand.Text()
	return &view{
		FileSystem: filesys.MakeFsInMemory(), Build: b, ctx: ctx,
		mounts: map[*workspace.Workspace]string{b.Workspace: top}, made: map[string]input.File{}, listed: map[string]use{},
	}
}

// mount returns the path by which the library knows a name.
func (v *view) mount(ws *workspace.Workspace, name string) string {
	return path.Join("/", v.mounts[ws], name)
}

func (v *view) addClone(ws *workspace.Workspace, ref string) {
	v.mounts[ws] = fmt.Sprintf("/clone-%.6x", sha256.Sum256([]byte(ws.Display(ref))))
}

func (v *view) locate(mounted string) (*workspace.Workspace, string, error) {
	mounted = path.Clean(mounted)
	for ws, top := range v.mounts {
		if rest, found := strings.CutPrefix(mounted+"/", top+"/"); found {
			return ws, path.Clean("./" + rest), nil
		}
	}
	// Once there is a clone, an absolute path may be the clone's doing.
	if !v.Workspace.IsConfined() && len(v.mounts) == 1 {
		return v.Workspace, path.Clean("./" + mounted), nil
	}
	at, written := v.mention(mounted)
	return nil, "", v.fail(input.Errorf(at, "%s %v", cmp.Or(written, "a path"), workspace.ErrOutside))
}

func (v *view) fail(err error) error {
	v.fault = cmp.Or(v.fault, err)
	return err
}

// unreadable records why a path cannot be had, at the place that names it.
func (v *view) unreadable(mounted string, err error) error {
	at, _ := v.mention(mounted)
	placed := input.Errorf(at, "%v", err)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		v.fault = cmp.Or(v.fault, placed)
	case !detect.IsKustomization(path.Base(mounted)):
		v.missing = cmp.Or(v.missing, placed)
	}
	return err
}

// CleanedAbs implements filesys.FileSystem.
func (v *view) CleanedAbs(mounted string) (filesys.ConfirmedDir, string, error) {
	if _, made := v.made[mounted]; made {
		return filesys.ConfirmedDir(path.Dir(mounted)), path.Base(mounted), nil
	}
	ws, name, err := v.locate(mounted)
	if err != nil {
		return "", "", err
	}
	resolved, err := ws.Real(name)
	var info fs.FileInfo
	if err == nil {
		info, err = ws.Stat(resolved)
	}
	if err != nil {
		return "", "", v.unreadable(mounted, err)
	}
	switch {
	case info.IsDir():
		v.entering = v.mount(ws, resolved)
		return filesys.ConfirmedDir(v.entering), "", nil
	case v.isKustomization(mounted) && workspace.Below(resolved, path.Dir(name)):
		// A link must keep its name, or ReadFile would not know it for a kustomization.
		resolved = name
	case !v.isKustomization(mounted):
		v.listed[v.mount(ws, resolved)] = cmp.Or(v.listed[v.mount(ws, resolved)], v.listed[mounted])
	}
	return filesys.ConfirmedDir(v.mount(ws, path.Dir(resolved))), path.Base(resolved), nil
}

func (v *view) isKustomization(mounted string) bool {
	return path.Dir(mounted) == v.entering && detect.IsKustomization(path.Base(mounted))
}

// ReadFile implements filesys.FileSystem.
func (v *view) ReadFile(mounted string) ([]byte, error) {
	mounted = path.Clean(mounted)
	file, made := v.made[mounted]
	if !made {
		ws, name, err := v.locate(mounted)
		if err != nil {
			return nil, err
		}
		info, err := ws.Stat(name)
		switch {
		case err != nil:
			return nil, v.unreadable(mounted, err)
		case info.IsDir():
			return nil, errors.New(notAFile)
		case v.isKustomization(mounted):
			v.entering = ""
			text, err := v.rewrite(ws, name)
			return text, v.fail(err)
		case v.listed[mounted] != 0:
			file, err = v.Opener.OpenYAML(ws, name)
		default:
			if file, err = v.Opener.Open(ws, name); err == nil {
				err = input.CheckAliases(file.Name, file.Text)
			}
		}
		if err != nil {
			return nil, v.fail(err)
		}
	}
	if v.listed[mounted] != 0 {
		if err := checkEnds(file.Name, file.Text); err != nil {
			return nil, v.fail(err)
		}
	}
	if v.listed[mounted] == asResource {
		v.resources = append(v.resources, file)
	}
	if v.trace != nil && v.listed[mounted] != 0 && v.listed[mounted] != asConfig {
		return v.trace.mark(file, v.listed[mounted] == asPatch), nil
	}
	return file.Text, nil
}
