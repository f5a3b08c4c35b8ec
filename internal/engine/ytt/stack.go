package ytt

import (
	"path"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Stack lays the app's layer over the disk, and adds a layer for each unit that a later stage turns out to need.
// A file belongs to the first layer that has it. Stack implements input.Opener.
type Stack struct {
	top *Layer
	// roots are the directories whose whole trees have a layer.
	roots []location
	held  map[location]held
	// appRun gives the app's final data values.
	appRun func() (*run, error)
}

type location struct {
	ws   *workspace.Workspace
	name string
}

type held struct {
	layer  *Layer
	member *member
}

// Stack returns a stack that starts with the app's layer.
func (l *Layer) Stack() *Stack {
	s := &Stack{top: l, held: map[location]held{}, appRun: sync.OnceValues(l.settled)}
	if l.isWholeTree {
		s.roots = []location{{l.app.Workspace, l.app.Dir}}
	}
	s.push(l)
	return s
}

func (s *Stack) push(layer *Layer) {
	for _, m := range layer.members {
		at := location{m.ws, m.name}
		if _, taken := s.held[at]; !taken && (m.role == plain || m.role == template || m.role == library) {
			s.held[at] = held{layer, m}
		}
	}
}

// add evaluates a unit other than the app's. It gets the app's data values, and the libraries and data of ytt-files.
func (s *Stack) add(members []*member) (*Layer, error) {
	if slices.ContainsFunc(members, (*member).hasMarkup) {
		for _, m := range s.top.members {
			if m.shared && m.role != plain && m.role != template && !hasPath(members, m.path) {
				members = append(members, m)
			}
		}
	}
	layer, err := s.top.app.evaluate(members, inherit(s.appRun))
	if err != nil {
		return nil, err
	}
	s.push(layer)
	return layer, nil
}

// Enter implements input.Opener.
func (s *Stack) Enter(ws *workspace.Workspace, dir string) error {
	if slices.ContainsFunc(s.roots, func(root location) bool {
		return root.ws == ws && workspace.Below(dir, root.name) && !isHidden(relative(root.name, dir))
	}) {
		return nil
	}
	members, err := s.top.app.tree(ws, dir).members()
	if err != nil {
		return err
	}
	if _, err := s.add(members); err != nil {
		return err
	}
	s.roots = append(s.roots, location{ws, dir})
	return nil
}

// Open implements input.Opener.
func (s *Stack) Open(ws *workspace.Workspace, name string) (input.File, error) {
	return s.open(s.top.app.tree(ws, path.Dir(name)).member(name))
}

// OpenYAML implements input.Opener.
func (s *Stack) OpenYAML(ws *workspace.Workspace, name string) (input.File, error) {
	m := s.top.app.tree(ws, path.Dir(name)).member(name)
	m.isYAML = true
	file, err := s.open(m)
	if err != nil {
		return file, err
	}
	return m.disk.Secrets.AsYAML(file)
}

func (s *Stack) open(m *member) (input.File, error) {
	at := location{m.ws, m.name}
	if _, isHeld := s.held[at]; !isHeld {
		if err := m.classifyAsked(); err != nil {
			return input.File{}, err
		}
		if m.role != template {
			return s.top.file(m)
		}
		members, err := s.unitAround(m)
		if err != nil {
			return input.File{}, err
		}
		if _, err := s.add(members); err != nil {
			return input.File{}, err
		}
	}
	return s.held[at].layer.file(s.held[at].member)
}

// unitAround returns the unit of a template that lies in no layer. The values of a chart have the chart's directory.
// Any other template stands alone with the libraries, data and declarations around it.
func (s *Stack) unitAround(m *member) ([]*member, error) {
	around := s.top.app.tree(m.ws, path.Dir(m.name))
	_, noChart := m.ws.Stat(path.Join(around.dir, "Chart.yaml"))
	isChartValues := noChart == nil && path.Base(m.name) == "values.yaml"
	list := around.surroundings
	if isChartValues {
		list = func() ([]*member, error) { return around.forChart(nil) }
	}
	members, err := list()
	if err != nil {
		return nil, err
	}
	members = append(slices.DeleteFunc(members, func(other *member) bool { return other.name == m.name }), m)
	admitDeclarations(members, []string{m.name})
	return members, nil
}

// OpenText implements input.Opener.
func (s *Stack) OpenText(name, text string) (input.File, error) {
	m := &member{disk: s.top.app.Disk, name: name, path: name, raw: []byte(text), isYAML: true}
	if err := m.classifyAsked(); err != nil {
		return input.File{}, err
	}
	layer, err := s.add([]*member{m})
	if err != nil {
		return input.File{}, err
	}
	file, err := layer.file(m)
	if err != nil {
		return file, err
	}
	return file.AsYAML()
}
