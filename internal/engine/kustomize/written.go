package kustomize

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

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
func (w *written) locate(object manifest.Object, path manifest.Path) (manifest.Position, bool) {
	doc, found := w.find(object.Ref())
	if !found {
		return manifest.Position{}, false
	}
	final, found := path.Get(object.Data)
	for !found {
		path = path[:len(path)-1]
		final, found = path.Get(object.Data)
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
