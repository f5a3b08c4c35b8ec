// Package argocd reads what Argo CD sends a plugin, and builds the same from an Application for a local replay.
package argocd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// controlPlaneNamespace is where the stock manifests install Argo CD. No Application says where it really is.
const controlPlaneNamespace = "argocd"

// Application is the part of an Argo CD Application that decides what is rendered.
type Application struct {
	// Name is metadata.name.
	Name string
	// At is where the Application is written.
	At manifest.Position

	namespace   string
	project     string
	destination string
	sources     []appSource
	// multiple is true for spec.sources, even with one entry.
	multiple bool
}

// ReadApplications returns the Applications in a YAML or JSON stream, passing over other kinds.
// A stream without any is an error.
func ReadApplications(file string, text []byte) ([]Application, error) {
	objects, err := manifest.Parse(file, workspace.Text(text))
	if err != nil {
		return nil, err
	}
	var apps []Application
	hint := ""
	for _, object := range objects {
		if !strings.HasPrefix(object.Text("apiVersion"), "argoproj.io/") {
			continue
		}
		switch object.Text("kind") {
		case "ApplicationSet":
			hint = "; expand the ApplicationSet first, with `argocd appset generate -o yaml`"
		case "Application":
			app, err := readApplication(object)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", app, err)
			}
			apps = append(apps, app)
		}
	}
	if len(apps) == 0 {
		return nil, fmt.Errorf("%s holds no Argo CD Application%s", file, hint)
	}
	return apps, nil
}

// String names the Application and its place, for the start of a message.
func (a Application) String() string { return fmt.Sprintf("%s: Application/%s", a.At, a.Name) }

func readApplication(object manifest.Object) (Application, error) {
	app := Application{Name: object.Text("metadata", "name"), At: object.Origin.Locate(nil)}
	var fields struct {
		Metadata struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
		Spec struct {
			Project     string `json:"project"`
			Destination struct {
				Namespace string `json:"namespace"`
			} `json:"destination"`
			Source         map[string]any   `json:"source"`
			Sources        []map[string]any `json:"sources"`
			SourceHydrator struct {
				DrySource map[string]any `json:"drySource"`
			} `json:"sourceHydrator"`
		} `json:"spec"`
	}
	if err := recode(object.Data, &fields); err != nil {
		return app, err
	}
	if app.Name == "" {
		return app, errors.New("metadata.name is missing")
	}
	spec := fields.Spec
	app.namespace, app.destination = fields.Metadata.Namespace, spec.Destination.Namespace
	app.project = cmp.Or(spec.Project, "default")

	field, written := "spec.source", []map[string]any{spec.Source}
	switch {
	case spec.SourceHydrator.DrySource != nil:
		field, written = "spec.sourceHydrator.drySource", []map[string]any{spec.SourceHydrator.DrySource}
	case len(spec.Sources) > 0:
		written, app.multiple = spec.Sources, true
	case spec.Source == nil:
		return app, errors.New("it has neither spec.source nor spec.sources")
	}
	for i, data := range written {
		if app.multiple {
			field = fmt.Sprintf("spec.sources[%d]", i)
		}
		source, err := readSource(data)
		if err != nil {
			return app, fmt.Errorf("%s: %w", field, err)
		}
		// Argo CD's normalisation of spec.sources works on copies, so there an empty section still counts.
		if !app.multiple {
			source.dropEmptySections()
		}
		source.field = field
		app.sources = append(app.sources, source)
	}
	return app, nil
}

func readSource(data map[string]any) (appSource, error) {
	var source appSource
	if err := recode(data, &source); err != nil {
		return source, err
	}
	plugin, _ := data["plugin"].(map[string]any)
	faults := []error{
		misspelt(data, "repoURL", "path", "targetRevision", "chart", "ref", "name", "plugin", "helm", "kustomize", "directory"),
		misspelt(plugin, "name", "env", "parameters"),
		misspeltInList(plugin["env"], "name", "value"),
		misspeltInList(plugin["parameters"], "name", "string", "array", "map"),
	}
	if err := cmp.Or(faults...); err != nil {
		return source, err
	}
	if source.RepoURL == "" {
		return source, errors.New("repoURL is missing")
	}
	// An empty list does not survive the gRPC call to the repo-server.
	if source.Plugin != nil && len(source.Plugin.Parameters) == 0 {
		source.Plugin.Parameters = nil
	}
	return source, nil
}

// misspelt refuses a key that is close to a known one. Others pass, since a later Argo CD may know them.
func misspelt(data map[string]any, known ...string) error {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if meant := suggest.Nearest(key, known); meant != "" && !slices.Contains(known, key) {
			return fmt.Errorf("unknown field %q; did you mean %s?", key, meant)
		}
	}
	return nil
}

// misspeltInList refuses every unknown key, since `value:` for `string:` would drop a parameter without a word.
func misspeltInList(list any, known ...string) error {
	entries, _ := list.([]any)
	for _, entry := range entries {
		data, _ := entry.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if !slices.Contains(known, key) {
				return fmt.Errorf("unknown field %q in a plugin entry, which takes only %s", key, strings.Join(known, ", "))
			}
		}
	}
	return nil
}

// recode fills a struct from decoded YAML.
func recode(value, into any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return unmarshalFields(data, into)
}

// unmarshalFields words a type error without Go's names and without the value.
func unmarshalFields(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	found, _, _ := strings.Cut(mismatch.Value, " ")
	wanted := cmp.Or(map[string]string{
		"string": "a string; put it in quotes", "bool": "true or false", "slice": "a list",
	}[mismatch.Type.Kind().String()], "a map")
	return fmt.Errorf("%s: found %s, expected %s", embeddedNames.Replace(mismatch.Field), found, wanted)
}

// encoding/json puts the names of embedded structs into a field's path.
var embeddedNames = strings.NewReplacer("toolSections.", "", "namedValue.", "")
