package argocd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// SourceAddress says where one source of an Application lies.
type SourceAddress struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path,omitempty"`
	Chart          string `json:"chart,omitempty"`
	TargetRevision string `json:"targetRevision,omitempty"`
	TagPrefix      string `json:"tagPrefix,omitempty"`
	Ref            string `json:"ref,omitempty"`
}

// appSource is one source of an Application.
type appSource struct {
	SourceAddress
	toolSections

	// field is the source's place in the Application.
	field manifest.Path
}

// toolSections is the part of a source that a repository may override.
type toolSections struct {
	Plugin    *pluginSection `json:"plugin,omitempty"`
	Helm      nativeSection  `json:"helm,omitzero"`
	Kustomize nativeSection  `json:"kustomize,omitzero"`
	Directory nativeSection  `json:"directory,omitzero"`
}

// nativeSection stays untyped so that an option which we do not know is seen, and refused.
type nativeSection map[string]any

// options returns the keys that are set to anything but their zero value, less the ones named.
func (s nativeSection) options(except ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(key string) bool {
		switch value := s[key].(type) {
		case map[string]any:
			return len(value) == 0 || slices.Contains(except, key)
		case []any:
			return len(value) == 0 || slices.Contains(except, key)
		default:
			return value == nil || value == "" || value == false || slices.Contains(except, key)
		}
	})
}

func (t *toolSections) dropEmptySections() {
	for _, section := range []*nativeSection{&t.Helm, &t.Kustomize, &t.Directory} {
		if len(section.options()) == 0 {
			*section = nil
		}
	}
}

// named lists the sections that are present.
func (t toolSections) named() []string {
	var names []string
	for name, present := range map[string]bool{
		"plugin": t.Plugin != nil, "helm": t.Helm != nil,
		"kustomize": t.Kustomize != nil, "directory": t.Directory != nil,
	} {
		if present {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// withOverrides applies the app directory's .argocd-source files, the general one first.
func (t toolSections) withOverrides(files *workspace.Workspace, dir, appName string) (toolSections, error) {
	// The patches are decoded in place, so they need a deep copy.
	var merged toolSections
	if err := Recode(t, &merged); err != nil {
		return merged, err
	}
	for _, base := range []string{".argocd-source.yaml", ".argocd-source-" + appName + ".yaml"} {
		name := path.Join(dir, base)
		if info, err := files.Stat(name); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
			continue
		}
		text, err := files.ReadText(name)
		if err != nil {
			return merged, err
		}
		docs, err := manifest.Decode(files.Display(name), text)
		if err != nil {
			return merged, err
		}
		if len(docs) == 0 {
			return merged, fmt.Errorf("%s is empty, which Argo CD refuses; delete it or write {}", files.Display(name))
		}
		if err := merged.patch(docs[0].Value); err != nil {
			return merged, fmt.Errorf("%s: %w", files.Display(name), err)
		}
	}
	if names := merged.named(); len(names) > 1 {
		return merged, fmt.Errorf(
			"the source has %s, counting any .argocd-source file, but Argo CD allows only one tool",
			strings.Join(names, " and "))
	}
	return merged, nil
}

// patch applies a JSON merge patch. Like Argo CD it decodes the result over the old value, so a null removes
// nothing, and an entry of a replaced list keeps the fields of its predecessor that it does not set.
func (t *toolSections) patch(value any) error {
	if _, isMap := value.(map[string]any); !isMap {
		return errors.New("expected a map, such as plugin: {...}")
	}
	before, err := json.Marshal(t)
	if err != nil {
		return err
	}
	patch, err := json.Marshal(value)
	if err != nil {
		return err
	}
	after, err := jsonpatch.MergePatch(before, patch)
	if err != nil {
		return err
	}
	return unmarshalFields(after, t)
}
