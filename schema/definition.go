package schema

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// commonFile holds the definitions with lower-case names, which every file may use unqualified.
const commonFile = "common"

// loader expands definitions, parsing each file when a name first leads to it.
type loader struct {
	fsys   fs.FS
	parsed map[string]map[string]*yaml.Node
	read   map[ref]definition
	open   map[ref]bool
}

func newLoader(fsys fs.FS) *loader {
	return &loader{
		fsys:   fsys,
		parsed: map[string]map[string]*yaml.Node{},
		read:   map[ref]definition{},
		open:   map[ref]bool{},
	}
}

// ref names a definition. Its file is a path below api/, without the extension.
type ref struct{ file, name string }

// resolve finds what a name means when it is written in the file from.
func resolve(from, name string) ref {
	if file, name, qualified := strings.Cut(name, "."); qualified {
		return ref{path.Join(path.Dir(from), file), name}
	}
	if name != "" && 'a' <= name[0] && name[0] <= 'z' {
		return ref{commonFile, name}
	}
	return ref{from, name}
}

// definition is a named type with whatever it takes from its base worked in.
type definition struct {
	// typ is empty for an object with fields.
	typ      string
	fields   []field
	keywords []keyword
}

type field struct {
	name     string
	required bool
	// typ is to be resolved in file, which for an inherited field is the base's.
	typ, file string
	keywords  []keyword
}

type keyword struct {
	name  string
	value *yaml.Node
}

// enter reads a definition and marks it as open until leave, since a cycle would expand for ever.
func (l *loader) enter(r ref) (definition, error) {
	if l.open[r] {
		return definition{}, fmt.Errorf("%s.%s refers to itself", r.file, r.name)
	}
	l.open[r] = true
	if def, ok := l.read[r]; ok {
		return def, nil
	}
	nodes, err := l.parse(r.file)
	if err != nil {
		return definition{}, err
	}
	node, ok := nodes[r.name]
	if !ok || node.Kind != yaml.MappingNode {
		return definition{}, fmt.Errorf("%s.yaml does not define %q", r.file, r.name)
	}

	var def definition
	for key, value := range pairs(node) {
		switch key {
		case "base":
			if value != node.Content[1] {
				err = errors.New("base must come first")
				break
			}
			err = l.inherit(&def, r.file, value)
		case "without":
			err = def.drop(value)
		case "fields":
			err = def.add(r.file, value)
		case "type":
			def.typ = value.Value
		default:
			def.keywords = append(def.keywords, keyword{key, value})
		}
		if err != nil {
			return definition{}, fmt.Errorf("%s.yaml:%d: %w", r.file, value.Line, err)
		}
	}
	if def.typ != "" && len(def.fields) > 0 {
		return definition{}, fmt.Errorf("%s.yaml:%d: %s has both a type and fields", r.file, node.Line, r.name)
	}
	l.read[r] = def
	return def, nil
}

func (l *loader) leave(r ref) { delete(l.open, r) }

// inherit takes one name or a list of them. A later base's field replaces an earlier one's.
func (l *loader) inherit(def *definition, file string, names *yaml.Node) error {
	list := names.Content
	if names.Kind == yaml.ScalarNode {
		list = []*yaml.Node{names}
	}
	for _, name := range list {
		r := resolve(file, name.Value)
		base, err := l.enter(r)
		if err != nil {
			return err
		}
		l.leave(r)
		if base.typ != "" {
			return fmt.Errorf("%s is no object with fields, so it cannot be a base", name.Value)
		}
		def.keywords = append(def.keywords, base.keywords...)
		for _, f := range base.fields {
			def.put(f)
		}
	}
	return nil
}

func (l *loader) parse(file string) (map[string]*yaml.Node, error) {
	if nodes, ok := l.parsed[file]; ok {
		return nodes, nil
	}
	text, err := fs.ReadFile(l.fsys, "api/"+file+".yaml")
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("%s.yaml: %w", file, err)
	}
	nodes := map[string]*yaml.Node{}
	for _, root := range document.Content {
		for name, node := range pairs(root) {
			if nodes[name] != nil {
				return nil, fmt.Errorf("%s.yaml:%d: %s is defined twice", file, node.Line, name)
			}
			nodes[name] = node
		}
	}
	l.parsed[file] = nodes
	return nodes, nil
}

func (d *definition) index(name string) int {
	return slices.IndexFunc(d.fields, func(f field) bool { return f.name == name })
}

func (d *definition) drop(names *yaml.Node) error {
	if names.Kind != yaml.SequenceNode {
		return errors.New("without takes a list of field names")
	}
	for _, name := range names.Content {
		i := d.index(name.Value)
		if i < 0 {
			return fmt.Errorf("the base has no field %q", name.Value)
		}
		d.fields = slices.Delete(d.fields, i, i+1)
	}
	return nil
}

func (d *definition) add(file string, fields *yaml.Node) error {
	if fields.Kind != yaml.MappingNode {
		return errors.New("fields takes a mapping")
	}
	d.fields = slices.Grow(d.fields, len(fields.Content)/2)
	for key, value := range pairs(fields) {
		name, typ, ok := strings.Cut(key, " ")
		if !ok {
			return fmt.Errorf("field %q has no type", key)
		}
		f := field{typ: typ, file: file}
		f.name, f.required = strings.CutSuffix(name, "!")
		if value.Kind == yaml.MappingNode {
			for name, value := range pairs(value) {
				f.keywords = append(f.keywords, keyword{name, value})
			}
		} else if value.Value != "" {
			f.keywords = []keyword{{"doc", value}}
		}
		d.put(f)
	}
	return nil
}

// put adds a field. One that is there already passes its description and constraints on to it.
func (d *definition) put(f field) {
	i := d.index(f.name)
	if i < 0 {
		d.fields = append(d.fields, f)
		return
	}
	f.keywords = slices.Concat(d.fields[i].keywords, f.keywords)
	d.fields[i] = f
}

// pairs walks a mapping in the order written.
func pairs(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i].Value, mapping.Content[i+1]) {
				return
			}
		}
	}
}
