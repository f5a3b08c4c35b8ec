// Package ytt runs ytt over a repository, in memory. It gives the later stages each file as ytt leaves it.
//
// The app's own files make one run, which settles the data values. A template that a later stage meets
// elsewhere, such as in a kustomize base, gets a run of its own with those values.
package ytt

import (
	"path"
	"slices"
	"sync"

	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Config is what an app asks of ytt. Names are the workspace's.
type Config struct {
	Workspace *workspace.Workspace
	Dir       string
	// Files are further inputs, each a file or a directory.
	Files       []string
	ValuesFiles []string
	// Values is YAML text.
	Values string
	// Env is plugin.env.
	Env map[string]string
	// Facts are the members of the argocd module's app struct.
	Facts     Facts
	Overrides []values.Override
}

// Evaluator implements input.Opener. Only Open and OpenYAML are safe for concurrent use.
type Evaluator struct {
	Config
	mu sync.Mutex
	// done holds the files that a run has covered, as the later stages are to see them.
	done    map[location]outcome
	entered []location
	// app is the inputs of the app's own run.
	app       []*member
	appValues *yamlmeta.Document
}

type location struct {
	ws   *workspace.Workspace
	name string
}

type outcome struct {
	file input.File
	err  error
}

// New returns an evaluator. Call one of Manifests, Tree and ChartValues before any other method.
func New(config Config) *Evaluator {
	return &Evaluator{Config: config, done: map[location]outcome{}}
}

// Tree evaluates the app's directory for kustomize.
func (e *Evaluator) Tree() error {
	inputs, err := gather(e.Workspace, e.Dir, forKustomize)
	if err != nil {
		return err
	}
	e.entered = append(e.entered, location{e.Workspace, e.Dir})
	return e.runApp(inputs)
}

// ChartValues evaluates a chart's values files, and with tree set the rest of its directory too.
func (e *Evaluator) ChartValues(names []string, tree bool) error {
	inputs, err := gatherAround(e.Workspace, e.Dir, names, tree)
	if err != nil {
		return err
	}
	if tree {
		e.entered = append(e.entered, location{e.Workspace, e.Dir})
	}
	return e.runApp(inputs)
}

func (e *Evaluator) runApp(inputs []*member) error {
	more, err := e.moreInputs(inputs)
	if err != nil {
		return err
	}
	e.app = slices.Concat(inputs, more)
	return e.evaluate(e.app, e.ownValues)
}

// Enter implements input.Opener.
func (e *Evaluator) Enter(ws *workspace.Workspace, dir string) error {
	if slices.ContainsFunc(e.entered, func(l location) bool { return l.ws == ws && covers(l.name, dir) }) {
		return nil
	}
	e.entered = append(e.entered, location{ws, dir})
	inputs, err := gather(ws, dir, forKustomize)
	if err != nil {
		return err
	}
	return e.runElsewhere(inputs)
}

// runElsewhere evaluates files that are not the app's own. They share its data values and its libraries.
func (e *Evaluator) runElsewhere(inputs []*member) error {
	for _, in := range e.app {
		if in.shared && (in.role == library || in.role == data) && !hasPath(inputs, in.path) {
			inputs = append(inputs, in)
		}
	}
	return e.evaluate(inputs, e.inheritedValues)
}

// Open implements input.Opener.
func (e *Evaluator) Open(ws *workspace.Workspace, name string) (input.File, error) {
	return e.open(ws, name, false)
}

// OpenYAML implements input.Opener.
func (e *Evaluator) OpenYAML(ws *workspace.Workspace, name string) (input.File, error) {
	return e.open(ws, name, true)
}

func (e *Evaluator) open(ws *workspace.Workspace, name string, asYAML bool) (input.File, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	at := location{ws, name}
	if _, covered := e.done[at]; !covered {
		in := &member{ws: ws, name: name, path: path.Base(name)}
		if err := in.classify(asYAML); err != nil {
			return input.File{}, err
		}
		if in.role == data || in.role == library && !in.yaml {
			raw, err := ws.Read(name)
			return input.File{Name: ws.Display(name), Text: raw}, err
		}
		inputs := []*member{in}
		if in.role == template {
			var err error
			if inputs, err = gatherAround(ws, path.Dir(name), []string{name}, false); err != nil {
				return input.File{}, err
			}
		}
		if err := e.runElsewhere(inputs); err != nil {
			return input.File{}, err
		}
	}
	file := e.done[at].file
	if asYAML {
		file.Text = workspace.Text(file.Text)
	}
	return file, e.done[at].err
}

// Inline evaluates YAML text that came as a parameter.
func (e *Evaluator) Inline(name, text string) (input.File, error) {
	in := &member{name: name, path: name, raw: []byte(text), yaml: true}
	if err := in.inspect(); err != nil {
		return input.File{}, err
	}
	err := e.runElsewhere([]*member{in})
	return e.done[location{name: name}].file, err
}

// Manifests evaluates an app that has neither chart nor kustomization, and returns its objects.
func (e *Evaluator) Manifests() ([]manifest.Object, error) {
	inputs, err := gather(e.Workspace, e.Dir, forManifests)
	if err == nil {
		err = refuseNestedApps(inputs)
	}
	if err != nil {
		return nil, err
	}
	more, err := e.moreInputs(inputs)
	if err != nil {
		return nil, err
	}
	e.app = slices.Concat(inputs, more)
	if err := e.pickManifests(); err != nil {
		return nil, err
	}
	if err := e.evaluate(e.app, e.ownValues); err != nil {
		return nil, err
	}
	return e.objects()
}
