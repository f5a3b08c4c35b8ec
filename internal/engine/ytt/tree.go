package ytt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// tree lists the members of the unit in a directory.
type tree struct {
	disk input.Disk
	ws   *workspace.Workspace
	dir  string
	// isOutput means that all of the tree is to be printed, so nothing may be passed over in silence. Otherwise a
	// later stage asks for the files that it wants, and reports those that it cannot have.
	isOutput bool
}

func (a *App) tree(ws *workspace.Workspace, dir string) tree {
	return tree{disk: a.Disk, ws: ws, dir: dir}
}

// members returns the tree's members with their roles, in ytt's order.
func (t tree) members() ([]*member, error) {
	members, err := t.list(t.dir)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(members, func(a, b *member) int { return strings.Compare(a.path, b.path) })
	if _, err := parallel.Map(members, func(m *member) (*member, error) { return m, m.classify() }); err != nil {
		return nil, err
	}
	return members, revealTemplates(members)
}

func (t tree) member(name string) *member {
	return &member{disk: t.disk, ws: t.ws, name: name, path: relative(t.dir, name)}
}

func (t tree) list(dir string) ([]*member, error) {
	entries, err := t.ws.List(dir)
	if err != nil {
		return nil, err
	}
	isChart := detect.Scan(entries).Chart && !t.member(dir).isPrivate()
	if isChart && dir != t.dir && !t.isOutput {
		// A chart further down is a unit of its own.
		return nil, nil
	}
	var members []*member
	for _, entry := range entries {
		base := entry.Name()
		if isChart && (base == "templates" || base == "charts" || base == "crds") {
			continue
		}
		m := t.member(path.Join(dir, base))
		mode, err := t.follow(m, entry.Type())
		if err != nil {
			return nil, err
		}
		switch {
		case mode.IsRegular():
			members = append(members, m)
		case mode.IsDir() && isHidden(m.path):
			m.role = hiddenDir
			members = append(members, m)
		case mode.IsDir():
			inner, err := t.list(m.name)
			if err != nil {
				return nil, err
			}
			members = append(members, inner...)
		}
	}
	return members, nil
}

// follow returns the type of a link's target. A link that is to be passed over keeps its own type.
func (t tree) follow(m *member, mode fs.FileMode) (fs.FileMode, error) {
	if mode&fs.ModeSymlink == 0 {
		return mode, nil
	}
	info, err := t.ws.Stat(m.name)
	switch {
	case err == nil && !info.IsDir():
		return info.Mode().Type(), nil
	case isHidden(m.path):
		return mode, nil
	case err == nil && m.isPrivate():
		return fs.ModeDir, nil
	case !t.isOutput && !m.isPrivate(), errors.Is(err, fs.ErrNotExist) && !manifestfile.HasExtension(m.name):
		return mode, nil
	case err == nil:
		return 0, fmt.Errorf("%s is a link to a directory, which ytt does not follow; name its target in ytt-files",
			m.display())
	}
	return 0, err
}

// withHiddenFiles replaces each hidden directory by the files below it.
func withHiddenFiles(members []*member) []*member {
	var all []*member
	for _, m := range members {
		if m.role != hiddenDir {
			all = append(all, m)
			continue
		}
		// A directory that cannot be listed matters only to a template that reads from it, and ytt reports that.
		inner, _ := tree{disk: m.disk, ws: m.ws, dir: m.name}.list(m.name)
		for _, file := range inner {
			file.path = path.Join(m.path, file.path)
		}
		all = append(all, withHiddenFiles(inner)...)
	}
	return all
}

// isHidden tells whether a relative path leads to or through a name that starts with a dot.
func isHidden(relativePath string) bool {
	return slices.ContainsFunc(strings.Split(relativePath, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") && part != "." && part != ".."
	})
}

func relative(dir, name string) string {
	// Both are relative to one root, so there always is an answer.
	rel, _ := filepath.Rel(dir, name)
	return filepath.ToSlash(rel)
}
