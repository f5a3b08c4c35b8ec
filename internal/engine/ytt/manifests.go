package ytt

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// refuseNestedApps finds a chart or kustomization in a subdirectory, whose objects would be left out or go unpatched.
func refuseNestedApps(inputs []*member) error {
	for _, in := range inputs {
		if dir, base := path.Split(in.path); dir != "" && in.role != library && (base == "Chart.yaml" || detect.IsKustomization(base)) {
			return input.Errorf(manifest.Position{File: in.display()},
				"only the app's own directory may hold a chart or kustomization; list this one in a kustomization there, or make it an app")
		}
	}
	return nil
}

// pickManifests makes data of the plain files that are not meant as manifests.
func (e *Evaluator) pickManifests() error {
	_, err := parallel.Map(e.app, func(in *member) (none struct{}, err error) {
		if in.role == data && path.Ext(in.name) == ".json" {
			in.raw, err = in.ws.Read(in.name)
		}
		if slices.Contains(e.ValuesFiles, in.name) || in.role == plain && !meantAsManifest(in) {
			in.role = data
		}
		return none, err
	})
	return err
}

var objectKeys = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(apiVersion|kind|metadata)["']?\s*:`)
})

// meantAsManifest is Argo CD's rule for a directory, made stricter: two of an object's three keys are enough,
// so that a manifest with a broken first document is an error and is not left out.
func meantAsManifest(in *member) bool {
	text := in.text()
	if bytes.Contains(text, []byte("+argocd:skip-file-rendering")) {
		return false
	}
	if bytes.HasPrefix(text, []byte("kind:")) || bytes.Contains(text, []byte("\nkind:")) {
		return true
	}
	docs, err := manifest.Decode(in.name, text)
	if slices.ContainsFunc(docs, resemblesObject) {
		return true
	}
	keys := map[string]bool{}
	for _, match := range objectKeys().FindAllSubmatch(text, -1) {
		keys[string(match[1])] = true
	}
	return err != nil && len(keys) >= 2 || len(keys) == 3 && in.yaml
}

func resemblesObject(doc manifest.Document) bool {
	fields, _ := doc.Value.(map[string]any)
	return fields["kind"] != nil || fields["apiVersion"] != nil && fields["metadata"] != nil
}

func (e *Evaluator) objects() ([]manifest.Object, error) {
	perFile, err := parallel.Map(e.app, func(in *member) ([]manifest.Object, error) {
		file := input.File{Name: in.display(), Text: in.text()}
		switch {
		case in.yaml && (in.role == plain || in.role == template):
			var err error
			if file, err = e.OpenYAML(in.ws, in.name); err != nil {
				return nil, err
			}
		case in.role != data || path.Ext(in.name) != ".json" || !meantAsManifest(in):
			return nil, nil
		}
		return file.Objects()
	})
	return slices.Concat(perFile...), err
}
