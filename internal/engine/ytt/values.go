package ytt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	ytttemplate "carvel.dev/ytt/pkg/cmd/template"
	"carvel.dev/ytt/pkg/filepos"
	"carvel.dev/ytt/pkg/schema"
	"carvel.dev/ytt/pkg/workspace/datavalues"
	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// ReleaseNameVariable is the plugin.env entry that is meant for Helm.
const ReleaseNameVariable = "HELM_RELEASE_NAME"

// ownValues supplies the app's run with its values files, inline values and plugin.env, in that order.
func (a *App) ownValues(declared *datavalues.Schema) ([]*datavalues.Envelope, error) {
	files, err := a.valuesFiles()
	if err != nil {
		return nil, err
	}
	var docs []*yamlmeta.Document
	for _, file := range files {
		parsed, err := parse(file.Name, file.Text)
		if err != nil {
			return nil, (&run{}).explain(fmt.Errorf("file '%s': %w", file.Name, err))
		}
		docs = append(docs, slices.DeleteFunc(parsed.Items, (*yamlmeta.Document).IsEmpty)...)
	}
	root := declared.GetDocumentType().ValueType
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		path := envPath(name)
		kind, err := typeAt(root, path)
		if err != nil && name == ReleaseNameVariable {
			continue
		}
		var value any
		if err == nil {
			value, err = convert(a.Env[name], kind)
		}
		if err != nil {
			return nil, fmt.Errorf("plugin.env %s: %w", name, err)
		}
		docs = append(docs, nest(path, value, "plugin.env "+name))
	}
	for _, override := range a.Overrides {
		docs = append(docs, nest(override.Path, astOf(override.Value), "a trial value"))
	}
	return envelopes(docs)
}

func (a *App) valuesFiles() ([]input.File, error) {
	var files []input.File
	for _, name := range a.ValuesFiles {
		file, err := a.Disk.ReadYAML(a.Workspace, name)
		if err != nil {
			return nil, fmt.Errorf("ytt-values-files: %w", err)
		}
		files = append(files, file)
	}
	inline := input.File{Name: "ytt-values", Text: []byte(a.Values)}
	return append(files, inline), input.CheckAliases(inline.Name, inline.Text)
}

func envPath(name string) manifest.Path { return manifest.Keys(strings.Split(name, "__")...) }

// inherit supplies a unit other than the app's with the app's final values, as far as its schema takes them.
func inherit(appRun func() (*run, error)) supplier {
	return func(declared *datavalues.Schema) ([]*datavalues.Envelope, error) {
		app, err := appRun()
		if err != nil {
			return nil, err
		}
		final := yamlmeta.NewASTFromInterface(app.values.Doc.AsInterface())
		value, err := fit(final, declared.GetDocumentType().ValueType, nil)
		if err != nil {
			return nil, err
		}
		return envelopes([]*yamlmeta.Document{nest(nil, value, "the app's data values")})
	}
}

// fit drops the keys that a schema lacks, and converts the strings for which it wants another type.
func fit(value any, kind schema.Type, path manifest.Path) (any, error) {
	if text, ok := value.(string); ok {
		converted, err := convert(text, kind)
		if err != nil {
			return nil, fmt.Errorf("data value %s: %w", path, err)
		}
		return converted, nil
	}
	fields, ok := value.(*yamlmeta.Map)
	if !ok {
		return value, nil
	}
	var kept []*yamlmeta.MapItem
	for _, item := range fields.Items {
		key := fmt.Sprint(item.Key)
		if inner, err := typeAt(kind, manifest.Keys(key)); err == nil {
			if item.Value, err = fit(item.Value, inner, path.Key(key)); err != nil {
				return nil, err
			}
			kept = append(kept, item)
		}
	}
	fields.Items = kept
	return fields, nil
}

func nest(path manifest.Path, value any, from string) *yamlmeta.Document {
	at := filepos.NewPositionInFile(1, from)
	for _, step := range slices.Backward(path) {
		value = &yamlmeta.Map{Items: []*yamlmeta.MapItem{{Key: step.Key, Value: value, Position: at}}, Position: at}
	}
	return &yamlmeta.Document{Value: value, Position: at}
}

// envelopes makes overlays of plain values: maps merge, and anything else replaces.
func envelopes(docs []*yamlmeta.Document) ([]*datavalues.Envelope, error) {
	all := make([]*datavalues.Envelope, len(docs))
	for i, doc := range docs {
		overlay, err := ytttemplate.NewDataValuesFile(doc).AsOverlay()
		if err == nil {
			all[i], err = datavalues.NewEnvelope(overlay)
		}
		if err != nil {
			return nil, input.Errorf(manifest.Position{File: doc.Position.GetFile()},
				"a values file must be plain YAML; give one with ytt markup in ytt-files")
		}
	}
	return all, nil
}
