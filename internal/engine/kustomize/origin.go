package kustomize

import (
	"bytes"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// tracedOrigin picks, among the inputs that went into an object, the one that wrote a field.
type tracedOrigin struct {
	*trace
	object manifest.Object
}

// Roughly returns the object's file, if that is known without a second build, and else the app's kustomization.
func (o tracedOrigin) Roughly() manifest.Position {
	if doc, found := o.written.find(o.object.Ref()); found {
		return manifest.Position{File: doc.Origin.Locate(nil).File}
	}
	return o.top
}

func (o tracedOrigin) Locate(path manifest.Path) manifest.Position {
	final, found := path.Get(o.object.Data)
	for !found {
		path = path[:len(path)-1]
		final, found = path.Get(o.object.Data)
	}
	if at, known := o.written.locate(o.object.Ref(), path, final); known {
		return at
	}
	layers := o.layersOf(o.object.Ref())
	if len(layers) == 0 {
		return o.top
	}
	base := layers[max(0, slices.IndexFunc(layers, func(l layer) bool { return !l.isPatch }))]
	_, isMap := final.(map[string]any)
	// A patch repeats the object's name, and the maps on the way to what it changes.
	isIdentity := slices.Contains([]string{"apiVersion", "kind", "metadata.name"}, path.String())
	if inBase, _, found := o.find(base, path); found && (isMap || isIdentity) {
		return base.Origin.Locate(inBase)
	}
	// Take the last layer that wrote this very value. If none did, a transformer has changed it, so take the first
	// layer that wrote the key.
	at := manifest.Position{File: base.Origin.Locate(nil).File}
	if base.Value == nil {
		at = base.Origin.Locate(nil)
	}
	for _, l := range slices.Backward(layers) {
		if inLayer, value, found := o.find(l, path); found {
			if at = l.Origin.Locate(inLayer); reflect.DeepEqual(value, final) {
				break
			}
		}
	}
	return at
}

// find returns the path and the value in a layer that answer to a path in the object.
func (o tracedOrigin) find(l layer, path manifest.Path) (manifest.Path, any, bool) {
	operations, isList := l.Value.([]any)
	if !isList {
		return follow(l.Value, o.object.Data, nil, path)
	}
	for i, operation := range slices.Backward(operations) {
		fields, _ := operation.(map[string]any)
		pointer, _ := fields["path"].(string)
		tokens := strings.Split(pointer, "/")[1:]
		if fields["op"] != "add" && fields["op"] != "replace" || len(tokens) > len(path) {
			continue
		}
		target, _ := path[:len(tokens)].Get(o.object.Data)
		if !slices.EqualFunc(tokens, path[:len(tokens)], func(token string, step manifest.Step) bool {
			if step.IsIndex {
				return token == strconv.Itoa(step.Index) || token == "-" && reflect.DeepEqual(target, fields["value"])
			}
			return strings.NewReplacer("~1", "/", "~0", "~").Replace(token) == step.Key
		}) {
			continue
		}
		if len(tokens) == len(path) {
			return manifest.Path{}.Index(i).Key("path"), fields["value"], true
		}
		inPatch := manifest.Path{}.Index(i).Key("value")
		if at, value, found := follow(fields["value"], target, inPatch, path[len(tokens):]); found {
			return at, value, true
		}
	}
	return nil, nil, false
}

// follow walks a layer and the object side by side. A patch may have moved the items of a list.
func follow(written, final any, at, path manifest.Path) (manifest.Path, any, bool) {
	for _, step := range path {
		finalItems, _ := final.([]any)
		final, _ = manifest.Path{step}.Get(final)
		if items, _ := written.([]any); step.IsIndex {
			name, named := manifest.Keys("name").Get(final)
			same := func(item any) bool {
				other, _ := manifest.Keys("name").Get(item)
				return reflect.DeepEqual(item, final) || named && reflect.DeepEqual(other, name)
			}
			// An item without a name that was only edited is still at its index.
			wasEdited := !named && len(items) == len(finalItems) && !slices.ContainsFunc(items, same)
			inPlace := step.Index < len(items) && (same(items[step.Index]) || wasEdited)
			if !inPlace {
				step.Index = slices.IndexFunc(items, same)
			}
		}
		var found bool
		if written, found = (manifest.Path{step}).Get(written); !found {
			return nil, nil, false
		}
		at = append(slices.Clip(at), step)
	}
	return at, written, written != nil || len(path) > 0
}

// written finds a field in the files of resources, where that needs no second build: the object has kept its name,
// and the field its value.
type written struct {
	files []input.File
	// parsed holds the objects of the files that have been searched, by the file's index.
	parsed map[int]map[manifest.Ref]manifest.Document
	// untouched is set if no kustomization has anything but resources.
	untouched bool
}

func newWritten(r *run) *written {
	w := &written{parsed: map[int]map[manifest.Ref]manifest.Document{}}
	// With a prefix or suffix, one object may come to have the name that another was written with.
	if !slices.ContainsFunc(r.read, func(k *kustomization) bool { return k.NamePrefix+k.NameSuffix != "" }) {
		w.files = r.resources
	}
	w.untouched = !slices.ContainsFunc(r.read, func(k *kustomization) bool {
		rest := k.Kustomization
		rest.Resources = nil
		return rest.CheckEmpty() == nil
	})
	return w
}

// locate reports false if it takes a build to tell.
func (w *written) locate(ref manifest.Ref, path manifest.Path, final any) (manifest.Position, bool) {
	doc, found := w.find(ref)
	if !found {
		return manifest.Position{}, false
	}
	if value, found := path.Get(doc.Value); !w.untouched && (!found || !reflect.DeepEqual(value, final)) {
		return manifest.Position{}, false
	}
	return doc.Origin.Locate(path), true
}

// find returns the one document that has an object's name. Only an untouched object's namespace is known.
func (w *written) find(wanted manifest.Ref) (doc manifest.Document, found bool) {
	count := 0
	for i, file := range w.files {
		if !bytes.Contains(file.Text, []byte(wanted.Name)) {
			continue
		}
		if w.parsed[i] == nil {
			docs, _ := file.Documents() // The library has read this file. What we cannot read is left to a build.
			w.parsed[i] = index(docs)
		}
		for ref, candidate := range w.parsed[i] {
			if !w.untouched {
				ref.Namespace = wanted.Namespace
			}
			if ref == wanted {
				doc = candidate
				count++
			}
		}
	}
	return doc, count == 1
}
