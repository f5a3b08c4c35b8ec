package input

import (
	"bytes"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func unlessTemplate(file File, err error) (File, error) {
	if err != nil {
		return file, err
	}
	return file, RefuseTemplate(file)
}

// RefuseTemplate fails a file in which a ytt expression stands for a value. Argo CD would deploy a null there
// without a word, which nobody means. Other comments that start with #@ are common, and pass.
func RefuseTemplate(file File) error {
	if !bytes.Contains(file.Text, []byte("#@ ")) {
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(file.Text))
	// The reader of the file reports broken YAML.
	for doc := new(yaml.Node); decoder.Decode(doc) == nil; doc = new(yaml.Node) {
		if line := expressionLine(doc); line > 0 {
			return Errorf(manifest.Position{File: file.Name, Line: line},
				"Argo CD renders this source by itself, and would leave the ytt markup in %s unevaluated; "+
					"give the source `plugin: {name: cmp-ytt}` as its only tool section", file.Name)
		}
	}
	return nil
}

// expressionLine returns the line of the first key that has a ytt expression in place of its value, or 0.
func expressionLine(node *yaml.Node) int {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && child.Tag == "!!null" && child.Value == "" {
			key := node.Content[i-1]
			if strings.HasPrefix(key.LineComment+child.LineComment, "#@ ") {
				return key.Line
			}
		}
		if line := expressionLine(child); line > 0 {
			return line
		}
	}
	return 0
}
