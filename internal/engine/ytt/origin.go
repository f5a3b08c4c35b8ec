package ytt

import (
	"fmt"

	"carvel.dev/ytt/pkg/filepos"
	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// origin reads positions off ytt's own nodes, which keep them through functions, libraries and overlays.
type origin struct {
	run  *run
	doc  *yamlmeta.Document
	file string
}

func (o origin) Locate(path manifest.Path) manifest.Position {
	at := manifest.Position{File: o.file}
	value := o.doc.Value
	if fields, ok := value.(*yamlmeta.Map); ok && len(path) == 0 && len(fields.Items) > 0 {
		return o.position(fields.Items[0].Position, at)
	}
	for _, step := range path {
		node := child(value, step)
		if node == nil {
			break
		}
		// A node that code built has no position. It stands at that of the expression, which is its parent's.
		at, value = o.position(node.GetPosition(), at), node.GetValues()[0]
	}
	return at
}

func (o origin) position(pos *filepos.Position, parent manifest.Position) manifest.Position {
	if !pos.IsKnown() {
		return parent
	}
	if m, ok := o.run.members[pos.GetFile()]; ok {
		return manifest.Position{File: m.display(), Line: pos.LineNum()}
	}
	return parent
}

func child(value any, step manifest.Step) yamlmeta.Node {
	switch parent := value.(type) {
	case *yamlmeta.Map:
		for _, item := range parent.Items {
			if !step.IsIndex && fmt.Sprint(item.Key) == step.Key {
				return item
			}
		}
	case *yamlmeta.Array:
		if step.IsIndex && step.Index < len(parent.Items) {
			return parent.Items[step.Index]
		}
	}
	return nil
}
