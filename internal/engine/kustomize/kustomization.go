package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// kustomization is a kustomization file as ytt leaves it.
type kustomization struct {
	types.Kustomization
	ws   *workspace.Workspace
	dir  string
	file input.File
	doc  manifest.Document
	// mounted is dir in the library's file system.
	mounted string
	// pending are the directories that it names and the library has yet to enter.
	pending []string
	// releaseNamespace is its own namespace, or else the nearest of those that led to it.
	releaseNamespace string
}

func (b *Build) readKustomization(ws *workspace.Workspace, name string) (*kustomization, error) {
	k := &kustomization{ws: ws, dir: path.Dir(name)}
	b.Uses(ws, k.dir)
	err := b.Opener.Enter(ws, k.dir)
	if err == nil {
		k.file, err = b.Opener.OpenYAML(ws, name)
	}
	if err != nil {
		return nil, err
	}
	docs, err := k.file.Documents()
	k.doc.Origin = manifest.Position{File: k.file.Name}
	// The library would take the first document and the last of a repeated key, and drop the rest in silence.
	switch {
	case err != nil:
		return nil, err
	case len(docs) > 1:
		return nil, input.Errorf(docs[1].Origin.Locate(nil),
			"a kustomization is one document, and kustomize would ignore this one")
	case len(docs) == 0:
		return k, nil
	case len(docs[0].Repeated) > 0:
		repeated := docs[0].Repeated[0]
		return nil, input.Errorf(docs[0].Origin.Locate(repeated),
			"%s is given twice, and kustomize would ignore the first", repeated)
	}
	if k.doc = docs[0]; k.doc.Value == nil {
		return k, nil
	}
	// The decoded value has no directives or empty documents before it, which the library would stop at.
	text, err := json.Marshal(k.doc.Value)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&k.Kustomization)
	}
	if err != nil {
		return nil, k.invalid(err)
	}
	k.FixKustomization()
	// The library gives these reasons on lines of their own, which scrub would drop.
	if reasons := k.EnforceFields(); len(reasons) > 0 {
		return nil, input.Errorf(k.doc.Origin.Locate(manifest.Keys(strings.Fields(reasons[0])[0])), "%s", reasons[0])
	}
	return k, nil
}

func (k *kustomization) invalid(err error) error {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		found, _, _ := strings.Cut(mistyped.Value, " ")
		at := manifest.Keys(strings.Split(mistyped.Field, ".")...)
		field := cmp.Or(mistyped.Field, "a kustomization")
		found = strings.Replace(found, "object", "map", 1)
		return input.Errorf(k.doc.Origin.Locate(at), "%s cannot be a YAML %s", field, found)
	}
	match := regexp.MustCompile(`unknown field "(.*)"`).FindStringSubmatch(err.Error())
	if match == nil {
		return input.Errorf(manifest.Position{File: k.file.Name}, "%v", err)
	}
	reason := "unknown field " + match[1]
	var places []manifest.Path
	manifest.Walk(k.doc.Value, func(at manifest.Path, _ any) {
		if len(at) > 0 && at[len(at)-1].Key == match[1] {
			places = append(places, at)
		}
	})
	if len(places) != 1 {
		return input.Errorf(manifest.Position{File: k.file.Name}, "%s", reason)
	}
	var fields []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[types.Kustomization]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields = append(fields, name)
	}
	if near := suggest.Nearest(match[1], fields); near != "" && len(places[0]) == 1 {
		reason += "; did you mean " + near + "?"
	}
	return input.Errorf(k.doc.Origin.Locate(places[0]), "%s", reason)
}

// place returns the first string in the file that matches, and its position.
func (k *kustomization) place(matches func(string) bool) (at manifest.Position, written string) {
	at.File = k.file.Name
	manifest.Walk(k.doc.Value, func(path manifest.Path, value any) {
		if text, ok := value.(string); ok && written == "" && matches(text) {
			at, written = k.doc.Origin.Locate(path), text
		}
	})
	return at, written
}
