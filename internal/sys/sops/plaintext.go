package sops

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Plaintext is an encrypted file's content as YAML, without its sops block.
type Plaintext struct {
	// Text has each key on the line where the encrypted file has it, so that messages point at the right one.
	Text []byte
	// Values are the texts that took the place of ciphertext.
	Values []string
	// HasBoolean is set if a boolean got a stand-in.
	HasBoolean bool

	followed []followed
}

// layOut writes documents that have the same keys as the file, each on the file's line for it.
func (f File) layOut(docs []*yaml.Node) ([]byte, error) {
	for _, doc := range docs {
		visit(doc, func(node *yaml.Node) {
			node.Style &^= yaml.FlowStyle
			if strings.Contains(node.Value, "\n") {
				node.Style = yaml.DoubleQuotedStyle
			}
		})
	}
	compact, err := encode(docs)
	if err != nil {
		return nil, err
	}
	compact = restoreSeparators(compact)
	// The encoder's own text parses.
	written, _ := documents(compact)
	have, want := keyLines(written), keyLines(f.content())
	belongsOn := map[int]int{}
	for i := range min(len(have), len(want)) {
		belongsOn[have[i]] = want[i]
	}
	var lines []string
	for i, line := range slices.Collect(strings.Lines(string(compact))) {
		for len(lines)+1 < belongsOn[i+1] {
			lines = append(lines, "\n")
		}
		lines = append(lines, line)
	}
	return []byte(strings.Join(lines, "")), nil
}

func keyLines(docs []*yaml.Node) []int {
	var lines []int
	for _, doc := range docs {
		visit(doc, func(node *yaml.Node) {
			for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
				lines = append(lines, node.Content[i].Line)
			}
		})
	}
	return lines
}

const dataValues = "#@data/values"

// MayBeDataValues tells whether the file starts with an encrypted comment of the length of ytt's #@data/values.
func (f File) MayBeDataValues() bool {
	first, _, _ := strings.Cut(string(f.text), "\n")
	comment, _ := parseValue(strings.TrimPrefix(first, "#"))
	fits := comment.kind == "comment" && comment.length == len(dataValues)-1
	return fits && field(f.content()[0].Content[0], "kind") == nil
}

// AsDataValues marks a stand-in as ytt's data values.
func (p Plaintext) AsDataValues() Plaintext {
	p.Text = slices.Concat([]byte(dataValues+"\n---\n"), []byte(strings.TrimPrefix(string(p.Text), "\n")))
	return p
}

// restoreSeparators puts back the --- that ytt needs after #@data/values, and that SOPS drops.
func restoreSeparators(text []byte) []byte {
	var restored []byte
	isDue := false
	for line := range strings.Lines(string(text)) {
		opens := strings.HasPrefix(line, dataValues)
		continues := isDue && strings.HasPrefix(line, "#@overlay/match-child-defaults")
		if isDue && !continues && !strings.HasPrefix(line, "---") {
			restored = append(restored, "---\n"...)
		}
		isDue = opens || continues
		restored = append(restored, line...)
	}
	return restored
}
