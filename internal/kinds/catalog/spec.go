package catalog

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

const (
	specSuffix = ".schema.json"
	// CredentialsField is the field of spec that every sync plugin requires.
	CredentialsField = "cloudCredentialsRef"
)

// Spec is a JSON Schema for spec alone.
type Spec struct {
	*JSONSchema
	// Label names the schema in messages.
	Label string
	// File is where it was read from, and is empty if it is built in.
	File string
	// FileName is the name of the file that would replace a built-in schema.
	FileName string
	// Credentials is set for a repository's schema of a sync plugin, which cannot be relied on to have CredentialsField.
	Credentials *Spec
	// Typos returns the misspelt keywords. It is nil if the schema is built in.
	Typos func() []finding.Finding
}

// specIndex holds, for a folded kind, its spec schemas in order of authority.
type specIndex map[string][]specFile

type specFile struct {
	// version is empty for a schema of all versions.
	kind, version string
	load          func() (Spec, error)
}

func isSpecFile(name string) bool { return strings.HasSuffix(strings.ToLower(name), specSuffix) }

func (index specIndex) add(files Files, name string) error {
	text, err := files.ReadText(name)
	if err != nil {
		return err
	}
	if !json.Valid(text) {
		return syntaxError(files.Display(name), text)
	}
	base := path.Base(name)
	words, version, _ := strings.Cut(base[:len(base)-len(specSuffix)], ".")
	file := specFile{version: version, load: sync.OnceValues(func() (Spec, error) {
		compiled, err := compileJSON(files, name, text)
		if err != nil {
			return Spec{}, err
		}
		if inner := specWithin(compiled.Root); inner != nil {
			compiled = newJSONSchema(inner)
		}
		typos := func() []finding.Finding { return misspeltKeywords(files.Display(name), text) }
		return Spec{JSONSchema: compiled, Label: files.Display(name), File: files.Display(name), Typos: typos}, nil
	})}
	for word := range strings.SplitSeq(words, "-") {
		file.kind += strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
	}
	key, at := fold(words), 0
	if version == "" {
		at = len(index[key])
	}
	index[key] = slices.Insert(index[key], at, file)
	return nil
}

func (c *Catalog) findSpec(gvk kinds.GroupVersionKind, syncDir string) (specFile, bool) {
	for _, index := range []specIndex{c.own, c.nearby[syncDir], c.elsewhere, c.operator} {
		for _, file := range index[fold(gvk.Kind)] {
			if file.version == "" || file.version == gvk.Version {
				return file, true
			}
		}
	}
	file, found := builtinSpecs()[gvk]
	return file, found
}

// specWithin returns the schema of spec if s is an editor's schema: one of the whole object, or a choice between
// that and spec alone.
func specWithin(s *jsonschema.Schema) *jsonschema.Schema {
	for _, part := range everyPart(s) {
		spec, envelope := part.Properties["spec"], true
		for name := range part.Properties {
			envelope = envelope && slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, name)
		}
		if spec != nil && envelope {
			return spec
		}
	}
	return nil
}
