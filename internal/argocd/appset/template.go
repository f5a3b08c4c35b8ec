package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

// appTemplate is the set's template under a generator's own.
type appTemplate struct {
	merged map[string]any
	// own is the generator's template, and ownAt its path in the set.
	own   map[string]any
	ownAt manifest.Path
}

func (e *expansion) templateFor(g generator) appTemplate {
	written, _ := manifest.Keys("template").Get(g.body)
	own, _ := written.(map[string]any)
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

func isEmpty(value any) bool {
	if items, isList := value.([]any); isList {
		return len(items) == 0
	}
	return value == nil || value == "" || value == false || value == 0.0
}

// pathOf returns where in the set a field of an Application is written.
func (t appTemplate) pathOf(field manifest.Path) manifest.Path {
	if value, _ := field.Get(t.own); len(field) > 0 && !isEmpty(value) {
		return slices.Concat(t.ownAt, field)
	}
	return slices.Concat(manifest.Keys("spec", "template"), field)
}

// application fills in the template once.
func (e *expansion) application(t appTemplate, params parameters) (Generated, error) {
	data, err := e.fillTemplate(t, params)
	if err != nil {
		return Generated{}, e.naming(t, params, err)
	}
	var patch map[string]any
	if e.spec.TemplatePatch != nil {
		if data, patch, err = e.patch(data, params); err != nil {
			return Generated{}, e.naming(t, params, faultAt(patchPath(), err))
		}
	}
	generated := Generated{Name: manifest.Object{Data: data}.Text("metadata", "name"), GeneratorTemplate: t.ownAt}
	if generated.Name == "" {
		return Generated{}, faultAt(t.pathOf(manifest.Keys("metadata", "name")), errors.New("the name is empty"))
	}
	// An Application always lies in its set's namespace.
	metadata, _ := data["metadata"].(map[string]any)
	delete(metadata, "namespace")
	if namespace := e.set.Ref().Namespace; namespace != "" {
		metadata["namespace"] = namespace
	}
	// Both hold decoded JSON, which cannot fail to encode.
	generated.JSON, _ = json.Marshal(data)
	generated.Patch, _ = json.Marshal(patch)
	return generated, nil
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
	written, _ := filled["metadata"].(map[string]any)
	metadata := map[string]any{}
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

// naming adds to a fault the name of the Application that it cost, if that much can be filled in.
func (e *expansion) naming(t appTemplate, params parameters, err error) error {
	name, _ := e.filler.text(manifest.Object{Data: t.merged}.Text("metadata", "name"), params)
	if name == "" {
		return err
	}
	return fmt.Errorf("for Application/%s: %w", name, err)
}
