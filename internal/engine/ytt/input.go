package ytt

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"carvel.dev/ytt/pkg/files"
	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// role is what a file is to ytt.
type role int

const (
	// data is open to data.read, and nothing else.
	data role = iota
	// library is for load, or lies in _ytt_lib.
	library
	// plain is YAML without markup. ytt sees it only if there are overlays.
	plain
	template
)

const privateLibraries = "_ytt_lib"

// member is one file of a run.
type member struct {
	// ws is nil for text that came as a parameter.
	ws   *workspace.Workspace
	name string
	// path is the name that templates know the file by.
	path string
	role role
	yaml bool
	// shared marks what came by ytt-files.
	shared bool
	// raw is the content, if it has been read.
	raw []byte
	// overlays and declares tell whether a template holds overlays, and data values or their schema.
	overlays, declares bool
}

func (in *member) display() string {
	if in.ws == nil {
		return in.name
	}
	return in.ws.Display(in.name)
}

func (in *member) text() []byte { return workspace.Text(in.raw) }

// classify settles the role, and reads the file if that takes it.
func (in *member) classify(asYAML bool) error {
	base, extension := path.Base(in.name), path.Ext(in.name)
	in.yaml = asYAML || extension == ".yaml" || extension == ".yml" || detect.IsKustomization(base)
	switch {
	case extension == ".star", strings.HasSuffix(base, ".lib"+extension) && (in.yaml || extension == ".txt"),
		slices.Contains(strings.Split(in.path, "/"), privateLibraries):
		in.role = library
		return nil
	case !in.yaml && extension != ".txt":
		return nil
	}
	var err error
	if in.raw, err = in.ws.Read(in.name); err != nil {
		return err
	}
	return in.inspect()
}

// inspect looks for markup. In YAML only a comment counts, so a script in a block scalar may hold #@.
func (in *member) inspect() error {
	text := in.text()
	if !in.yaml {
		if _, rest, opened := bytes.Cut(text, []byte("(@")); opened && bytes.Contains(rest, []byte("@)")) {
			in.role = template
		}
		return nil
	}
	in.role = plain
	if !bytes.Contains(text, []byte("#@")) {
		return nil
	}
	if err := input.CheckAliases(in.display(), text); err != nil {
		return err
	}
	docs, err := parse(in.path, text)
	if err != nil {
		// It may be a template, so ytt must have its say.
		in.role, in.declares = template, bytes.Contains(text, []byte("#@data/values"))
		in.overlays = bytes.Contains(text, []byte("#@overlay/match"))
		return nil //nolint:nilerr // The run reports it.
	}
	if slices.ContainsFunc(docs.AllComments, func(c *yamlmeta.Comment) bool { return strings.HasPrefix(c.Data, "@") }) {
		in.role = template
	}
	for _, doc := range docs.Items {
		annotated := func(prefix string) bool {
			return slices.ContainsFunc(doc.Comments, func(c *yamlmeta.Comment) bool { return strings.HasPrefix(c.Data, prefix) })
		}
		in.declares = in.declares || annotated("@data/values")
		in.overlays = in.overlays || annotated("@overlay/match") && !annotated("@data/values")
	}
	return nil
}

func parse(name string, text []byte) (docs *yamlmeta.DocumentSet, err error) {
	defer recoverTo(&err)
	return yamlmeta.NewDocumentSetFromBytes(text, yamlmeta.DocSetOpts{AssociatedName: name})
}

// Description implements files.Source.
func (in *member) Description() string { return in.path }

// RelativePath implements files.Source.
func (in *member) RelativePath() (string, error) { return in.path, nil }

// Bytes implements files.Source.
func (in *member) Bytes() ([]byte, error) {
	raw := in.raw
	if raw == nil && in.ws != nil {
		var err error
		if raw, err = in.ws.Read(in.name); err != nil {
			return nil, err
		}
	}
	if in.role == data || in.role == plain {
		return raw, nil
	}
	// ytt's template compiler leaves a carriage return inside the code that it generates.
	text := bytes.ReplaceAll(workspace.Text(raw), []byte("\r\n"), []byte("\n"))
	if in.role == library && in.yaml {
		return text, input.CheckAliases(in.display(), text)
	}
	return text, nil
}

// file returns the input as ytt takes it. A run changes these, so each run needs its own.
func (in *member) file(forOutput bool) *files.File {
	file := files.MustNewFileFromSource(in)
	switch {
	case in.role == library:
	case !forOutput:
		file.MarkType(files.TypeUnknown)
	case in.yaml:
		file.MarkType(files.TypeYAML)
	}
	return file
}

func hasPath(inputs []*member, name string) bool {
	return slices.ContainsFunc(inputs, func(in *member) bool { return in.path == name })
}
