package batch

import (
	"bytes"
	"errors"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// separator is the one spelling of the line between documents at which a file is cut.
const separator = "\n---\n"

// ownKey is part of every annotation that the library acts on.
const ownKey = "config.k"

var factory = sync.OnceValue(func() *resource.Factory { return provider.NewDefaultDepProvider().GetResourceFactory() })

// Nodes reads a file of resources as the library does.
func Nodes(text []byte) ([]*yaml.RNode, error) { return factory().RNodesFromBytes(text) }

// piece is some whole documents of a file, and most often one.
type piece struct {
	of   *file
	text []byte
	// objects is filled only for the tree's suspects.
	objects []name
}

// name is an object's kind and name as they are written.
type name struct{ kind, name string }

// cut divides a file into pieces. The library reads a list differently if that is alone in its file, so a file that
// may hold one stays whole.
func (f *file) cut() {
	text := f.text
	mayHoldList := bytes.Contains(text, []byte("List")) && bytes.Contains(text, []byte("items"))
	for !mayHoldList {
		at := bytes.Index(text, []byte(separator))
		if at < 0 {
			break
		}
		f.pieces = append(f.pieces, &piece{of: f, text: text[:at+1]})
		text = text[at+len(separator):]
	}
	f.pieces = append(f.pieces, &piece{of: f, text: text})
}

// identify asks the library which objects the piece holds.
func (p *piece) identify() error {
	nodes, err := Nodes(p.text)
	for _, node := range nodes {
		for key := range node.GetAnnotations() {
			if strings.Contains(key, ownKey) {
				return errors.New("an annotation steers the library")
			}
		}
		p.objects = append(p.objects, name{node.GetKind(), node.GetName()})
	}
	return err
}
