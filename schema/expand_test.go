package schema

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func expandText(text string) (props, error) {
	return newLoader(fstest.MapFS{
		"api/common.yaml":    {Data: []byte("short: {type: string, maxLength: 3, doc: Brief.}")},
		"api/dir/other.yaml": {Data: []byte("Base: {minProperties: 1, fields: {a! Leaf: First., b string: Second.}}\nLeaf: {type: int32}")},
		"api/dir/main.yaml":  {Data: []byte(text)},
	}).expand("dir/main", "Root")
}

var notation = []struct{ name, text, want string }{
	{
		"a field takes its type's description unless it has one",
		"Root: {fields: {a short: , b! short: {doc: Own., maxLength: 5}}}",
		"{type: object, required: [b], properties: {a: {type: string, maxLength: 3, description: Brief.}, b: {type: string, maxLength: 5, description: Own.}}}",
	},
	{
		"lists and maps nest",
		"Root:\n  type: map[string][key=id][]intOrString",
		`{type: object, additionalProperties: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id],
		  items: {type: array, items: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}}}}`,
	},
	{
		"an inherited field's type is looked up in the base's file",
		"Root: {base: other.Base, without: [b]}\nLeaf: {type: boolean}",
		"{type: object, minProperties: 1, required: [a], properties: {a: {type: integer, format: int32, description: First.}}}",
	},
	{
		"a restated field keeps its description but not its type or its mark",
		"Root: {base: other.Base, without: [b], fields: {a boolean: {default: false}}}",
		"{type: object, minProperties: 1, properties: {a: {type: boolean, default: false, description: First.}}}",
	},
	{
		"rules replace the base's",
		"Root: {base: Old, rules: {new: has(self.b)}}\nOld: {rules: {old: has(self.a)}, fields: {b any: }}",
		"{type: object, x-kubernetes-validations: [{message: new, rule: has(self.b)}], properties: {b: {x-kubernetes-preserve-unknown-fields: true}}}",
	},
}

func TestNotation(t *testing.T) {
	for _, test := range notation {
		t.Run(test.name, func(t *testing.T) {
			var want props
			if err := yaml.UnmarshalStrict([]byte(test.want), &want); err != nil {
				t.Fatal(err)
			}
			got, err := expandText(test.text)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

var mistakes = map[string]string{
	"Root: {fields: {a Missing: }}":                     `dir/main.yaml does not define "Missing"`,
	"Root: {fields: {a nowhere.Base: }}":                "api/dir/nowhere.yaml",
	"Root: {fields: {a k8s.Pod: }}":                     "k8s.Pod is not among the linked Kubernetes types",
	"Root: {fields: {a: Text.}}":                        `field "a" has no type`,
	"Root: {fields: [a]}":                               "fields takes a mapping",
	"Root: {fields: {a string: {doc: One, two.}}}":      "Root: a: line 1: two.: unknown keyword",
	"Root: {fields: {a string: {minLength: few}}}":      `minLength: strconv.ParseInt: parsing "few"`,
	"Root: {fields: {a Root: }}":                        "dir/main.Root refers to itself",
	"Root: {base: Root}":                                "dir/main.Root refers to itself",
	"Root: {base: short}":                               "short is no object with fields",
	"Root: {fields: {a string: }, base: other.Base}":    "base must come first",
	"Root: {base: other.Base, without: [c]}":            `dir/main.yaml:1: the base has no field "c"`,
	"Root: {base: other.Base, without: b}":              "without takes a list",
	"Root: {type: string, fields: {a string: }}":        "Root has both a type and fields",
	"Root: {type: '[bag]string'}":                       `unknown list type "bag"`,
	"Root: {type: string, enum: a}":                     "enum: not a list",
	"Root: {type: string, rules: [self != '']}":         "rules: not a mapping",
	"Root: {type: string}\nRoot: {type: boolean}":       "dir/main.yaml:2: Root is defined twice",
	"Root:\n  fields:\n    a string: Like this: broken": "dir/main.yaml: yaml: line 3",
}

func TestMistakesInTheNotationAreErrors(t *testing.T) {
	for text, want := range mistakes {
		if _, err := expandText(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\nwant %q, got %v", text, want, err)
		}
	}
}

func FuzzExpand(f *testing.F) {
	for _, test := range notation {
		f.Add(test.text)
	}
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := expandText(text)
		if err != nil {
			return
		}
		walk("", root, func(path string, node props) {
			if node.Type == "" && !node.XIntOrString && node.XPreserveUnknownFields == nil {
				t.Errorf("%q has no type", path)
			}
		})
	})
}
