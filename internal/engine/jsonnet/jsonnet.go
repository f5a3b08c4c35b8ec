// Package jsonnet evaluates a directory source's Jsonnet files as Argo CD does, but imports only from the repository.
package jsonnet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Options are a source's directory.jsonnet section.
type Options struct {
	ExtVars []Variable `json:"extVars"`
	TLAs    []Variable `json:"tlas"`
	// Libs are directories, relative to the repository's root.
	Libs []string `json:"libs"`
}

// Variable is an external variable or a top-level argument. Its value is a string, unless Code is set.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Code  bool   `json:"code"`
}

// App is a directory with Jsonnet files.
type App struct {
	Options
	Disk      input.Disk
	Workspace *workspace.Workspace
	Dir       string
}

// Objects evaluates a file, which must give one object or a flat array of them.
func (a App) Objects(name string) ([]manifest.Object, error) {
	at := manifest.Position{File: a.Workspace.Display(name)}
	text, err := a.evaluate(name)
	if err != nil {
		return nil, err
	}
	var value any
	if err := kjson.Unmarshal([]byte(text), &value); err != nil {
		return nil, input.Errorf(at, "%v", err)
	}
	items, isArray := value.([]any)
	if !isArray {
		items = []any{value}
	}
	var docs []manifest.Document
	for _, item := range items {
		if _, isObject := item.(map[string]any); isObject {
			docs = append(docs, manifest.Document{Value: item, Origin: at})
		} else if item != nil {
			return nil, input.Errorf(at, "Argo CD expects one object or a flat array of objects from a Jsonnet file")
		}
	}
	return manifest.Objects(docs)
}

func (a App) evaluate(name string) (string, error) {
	files := &importer{App: a, search: []string{a.Dir}, found: map[string]imported{}}
	for i, lib := range a.Libs {
		dir, err := a.Workspace.Resolve(".", lib)
		if err != nil {
			return "", fmt.Errorf("directory.jsonnet.libs[%d]: %w", i, err)
		}
		files.search = slices.Insert(files.search, 0, dir)
	}
	vm := jsonnet.MakeVM()
	vm.Importer(files)
	vm.SetTraceOut(io.Discard)
	bind(a.ExtVars, vm.ExtVar, vm.ExtCode)
	bind(a.TLAs, vm.TLAVar, vm.TLACode)
	program, _, err := vm.ImportAST(fromRoot, name)
	var text string
	if err == nil {
		text, err = vm.Evaluate(program)
	}
	if err != nil {
		return "", files.explain(err, manifest.Position{File: a.Workspace.Display(name)})
	}
	return text, nil
}

func bind(variables []Variable, asString, asCode func(name, value string)) {
	for _, variable := range variables {
		if variable.Code {
			asCode(variable.Name, variable.Value)
		} else {
			asString(variable.Name, variable.Value)
		}
	}
}

// explain places an error at the innermost line of the repository's own code.
func (i *importer) explain(err error, at manifest.Position) error {
	reason, _, _ := strings.Cut(err.Error(), "\n")
	var places []ast.LocationRange
	var static interface{ Loc() ast.LocationRange }
	if failed, ok := errors.AsType[jsonnet.RuntimeError](err); ok {
		reason = strings.TrimSpace(failed.Msg)
		for _, frame := range failed.StackTrace {
			places = append(places, frame.Loc)
		}
	} else if errors.As(err, &static) {
		place := static.Loc()
		places, reason = append(places, place), strings.TrimPrefix(reason, place.String()+" ")
	}
	for _, place := range places {
		if _, isOurs := i.found[place.FileName]; isOurs && place.IsSet() {
			at = manifest.Position{File: place.FileName, Line: place.Begin.Line}
		}
	}
	return input.Errorf(at, "Jsonnet: %s", reason)
}
