// Package sops reads files that SOPS encrypted. It holds no cryptography: Program has the real sops decrypt a file,
// in memory, and File.StandIn gives a file of the same shape where there is no key.
package sops

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	metadataKey = "sops"
	marker      = "ENC[AES256_GCM,"
)

// ciphertext matches one encrypted value. Its groups are the data and the type.
var ciphertext = lazy.Regexp(`ENC\[AES256_GCM,data:([^,\s]*),iv:[^,\s]+,tag:[^,\s]+,type:(\w+)\]`)

// File is a YAML or JSON file that SOPS encrypted.
type File struct {
	text []byte
	// metadata is the first document's sops block, which is the one that sops reads.
	metadata *yaml.Node
	// forOperator is true if every document is a custom resource.
	forOperator bool
}

// Parse tells by its content whether SOPS encrypted a text. For any other text it costs one search.
func Parse(text []byte) (File, bool) {
	if !bytes.Contains(text, []byte(marker)) {
		return File{}, false
	}
	file := File{text: text, forOperator: true}
	docs, err := documents(text)
	if err != nil {
		// The stage that reads the file says what is wrong with it.
		return File{}, false
	}
	for _, doc := range docs {
		top := doc.Content[0]
		block := field(top, metadataKey)
		if file.metadata == nil && (field(block, "mac") != nil || field(block, "lastmodified") != nil) {
			file.metadata = block
		}
		isCustom := field(top, "kind") != nil && !IsBuiltIn(fieldText(top, "apiVersion"))
		file.forOperator = file.forOperator && isCustom && !strings.Contains(fieldText(top, "apiVersion"), marker)
	}
	return file, file.metadata != nil
}

// IsForOperator tells whether the file holds only custom resources. An operator in the cluster decrypts those.
func (f File) IsForOperator() bool { return f.forOperator }

// IsBuiltIn tells whether an API version is one of Kubernetes' own, whose objects nothing would decrypt.
func IsBuiltIn(apiVersion string) bool {
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	return !hasGroup || !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

// content returns the file's documents without their sops blocks. Each call gives new nodes.
func (f File) content() []*yaml.Node {
	// Parse has read the same text.
	docs, _ := documents(f.text)
	for _, doc := range docs {
		top := doc.Content[0]
		if top.Kind != yaml.MappingNode {
			continue
		}
		var kept []*yaml.Node
		for pair := range slices.Chunk(top.Content, 2) {
			// sops finds its block in any case, and a merge key could bring in a second one.
			isPlainKey := pair[0].Kind == yaml.ScalarNode && pair[0].Tag != "!!merge"
			if isPlainKey && !strings.EqualFold(pair[0].Value, metadataKey) {
				kept = append(kept, pair...)
			}
		}
		top.Content = kept
	}
	return docs
}

// documents leaves out the empty ones.
func documents(text []byte) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		doc := new(yaml.Node)
		if err := decoder.Decode(doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		if len(doc.Content) == 1 && doc.Content[0].Tag != "!!null" {
			docs = append(docs, doc)
		}
	}
}

func encode(docs []*yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	for _, doc := range docs {
		if err := encoder.Encode(doc); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return text.Bytes(), err
}

// field returns the value under a key, or nil.
func field(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

func fieldText(mapping *yaml.Node, key string) string {
	if value := field(mapping, key); value != nil {
		return value.Value
	}
	return ""
}

// visit calls a function on a node and then on all within it.
func visit(node *yaml.Node, each func(*yaml.Node)) {
	visitAt(node, nil, func(node *yaml.Node, _ manifest.Path) { each(node) })
}

// visitAt is visit with the path of each value.
func visitAt(node *yaml.Node, at manifest.Path, each func(*yaml.Node, manifest.Path)) {
	each(node, at)
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			visitAt(child, at.Index(i), each)
		case node.Kind == yaml.MappingNode && i%2 == 1:
			visitAt(child, at.Key(node.Content[i-1].Value), each)
		default:
			visitAt(child, at, each)
		}
	}
}
