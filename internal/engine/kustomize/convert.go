package kustomize

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// convert returns the object that Argo CD would read from kustomize's output. It has no origin yet.
func convert(r *resource.Resource) (manifest.Object, error) {
	var object manifest.Object
	for i, content := 0, r.YNode().Content; i+1 < len(content); i += 2 {
		// Transformers add unquoted strings to metadata, and those are not the author's.
		if content[i].Value != yaml.MetadataField {
			at := append(make(manifest.Path, 0, 16), manifest.Step{Key: content[i].Value})
			object.Unquoted = unquoted(content[i+1], at, object.Unquoted)
		}
	}
	if value, ok := plainValue(r.YNode()); ok {
		object.Data, _ = value.(map[string]any)
		return object, nil
	}
	text, err := r.MarshalJSON()
	if err != nil {
		return object, err
	}
	return object, kjson.Unmarshal(text, &object.Data)
}

// plainValue converts a node directly, where the library would write it as text and parse that again. It gives up on
// any node that the library's way could change or refuse: floats, timestamps, tags, folded text, repeated keys.
func plainValue(node *yaml.Node) (any, bool) {
	// What a transformer writes has no tag, and ShortTag gives it the one that its text would get.
	switch tag := node.ShortTag(); {
	case node.Style&(yaml.TaggedStyle|yaml.FoldedStyle) != 0:
	case node.Kind == yaml.MappingNode:
		fields := make(map[string]any, len(node.Content)/2)
		for i := 0; i+1 < len(node.Content); i += 2 {
			key, isText := plainValue(node.Content[i])
			name, _ := key.(string)
			value, ok := plainValue(node.Content[i+1])
			if !isText || name == "" || name == "<<" || !ok {
				return nil, false
			}
			fields[name] = value
		}
		return fields, 2*len(fields) == len(node.Content)
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var ok bool
			if items[i], ok = plainValue(item); !ok {
				return nil, false
			}
		}
		return items, true
	case node.Kind != yaml.ScalarNode:
	case tag == yaml.NodeTagString:
		return node.Value, utf8.ValidString(node.Value) && (!strings.Contains(node.Value, "\n") || node.Value[0] > ' ')
	case node.Style != 0:
	case tag == yaml.NodeTagInt:
		number, err := strconv.ParseInt(node.Value, 10, 64)
		return number, err == nil && strconv.FormatInt(number, 10) == node.Value
	case tag == yaml.NodeTagBool:
		return node.Value == "true", node.Value == "true" || node.Value == "false"
	case tag == yaml.NodeTagNull:
		return nil, node.Value == "null" || node.Value == "~"
	}
	return nil, false
}

func unquoted(node *yaml.Node, at manifest.Path, found []manifest.Path) []manifest.Path {
	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			found = unquoted(node.Content[i+1], append(at, manifest.Step{Key: node.Content[i].Value}), found)
		}
	case yaml.SequenceNode:
		for i, item := range node.Content {
			found = unquoted(item, append(at, manifest.Step{Index: i, IsIndex: true}), found)
		}
	default:
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			if node.Style == 0 && node.Line > 0 {
				found = append(found, slices.Clone(at))
			}
		}
	}
	return found
}
