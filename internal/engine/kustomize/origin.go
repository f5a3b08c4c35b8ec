package kustomize

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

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
	if at, known := o.written.locate(o.object, path); known {
		return at
	}
	layers := o.layersOf(o.object.Ref())
	if len(layers) == 0 {
		return o.top
	}
	final, found := path.Get(o.object.Data)
	for !found {
		path = path[:len(path)-1]
		final, found = path.Get(o.object.Data)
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
