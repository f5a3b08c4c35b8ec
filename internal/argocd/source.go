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

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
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

const ociScheme = "oci://"

// IsGit is false for a source in a Helm repository or an OCI registry.
func (s SourceAddress) IsGit() bool {
	return s.Chart == "" && !strings.HasPrefix(s.RepoURL, ociScheme)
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
		return tree.Blank(s[key]) || slices.Contains(except, key)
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
	present := map[string]bool{
		"plugin": t.Plugin != nil, "helm": t.Helm != nil, "kustomize": t.Kustomize != nil, "directory": t.Directory != nil,
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(present)), func(name string) bool { return !present[name] })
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
	// Both hold only what JSON can.
	before, _ := json.Marshal(t)
	patch, _ := json.Marshal(value)
	after, err := jsonpatch.MergePatch(before, patch)
	if err != nil {
		return err
	}
	return unmarshalFields(after, t)
}
