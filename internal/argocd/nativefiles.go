package argocd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// These checks find the files that the plugin would treat otherwise than Argo CD's own modes do.
// They lean towards refusing: a needless error is cheap, and a replay that differs from the cluster is not.

const yttMark = "#@"

func errUnevaluated(name string) error {
	return fmt.Errorf("would leave the ytt markup in %s unevaluated; give the source `plugin: {name: %s}` as its only tool section",
		name, pluginName)
}

func (s *appSite) refuseTemplate(name string) error {
	mark := map[string]string{".yaml": yttMark, ".yml": yttMark, ".txt": "(@"}[path.Ext(name)]
	if path.Base(name) == "Kustomization" {
		mark = yttMark
	}
	if mark == "" {
		return nil
	}
	// A file that cannot be read is for the render to report, if it needs it.
	if text, _ := s.files.ReadText(name); bytes.Contains(text, []byte(mark)) {
		return errUnevaluated(s.files.Display(name))
	}
	return nil
}

// refuseTemplatesIn looks at a directory's own files, where overlays and data values would lie.
func (s *appSite) refuseTemplatesIn(dir string) error {
	entries, err := s.files.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if err := s.refuseTemplate(path.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// refuseTemplatesInBases takes every string of a kustomization for a possible path, so it needs no list of fields.
func (s *appSite) refuseTemplatesInBases(dir string, seen map[string]bool) error {
	if seen[dir] {
		return nil
	}
	seen[dir] = true
	for _, base := range kustomizationNames {
		text, err := s.files.ReadText(path.Join(dir, base))
		if err != nil {
			continue
		}
		if err := s.walk(dir, s.refuseTemplate); err != nil {
			return err
		}
		docs, _ := manifest.Decode(base, text) // the render reports a broken one
		for _, doc := range docs {
			for _, written := range stringsOf(doc.Value) {
				name := path.Join(dir, written[strings.Index(written, "=")+1:])
				if err := cmp.Or(s.refuseTemplate(name), s.refuseTemplatesInBases(name, seen)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func stringsOf(value any) []string {
	var found []string
	switch value := value.(type) {
	case string:
		found = append(found, value)
	case []any:
		for _, item := range value {
			found = append(found, stringsOf(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, stringsOf(value[key])...)
		}
	}
	return found
}

// refuseOtherFileSet compares directory mode with the plugin, which always recurses and passes over hidden files.
func (s *appSite) refuseOtherFileSet(recurse bool) error {
	return s.walk(s.dir, func(name string) error {
		below := strings.TrimPrefix(name, s.dir+"/")
		if !slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name)) {
			return nil
		}
		text, _ := s.files.ReadText(name)
		isManifest := bytes.Contains(text, []byte("apiVersion"))
		argoReads := recurse || !strings.Contains(below, "/")
		weRead := !strings.Contains("/"+below, "/.") && path.Ext(name) != ".jsonnet"
		switch {
		case argoReads && !weRead && (isManifest || path.Ext(name) == ".jsonnet"):
			return fmt.Errorf("reads %s, which the plugin passes over", s.files.Display(name))
		case weRead && !argoReads && isManifest:
			return fmt.Errorf("passes over %s, which the plugin reads", s.files.Display(name))
		case weRead:
			return s.refuseTemplate(name)
		}
		return nil
	})
}

// walk visits the files below dir. It does not follow links to directories.
func (s *appSite) walk(dir string, visit func(name string) error) error {
	entries, err := s.files.List(dir)
	for _, entry := range entries {
		if err != nil {
			break
		}
		if name := path.Join(dir, entry.Name()); entry.IsDir() {
			err = s.walk(name, visit)
		} else {
			err = visit(name)
		}
	}
	return err
}
