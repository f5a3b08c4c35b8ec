package ytt

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"carvel.dev/ytt/pkg/cmd/ui"
	"carvel.dev/ytt/pkg/files"
	"carvel.dev/ytt/pkg/version"
	yttworkspace "carvel.dev/ytt/pkg/workspace"
	"carvel.dev/ytt/pkg/workspace/datavalues"
	"carvel.dev/ytt/pkg/yamlmeta"
	_ "carvel.dev/ytt/pkg/yttlibraryext" // Registers @ytt:toml.

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Version is that of the linked ytt. A library build does not know it, and version.require_at_least needs it.
const Version = "0.52.0"

// supplier returns the data values that come from outside a run's files.
type supplier func(*datavalues.Schema) ([]*datavalues.Envelope, error)

// run is one execution of ytt, taken step by step so that values can be fitted to the schema.
type run struct {
	inputs map[string]*member
	*yttworkspace.LibraryExecution
	schema         *datavalues.Schema
	librarySchemas []*datavalues.SchemaEnvelope
}

// start compiles the schema of a run. Besides the templates, it takes the plain files in overlaid.
func (e *Evaluator) start(inputs []*member, overlaid map[*member][]byte) (*run, error) {
	version.Version = Version
	r := &run{inputs: map[string]*member{}}
	var list []*files.File
	for _, in := range slices.Concat(inputs, e.Facts.modules(inputs)) {
		r.inputs[in.path] = in
		_, isOverlaid := overlaid[in]
		if isOverlaid {
			in = &member{path: in.path, role: template, yaml: true, raw: in.raw}
		}
		list = append(list, in.file(in.role == template))
	}
	root := yttworkspace.NewRootLibrary(files.NewSortedFiles(list))
	options := yttworkspace.TemplateLoaderOpts{IgnoreUnknownComments: true}
	// A value that is only being tried need not pass the schema's validations.
	skipValidation := len(e.Overrides) > 0
	factory := yttworkspace.NewLibraryExecutionFactory(ui.NewCustomWriterTTY(false, io.Discard, io.Discard), options, skipValidation)
	r.LibraryExecution = factory.New(yttworkspace.LibraryExecutionContext{Current: root, Root: root})
	var err error
	r.schema, r.librarySchemas, err = r.Schemas(nil)
	return r, r.explain(err)
}

func (r *run) values(supply supplier) (*datavalues.Envelope, []*datavalues.Envelope, error) {
	supplied, err := supply(r.schema)
	if err != nil {
		return nil, nil, err
	}
	final, forLibraries, err := r.Values(supplied, r.schema)
	return final, forLibraries, r.explain(err)
}

// evaluate records what becomes of each input. It runs ytt only if there is a template.
func (e *Evaluator) evaluate(inputs []*member, supply supplier) (err error) {
	defer recoverTo(&err)
	overlaid := map[*member][]byte{}
	hasOverlays := slices.ContainsFunc(inputs, func(in *member) bool { return in.role == template && in.overlays })
	results := map[string]outcome{}
	for _, in := range inputs {
		result := outcome{file: input.File{Name: in.display()}}
		switch {
		case in.role == plain:
			result.file.Text, result.err = in.raw, input.CheckAliases(in.display(), in.text())
			if hasOverlays && result.err == nil {
				if before, err := untouched(in); err != nil {
					result.err = err
				} else {
					overlaid[in] = before
				}
			}
		case in.role == template, in.role == library && in.yaml:
			// It stays empty unless the run gives it output.
			result.file.Origins = []manifest.Origin{}
		default:
			continue
		}
		results[in.path] = result
	}
	if slices.ContainsFunc(inputs, func(in *member) bool { return in.role == template }) {
		if err := e.execute(inputs, overlaid, supply, results); err != nil {
			return err
		}
	}
	for _, in := range inputs {
		_, covered := e.done[location{in.ws, in.name}]
		if result, ok := results[in.path]; ok && !covered {
			e.done[location{in.ws, in.name}] = result
		}
	}
	return nil
}

func (e *Evaluator) execute(inputs []*member, overlaid map[*member][]byte, supply supplier, results map[string]outcome) error {
	r, err := e.start(inputs, overlaid)
	if err != nil {
		return err
	}
	final, forLibraries, err := r.values(supply)
	if err != nil {
		return err
	}
	output, err := r.Eval(final, forLibraries, r.librarySchemas)
	if err != nil {
		return r.explain(err)
	}
	// An overlay may have removed all of a file's documents.
	original := map[string]outcome{}
	for in := range overlaid {
		original[in.path] = results[in.path]
		results[in.path] = outcome{file: input.File{Name: in.display(), Origins: []manifest.Origin{}}}
	}
	// The document set is the files' documents in the files' order.
	docs := slices.DeleteFunc(output.DocSet.Items, (*yamlmeta.Document).IsEmpty)
	for _, out := range output.Files {
		in := r.inputs[out.RelativePath()]
		file := input.File{Name: in.display(), Text: out.Bytes(), Origins: []manifest.Origin{}}
		if in.yaml && len(file.Text) > 0 {
			count := min(bytes.Count(file.Text, []byte("\n---\n"))+1, len(docs))
			for _, doc := range docs[:count] {
				file.Origins = append(file.Origins, origin{r, doc, file.Name})
			}
			docs = docs[count:]
		}
		results[in.path] = outcome{file: file}
	}
	for in, before := range overlaid {
		if bytes.Equal(before, results[in.path].file.Text) {
			results[in.path] = original[in.path]
		}
	}
	return nil
}

// untouched returns what ytt prints for a plain file that no overlay changes.
func untouched(in *member) ([]byte, error) {
	docs, err := parse(in.path, in.text())
	if err != nil {
		r := run{inputs: map[string]*member{in.path: in}}
		return nil, r.explain(fmt.Errorf("template '%s': %w", in.path, err))
	}
	docs.OverrideMapKeys()
	return docs.AsBytes()
}

func recoverTo(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("ytt failed: %v", cause)
	}
}
