package ytt

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"carvel.dev/ytt/pkg/cmd/ui"
	"carvel.dev/ytt/pkg/filepos"
	"carvel.dev/ytt/pkg/files"
	ytttemplate "carvel.dev/ytt/pkg/template"
	"carvel.dev/ytt/pkg/version"
	yttworkspace "carvel.dev/ytt/pkg/workspace"
	"carvel.dev/ytt/pkg/workspace/datavalues"
	"carvel.dev/ytt/pkg/yamlmeta"
	"carvel.dev/ytt/pkg/yttlibrary/overlay"
	_ "carvel.dev/ytt/pkg/yttlibraryext" // Registers @ytt:toml.

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { version.Version = Version }

// supplier returns the data values that come from outside a unit's files.
type supplier func(*datavalues.Schema) ([]*datavalues.Envelope, error)

// run is one execution of ytt, taken step by step so that values can be fitted to the schema.
type run struct {
	// members holds the run's files by the paths that ytt knows them by.
	members map[string]*member
	given   map[*member]*given
	root    *yttworkspace.Library
	factory *yttworkspace.LibraryExecutionFactory
	library *yttworkspace.LibraryExecution

	schema         *datavalues.Schema
	librarySchemas []*datavalues.SchemaEnvelope
	values         *datavalues.Envelope
	libraryValues  []*datavalues.Envelope
}

var loaderOptions = yttworkspace.TemplateLoaderOpts{IgnoreUnknownComments: true}

func silentUI() ui.UI { return ui.NewCustomWriterTTY(false, io.Discard, io.Discard) }

// start gives ytt a unit, and has it settle the schema and the data values. Of the plain files, ytt takes as YAML
// only those in exposed.
func (a *App) start(members []*member, exposed map[*member]exposure, supply supplier) (*run, error) {
	r := &run{members: map[string]*member{}, given: map[*member]*given{}}
	var list []*files.File
	modules := a.Facts.modules(members)
	namesAPIs := func(m *member) bool { return bytes.Contains(m.text(), []byte("api_versions")) }
	if len(modules) > 0 && a.AsksForAPIs != nil && slices.ContainsFunc(members, namesAPIs) {
		a.AsksForAPIs()
	}
	for _, m := range slices.Concat(withHiddenFiles(members), modules) {
		if r.members[m.path] == nil || m.role != data {
			r.members[m.path] = m
		}
		r.given[m] = give(m, exposed[m].text)
		list = append(list, r.given[m].file)
	}
	// A value that is only being tried need not pass the schema's validations.
	skipValidation := len(a.Overrides) > 0
	r.root = yttworkspace.NewRootLibrary(files.NewSortedFiles(list))
	r.factory = yttworkspace.NewLibraryExecutionFactory(silentUI(), loaderOptions, skipValidation)
	r.library = r.factory.New(yttworkspace.LibraryExecutionContext{Current: r.root, Root: r.root})

	var err error
	if r.schema, r.librarySchemas, err = r.library.Schemas(nil); err != nil {
		return nil, r.explain(err)
	}
	supplied, err := supply(r.schema)
	if err != nil {
		return nil, err
	}
	if secrets := a.Disk.Secrets; secrets.IsWatched {
		traceUses(members, &secrets.Trace)
	}
	r.values, r.libraryValues, err = r.library.Values(supplied, r.schema)
	return r, r.explain(err)
}

// outputs evaluates the templates and applies the overlays. A file with no document left has no entry.
func (r *run) outputs() (map[*member]input.File, error) {
	output, err := r.library.Eval(r.values, r.libraryValues, r.librarySchemas)
	if err != nil {
		return nil, r.explain(err)
	}
	outputs := map[*member]input.File{}
	// The document set is the files' documents in the files' order.
	docs := slices.DeleteFunc(output.DocSet.Items, (*yamlmeta.Document).IsEmpty)
	for _, out := range output.Files {
		m := r.members[out.RelativePath()]
		file := input.File{Name: m.display(), Text: out.Bytes(), Origins: input.NoOrigins()}
		if out.Type() == files.TypeYAML && len(file.Text) > 0 {
			count := min(bytes.Count(file.Text, []byte("\n---\n"))+1, len(docs))
			for _, doc := range docs[:count] {
				file.Origins = append(file.Origins, origin{r, doc, file.Name})
			}
			docs = docs[count:]
		}
		outputs[m] = file
	}
	return outputs, nil
}

// holdsValues tells whether ytt has taken a template for data values or their schema.
func (r *run) holdsValues(m *member) bool { return !r.given[m].file.IsForOutput() }

// givesOverlay evaluates one template alone, and tells whether an overlay is among its documents.
func (r *run) givesOverlay(m *member) (bool, error) {
	file := r.given[m].file
	all := r.root.ListAccessibleFiles()
	at := slices.IndexFunc(all, func(other *yttworkspace.FileInLibrary) bool { return other.File == file })
	loader := yttworkspace.NewTemplateLoader(
		r.values, r.libraryValues, r.librarySchemas, loaderOptions, r.factory, silentUI())
	_, docs, err := loader.EvalYAML(yttworkspace.LibraryExecutionContext{Current: all[at].Library, Root: r.root}, file)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(docs.Items, func(doc *yamlmeta.Document) bool {
		return ytttemplate.NewAnnotations(doc).Has(overlay.AnnotationMatch)
	}), nil
}

// given is a member as one run of ytt has it. It implements files.Source.
type given struct {
	member *member
	file   *files.File
	// exposed is the text of a plain file that ytt takes as YAML.
	exposed []byte
	wasRead bool
}

func give(m *member, exposed []byte) *given {
	g := &given{member: m, exposed: exposed}
	g.file = files.MustNewFileFromSource(g)
	switch {
	case exposed != nil:
		g.file.MarkType(files.TypeYAML)
		g.file.MarkTemplate(false)
		g.file.MarkForOutput(true)
	case m.role == data, m.role == plain:
		g.file.MarkType(files.TypeUnknown)
	case m.role != library && m.isYAML:
		g.file.MarkType(files.TypeYAML)
	}
	return g
}

func (g *given) Description() string { return g.member.path }

func (g *given) RelativePath() (string, error) { return g.member.path, nil }

func (g *given) Bytes() ([]byte, error) {
	g.wasRead = true
	if g.exposed != nil {
		return g.exposed, nil
	}
	m := g.member
	raw, err := m.read()
	if err != nil || g.file.Type() == files.TypeUnknown {
		return raw, err
	}
	// ytt's template compiler leaves a carriage return inside the code that it generates.
	text := bytes.ReplaceAll(m.text(), []byte("\r\n"), []byte("\n"))
	if m.isPrivate() && m.isYAML {
		return text, input.CheckAliases(m.display(), text)
	}
	return text, nil
}

func recoverTo(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("ytt failed: %v", cause)
	}
}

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
	if !pos.IsKnown() || o.run.members[pos.GetFile()] == nil {
		return parent
	}
	return manifest.Position{File: o.run.display(pos.GetFile()), Line: pos.LineNum()}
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
