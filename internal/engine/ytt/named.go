package ytt

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// forChart returns the members of a chart's directory. Helm reads only the named files, so the others just serve them.
// A subdirectory that holds a named file is taken for that of all sites' values, and gives only libraries and data.
func (t tree) forChart(named []string) ([]*member, error) {
	members, err := t.members()
	if err != nil {
		return nil, err
	}
	var valuesDirs []string
	for _, name := range named {
		if top, _, isBelow := strings.Cut(relative(t.dir, name), "/"); isBelow {
			valuesDirs = append(valuesDirs, top)
		}
	}
	for _, m := range members {
		top, _, _ := strings.Cut(m.path, "/")
		switch {
		case m.role != plain && m.role != template:
		case m.role == plain, !m.isYAML, slices.Contains(valuesDirs, top):
			m.role = data
		case m.markup.unparsable && !m.markup.values && !m.markup.overlay:
			m.role = data
		default:
			m.role = optional
		}
	}
	return members, nil
}

// withNamed adds files that a later stage will read as YAML. A template outside the tree brings along the libraries
// and data that lie beside and below it, but no overlay.
func (t tree) withNamed(members []*member, named []string) ([]*member, error) {
	add := func(m *member) {
		at := slices.IndexFunc(members, func(other *member) bool { return other.name == m.name })
		if at < 0 {
			members = append(members, m)
		} else if slices.Contains(named, m.name) && m.role != data {
			members[at] = m
		}
	}
	var dirs []string
	for _, name := range named {
		m := t.member(name)
		m.isYAML = true
		if err := m.classifyAsked(); err != nil {
			return nil, err
		}
		add(m)
		dir := path.Dir(name)
		isListed := workspace.Below(dir, t.dir) && !isHidden(relative(t.dir, dir))
		if m.role == template && !isListed && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range dirs {
		around, err := tree{disk: t.disk, ws: t.ws, dir: dir}.surroundings()
		if err != nil {
			return nil, err
		}
		for _, m := range around {
			m.path = relative(t.dir, m.name)
			if !slices.Contains(named, m.name) {
				add(m)
			}
		}
	}
	return members, nil
}

// surroundings returns a tree's libraries, and all its other files as data.
func (t tree) surroundings() ([]*member, error) {
	members, err := t.list(t.dir)
	if err != nil {
		return nil, err
	}
	for _, m := range members {
		// Only the top level can hold what admitDeclarations looks for.
		if !m.isLibrary() && !m.isPrivate() && path.Dir(m.name) != t.dir {
			continue
		}
		if err := m.classify(); err != nil {
			return nil, err
		}
		if m.role == plain || m.role == template {
			m.role = data
		}
	}
	return members, nil
}

// admitDeclarations lets the named templates use the schemas and the data values that lie beside them. Several files
// of data values may each be meant for another site, so none of them is admitted.
func admitDeclarations(members []*member, named []string) {
	var dirs []string
	for _, m := range members {
		if m.role == template && slices.Contains(named, m.name) {
			dirs = append(dirs, path.Dir(m.name))
		}
	}
	var withValues []*member
	for _, m := range members {
		switch {
		case m.role != data || !slices.Contains(dirs, path.Dir(m.name)):
		case m.markup.schema:
			m.role = template
		case m.markup.values:
			withValues = append(withValues, m)
		}
	}
	if len(withValues) == 1 {
		withValues[0].role = template
	}
}

// withUnreadHint names the data values that were passed over, if a template has missed a value.
func withUnreadHint(err error, members []*member) error {
	fault, isPlaced := errors.AsType[*manifest.Error](err)
	unread := slices.IndexFunc(members, func(m *member) bool {
		return m.role == data && (m.markup.schema || m.markup.values)
	})
	if !isPlaced || unread < 0 || !strings.Contains(fault.Reason, "field or method") {
		return err
	}
	return input.Errorf(fault.Position,
		"%s; %s lies beside a values file and is not read; to use it, name it in ytt-files",
		fault.Reason, members[unread].display())
}

// withFiles adds the files of ytt-files last and in their order, under the names that further -f flags would give
// them. A file that the unit has already moves to the end, so that it counts once.
func (a *App) withFiles(members []*member) ([]*member, error) {
	for _, name := range a.Files {
		found, err := a.filesAt(name)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			if members, err = appendShared(members, m); err != nil {
				return nil, err
			}
		}
	}
	return members, nil
}

func (a *App) filesAt(name string) ([]*member, error) {
	info, err := a.Workspace.Stat(name)
	if err != nil {
		return nil, fmt.Errorf("ytt-files: %w", err)
	}
	if info.IsDir() {
		return tree{disk: a.Disk, ws: a.Workspace, dir: name, isOutput: true}.members()
	}
	m := a.tree(a.Workspace, path.Dir(name)).member(name)
	return []*member{m}, m.classifyAsked()
}

func appendShared(members []*member, m *member) ([]*member, error) {
	m.shared = true
	at := slices.IndexFunc(members, func(other *member) bool {
		return other.name == m.name && (other.path == m.path || m.role == plain || m.role == template)
	})
	if at >= 0 {
		// It keeps its path, so that it finds the libraries beside it.
		m.path = members[at].path
		return append(slices.Delete(members, at, at+1), m), nil
	}
	if m.role == library && hasPath(members, m.path) {
		return nil, fmt.Errorf("ytt-files: %s: another input is also called %s, so load could mean either",
			m.display(), m.path)
	}
	// Two inputs may well both have a values.yaml, and outputs are told apart by path.
	for m.role != data && m.role != hiddenDir && hasPath(members, m.path) {
		m.path = path.Join(path.Dir(m.path), "~"+path.Base(m.path))
	}
	return append(members, m), nil
}
