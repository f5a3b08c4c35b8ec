package ytt

import (
	"bytes"
	"path"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Manifests evaluates an app that has neither a chart nor a kustomization. Layer.Objects returns its objects.
func (a *App) Manifests() (*Layer, error) {
	members, err := tree{disk: a.Disk, ws: a.Workspace, dir: a.Dir, isOutput: true}.members()
	if err != nil {
		return nil, err
	}
	if err := refuseNestedApps(members); err != nil {
		return nil, err
	}
	if members, err = a.withFiles(members); err != nil {
		return nil, err
	}
	if err := a.pickManifests(members); err != nil {
		return nil, err
	}
	return a.evaluate(members, a.ownValues)
}

// refuseNestedApps finds a chart or kustomization in a subdirectory, whose objects would be left out or go unpatched.
func refuseNestedApps(members []*member) error {
	for _, m := range members {
		dir, base := path.Split(m.path)
		if dir != "" && m.role != library && (base == "Chart.yaml" || detect.IsKustomization(base)) {
			return input.Errorf(manifest.Position{File: m.display()}, "only the app's own directory may hold "+
				"a chart or kustomization; list this one in a kustomization there, or make it an app")
		}
	}
	return nil
}

// pickManifests gives the role plain to the files without markup that are meant as manifests, and to no others.
func (a *App) pickManifests(members []*member) error {
	_, err := parallel.Map(members, func(m *member) (*member, error) {
		isJSON := m.role == data && path.Ext(m.name) == ".json" && !m.hidden
		switch {
		case slices.Contains(a.ValuesFiles, m.name), m.role == template && m.markup.unparsable && m.markup.skipped:
			m.role = data
		case m.role == plain, isJSON:
			if _, err := m.read(); err != nil {
				return nil, err
			}
			m.role = data
			text := m.text()
			if !manifestfile.IsSkipped(text) && manifestfile.Judge(m.name, text) != manifestfile.No {
				m.role = plain
				return m, m.reveal()
			}
		}
		return m, nil
	})
	return err
}

// isJSONArray tells whether a member that has been read holds one.
func (m *member) isJSONArray() bool {
	return path.Ext(m.name) == ".json" && bytes.HasPrefix(bytes.TrimSpace(m.text()), []byte("["))
}

// Objects returns the objects of a layer that App.Manifests has made.
func (l *Layer) Objects() ([]manifest.Object, error) {
	perFile, err := parallel.Map(l.members, l.objectsOf)
	return slices.Concat(perFile...), err
}

func (l *Layer) objectsOf(m *member) ([]manifest.Object, error) {
	if m.role == template && m.isYAML && !m.markup.skipped {
		return l.changed[m].Objects()
	}
	if m.role != plain {
		return nil, nil
	}
	at := manifest.Position{File: m.display()}
	if m.isJSONArray() {
		if l.run != nil && l.run.given[m].wasRead {
			return nil, nil
		}
		return nil, input.Errorf(at, "a JSON array is not a manifest; make its objects the items of a List")
	}
	if err := input.RefusePointer(at.File, m.text()); err != nil {
		return nil, err
	}
	file, err := l.file(m)
	if err != nil {
		return nil, err
	}
	if file, err = file.AsYAML(); err != nil {
		return nil, err
	}
	return file.Objects()
}
