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
)

var errNoPath = errors.New("it has neither path nor chart, which Argo CD refuses; write `path: .` for the root")

func readSource(data map[string]any) (appSource, error) {
	var source appSource
	if err := Recode(data, &source); err != nil {
		return source, err
	}
	plugin, _ := data["plugin"].(map[string]any)
	faults := []error{
		misspelt(data, "repoURL", "path", "targetRevision", "tagPrefix", "chart", "ref", "name",
			"plugin", "helm", "kustomize", "directory"),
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
	if source.Path == "" && source.Chart == "" && source.Ref == "" {
		return source, errNoPath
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
				return fmt.Errorf("unknown field %q in a plugin entry, which takes only %s",
					key, strings.Join(known, ", "))
			}
		}
	}
	return nil
}

// Recode fills a struct from decoded YAML. Its errors name the field and quote no value.
func Recode(value, into any) error {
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
var embeddedNames = strings.NewReplacer(
	"toolSections.", "", "SourceAddress.", "", "namedValue.", "", "Edits.", "", "Selection.", "")
