package catalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// JSONSchema is a compiled JSON Schema.
type JSONSchema struct {
	Root       *jsonschema.Schema
	byLocation func() map[string]*jsonschema.Schema
	// forms is set for a built-in schema that is nothing but a choice between forms that exclude each other.
	forms []*jsonschema.Schema
}

// Form returns a subschema that is enough to accept the value, or nil. Failing the other forms would take the
// library longer than passing this one.
func (j *JSONSchema) Form(value any) *jsonschema.Schema {
	if j.forms == nil {
		return nil
	}
	return j.forms[Meant(j.forms, value)]
}

func newJSONSchema(root *jsonschema.Schema) *JSONSchema {
	return &JSONSchema{Root: root, byLocation: sync.OnceValue(func() map[string]*jsonschema.Schema {
		index := map[string]*jsonschema.Schema{}
		for queue := []*jsonschema.Schema{root}; len(queue) > 0; queue = queue[1:] {
			if s := queue[0]; s != nil && index[s.Location] == nil {
				index[s.Location], queue = s, append(queue, subschemas(s)...)
			}
		}
		return index
	})}
}

// At returns the subschema with that Location, or nil.
func (j *JSONSchema) At(location string) *jsonschema.Schema { return j.byLocation()[location] }

// Property returns the schema that the top level, or any of its alternatives, declares for a field, or nil.
func (j *JSONSchema) Property(name string) *jsonschema.Schema {
	for _, part := range everyPart(j.Root) {
		if property := part.Properties[name]; property != nil {
			return property
		}
	}
	return nil
}

func subschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{
		s.Ref, s.RecursiveRef, s.DynamicRef, s.Then, s.Else,
		Items(s), Values(s), s.UnevaluatedProperties, s.UnevaluatedItems,
	})
	if tuple, isTuple := s.Items.([]*jsonschema.Schema); isTuple {
		all = append(all, tuple...)
	}
	for _, group := range []map[string]*jsonschema.Schema{s.Properties, s.DependentSchemas} {
		for _, inner := range group {
			all = append(all, inner)
		}
	}
	for _, inner := range s.PatternProperties {
		all = append(all, inner)
	}
	for _, dependency := range s.Dependencies {
		inner, _ := dependency.(*jsonschema.Schema)
		all = append(all, inner)
	}
	return all
}

// mount stands before the files' names in addresses. A URL cannot rise above its root, so without it a reference
// that leaves the files would silently mean one among them.
const mount = "/schemas/"

// compileJSON compiles text, which is the file name in files. References reach other files in there, and nothing else.
func compileJSON(files Files, name string, text []byte) (*JSONSchema, error) {
	display := name
	if files != nil {
		display = files.Display(name)
	}
	compiler := jsonschema.NewCompiler()
	compiler.Draft, compiler.AssertFormat, compiler.ExtractAnnotations = jsonschema.Draft7, true, true
	// These schemas mirror CRDs, so where the API server reads a format differently, its reading counts.
	for _, format := range []string{"uuid", "duration", "cidr", "mac", "byte"} {
		compiler.Formats[format] = func(value any) bool {
			text, isText := value.(string)
			return !isText || strfmt.Default.Validates(format, text)
		}
	}
	compiler.LoadURL = func(address string) (io.ReadCloser, error) {
		sibling, local := referenced(address, name, text)
		if !local || files == nil {
			return nil, fmt.Errorf("it refers to %s, and validation never uses the network", redact.URL(address))
		}
		if !filepath.IsLocal(sibling) {
			return nil, fmt.Errorf("it refers to a file that %w", workspace.ErrOutside)
		}
		content, err := files.ReadText(sibling)
		return io.NopCloser(bytes.NewReader(content)), err
	}
	address := (&url.URL{Scheme: "file", Path: mount + name}).String()
	if compiler.AddResource(address, bytes.NewReader(text)) != nil {
		return nil, syntaxError(display, text)
	}
	root, err := compiler.Compile(address)
	if err != nil {
		reason := strings.NewReplacer(address, "", "file://"+mount, "").Replace(compileFault(err))
		return nil, fmt.Errorf("broken schema file %s: %s", display, reason)
	}
	return newJSONSchema(root), nil
}

// referenced returns the file that an address means. A schema that is published under its $id finds its
// siblings on the same site, which here means beside it.
func referenced(address, name string, text []byte) (sibling string, local bool) {
	target, err := url.Parse(address)
	if err != nil {
		return "", false
	}
	if target.Scheme == "file" {
		return strings.TrimPrefix(path.Clean(target.Path), mount), true
	}
	var head struct {
		ID       string `json:"$id"`
		LegacyID string `json:"id"`
	}
	_ = json.Unmarshal(text, &head) // without an id, nothing is local
	base, err := url.Parse(head.ID + head.LegacyID)
	if err != nil || base.Host == "" || base.Host != target.Host {
		return "", false
	}
	relative, err := filepath.Rel(path.Dir("/"+base.Path), target.Path)
	return path.Join(path.Dir(name), filepath.ToSlash(relative)), err == nil
}

func compileFault(err error) string {
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		for len(invalid.Causes) > 0 {
			invalid = slices.MinFunc(invalid.Causes, func(a, b *jsonschema.ValidationError) int {
				return strings.Compare(a.InstanceLocation, b.InstanceLocation)
			})
		}
		return "#" + invalid.InstanceLocation + ": " + invalid.Message
	}
	if failed, ok := errors.AsType[*jsonschema.SchemaError](err); ok && failed.Err != nil {
		err = failed.Err
	}
	return strings.TrimPrefix(err.Error(), "jsonschema: ")
}

func syntaxError(file string, text []byte) error {
	at, err := manifest.Position{File: file}, json.Unmarshal(text, new(any))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at.Line = 1 + bytes.Count(text[:max(0, syntax.Offset-1)], []byte("\n"))
	}
	return fmt.Errorf("broken schema file %s: invalid JSON: %w", at, err)
}
