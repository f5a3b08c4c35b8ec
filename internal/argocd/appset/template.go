package appset

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// Generated is one Application of a set.
type Generated struct {
	// Patch is the templatePatch as it was applied to the Application.
	Application, Patch manifest.Object
	// GeneratorTemplate is the path in the set at which its generator may have a template of its own.
	GeneratorTemplate manifest.Path
}

// Object returns the Application. Its origin leads to the lines of the set that made it.
func (g Generated) Object(set manifest.Object) manifest.Object {
	template := appTemplate{own: tree.Map(tree.At(set.Data, g.GeneratorTemplate)), ownAt: g.GeneratorTemplate}
	origin := manifest.OriginFunc(func(field manifest.Path) manifest.Position {
		at, patched := template.pathOf(field), tree.At(g.Patch.Data, field)
		_, isMap := patched.(map[string]any)
		if _, inTemplate := at.Get(set.Data); patched != nil && (!isMap || !inTemplate) {
			at = patchPath()
		}
		return set.Origin.Locate(at)
	})
	return manifest.Object{Data: g.Application.Data, Origin: origin}
}

// appTemplate is the set's template under a generator's own.
type appTemplate struct {
	merged map[string]any
	// own is the generator's template, and ownAt its path in the set.
	own   map[string]any
	ownAt manifest.Path
}

func (e *expansion) templateFor(g generator) appTemplate {
	own := tree.Map(g.body, "template")
	return appTemplate{merged: withDefaults(own, e.spec.Template), own: own, ownAt: g.path().Key("template")}
}

// withDefaults returns fields with all that it leaves empty taken from defaults.
func withDefaults(fields, defaults map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, fields)
	for key, standard := range defaults {
		own, ownIsMap := merged[key].(map[string]any)
		inner, isMap := standard.(map[string]any)
		switch {
		case ownIsMap && key == "valuesObject":
			// To Argo CD this map is a single value.
		case ownIsMap && isMap:
			merged[key] = withDefaults(own, inner)
		case isEmpty(merged[key]):
			merged[key] = standard
		}
	}
	return merged
}

func isEmpty(value any) bool { return tree.Blank(value) || value == 0.0 }

// pathOf returns where in the set a field of an Application is written.
func (t appTemplate) pathOf(field manifest.Path) manifest.Path {
	if len(field) > 0 && !isEmpty(tree.At(t.own, field)) {
		return slices.Concat(t.ownAt, field)
	}
	return slices.Concat(manifest.Keys("spec", "template"), field)
}

// application fills in the template once.
func (e *expansion) application(t appTemplate, params parameters) (Generated, error) {
	data, err := e.fillTemplate(t, params)
	var patch map[string]any
	if err == nil && e.spec.TemplatePatch != nil {
		data, patch, err = e.patch(data, params)
		err = faultAt(patchPath(), err)
	}
	if err != nil {
		return Generated{}, e.costing(t, params, err)
	}
	metadata := tree.Map(data, "metadata")
	if tree.Text(metadata, "name") == "" {
		return Generated{}, faultAt(t.pathOf(manifest.Keys("metadata", "name")), errors.New("the name is empty"))
	}
	// An Application always lies in its set's namespace.
	delete(metadata, "namespace")
	if namespace := e.set.Ref().Namespace; namespace != "" {
		metadata["namespace"] = namespace
	}
	return Generated{manifest.Object{Data: data}, manifest.Object{Data: patch}, t.ownAt}, nil
}

func (e *expansion) fillTemplate(t appTemplate, params parameters) (map[string]any, error) {
	filled := t.merged
	// Argo CD uses the template as it stands for an empty set of parameters.
	if len(params) > 0 {
		value, err := e.filler.value(t.merged, nil, params)
		if placed, failed := errors.AsType[*fieldError](err); failed {
			return nil, &fieldError{t.pathOf(placed.at), placed.err}
		}
		filled, _ = value.(map[string]any)
	}
	written, metadata := tree.Map(filled, "metadata"), map[string]any{}
	for _, key := range []string{"name", "labels", "annotations", "finalizers"} {
		if !isEmpty(written[key]) {
			metadata[key] = written[key]
		}
	}
	if len(params) > 0 && metadata["finalizers"] == nil && !e.spec.SyncPolicy.PreserveResourcesOnDeletion {
		metadata["finalizers"] = []any{resourcesFinalizer}
	}
	return map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": filled["spec"],
	}, nil
}

// costing names the first Application that a fault of the template has cost, if that much can be filled in.
func (e *expansion) costing(t appTemplate, params parameters, err error) error {
	if e.firstCost[err.Error()] == "" {
		e.firstCost[err.Error()], _ = e.filler.text(tree.Text(t.merged, "metadata", "name"), params)
	}
	if name := e.firstCost[err.Error()]; name != "" {
		return fmt.Errorf("for Application/%s: %w", name, err)
	}
	return err
}
