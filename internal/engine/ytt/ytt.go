// Package ytt is the first stage of a render. It evaluates a unit, which is the app's tree or one base, and yields a
// Layer: the unit's files as ytt leaves them, in memory.
//
// A unit with any markup is evaluated whole, and what becomes of each file is learned from ytt. The app's unit settles
// the data values, and every other unit inherits them.
package ytt

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Version is that of the linked ytt. A library build does not know it, and version.require_at_least needs it.
const Version = "0.52.0"

// App is what an app asks of ytt. Names are the workspace's.
type App struct {
	// Disk reads every file that ytt is given.
	Disk      input.Disk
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
	// AsksForAPIs, if set, is called when a template may read the list of APIs in Facts.
	AsksForAPIs func()
}

// Tree evaluates the app's whole tree for kustomize, together with the values files of a chart beside it.
func (a *App) Tree(helmValuesFiles []string) (*Layer, error) {
	layer, err := a.evaluateWith(tree.members, helmValuesFiles)
	if err == nil {
		layer.isWholeTree = true
	}
	return layer, err
}

// Chart evaluates the values files of an app that is a chart.
func (a *App) Chart(helmValuesFiles []string) (*Layer, error) {
	return a.evaluateWith(func(t tree) ([]*member, error) { return t.forChart(helmValuesFiles) }, helmValuesFiles)
}

func (a *App) evaluateWith(list func(tree) ([]*member, error), named []string) (*Layer, error) {
	own := a.tree(a.Workspace, a.Dir)
	members, err := list(own)
	if err != nil {
		return nil, err
	}
	if members, err = own.withNamed(members, named); err != nil {
		return nil, err
	}
	if members, err = a.withFiles(members); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(members, (*member).givesValues) {
		admitDeclarations(members, named)
	}
	layer, err := a.evaluate(members, a.ownValues)
	return layer, withUnreadHint(err, members)
}
