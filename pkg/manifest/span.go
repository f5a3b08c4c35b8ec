package manifest

import (
	"slices"

	"gopkg.in/yaml.v3"
)

// span is the Origin of a document: its text in a file. It parses for positions only when it is asked for one.
type span struct {
	file      string
	firstLine int
	text      []byte
	root      *yaml.Node
}

func (s *span) node() *yaml.Node {
	if s.root == nil {
		s.root = &yaml.Node{}
		var doc yaml.Node
		if yaml.Unmarshal(s.text, &doc) == nil && len(doc.Content) == 1 {
			s.root = doc.Content[0]
		}
	}
	return s.root
}

func (s *span) Locate(path Path) Position {
	node := s.node()
	line := node.Line
	for _, step := range path {
		at, value := child(node, step)
		if at == nil {
			break
		}
		node, line = value, at.Line
	}
	if line == 0 {
		return Position{File: s.file}
	}
	return Position{File: s.file, Line: s.firstLine + line - 1}
}

// child returns the node that marks a step (a key, or a list item) and the value there.
func child(node *yaml.Node, step Step) (at, value *yaml.Node) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if step.IsIndex {
		if node.Kind != yaml.SequenceNode || step.Index < 0 || step.Index >= len(node.Content) {
			return nil, nil
		}
		return node.Content[step.Index], node.Content[step.Index]
	}
	if node.Kind != yaml.MappingNode {
		return nil, nil
	}
	// The last of a repeated key is the one that counts.
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Tag != "!!merge" {
			if keyText(key) == step.Key {
				return key, value
			}
			continue
		}
		merged := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			merged = value.Content
		}
		for _, from := range merged {
			if at, value := child(from, step); at != nil {
				return at, value
			}
		}
	}
	return nil, nil
}

// keyText returns a key as it appears in Data, where YAML 1.1 has turned a bare `on` into "true".
func keyText(key *yaml.Node) string {
	if key.Style == 0 {
		switch key.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "True", "TRUE":
			return "true"
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "False", "FALSE":
			return "false"
		}
	}
	return key.Value
}

// noteRepeats lists the keys that one map gives twice. Overriding a key merged in with << is no repetition.
func (doc *Document) noteRepeats(node *yaml.Node, path Path) {
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			doc.noteRepeats(item, path.Index(i))
		}
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	values := map[string][]*yaml.Node{}
	var repeated []string
	for pair := range slices.Chunk(node.Content, 2) {
		key := keyText(pair[0])
		if values[key] = append(values[key], pair[1]); len(values[key]) == 2 && pair[0].Tag != "!!merge" {
			doc.Repeated, repeated = append(doc.Repeated, path.Key(key)), append(repeated, key)
		}
		doc.noteRepeats(pair[1], path.Key(key))
	}
	for _, key := range repeated {
		first := values[key][0]
		differs := func(n *yaml.Node) bool {
			return n.Kind != yaml.ScalarNode || n.Value != first.Value || n.Tag != first.Tag
		}
		if !slices.ContainsFunc(values[key], differs) {
			doc.Restated = append(doc.Restated, path.Key(key))
		}
	}
}
