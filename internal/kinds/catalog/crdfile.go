package catalog

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const crdKind = "CustomResourceDefinition"

func isCRD(object manifest.Object) bool {
	return object.Text("kind") == crdKind && object.Ref().Group() == apiextensionsv1.GroupName
}

func (c *Catalog) addRendered(object manifest.Object, whose string) {
	if !isCRD(object) || object.Ref().Version() != "v1" {
		return
	}
	label := "CRD " + object.Text("metadata", "name") + " " + whose
	offers := offersOf(object, label)
	for i := range offers {
		offers[i].final = true
	}
	if len(offers) > 0 {
		c.add(offers[0].Kind, func() ([]offer, error) { return offers, nil })
	}
}

// addCRDFile indexes a file and tells whether it has a CRD. CRDs run to megabytes, so a file whose kinds can
// be told at a glance is parsed only when one of them is needed.
func (c *Catalog) addCRDFile(files Files, name string) (bool, error) {
	text, err := files.ReadText(name)
	if err != nil {
		return false, err
	}
	return c.addCRDs(files.Display(name), text)
}

func (c *Catalog) addCRDs(file string, text []byte) (bool, error) {
	provide := sync.OnceValues(func() ([]offer, error) { return parseCRDs(file, text) })
	names := scanKinds(text)
	if names == nil {
		offers, err := provide()
		if err != nil {
			return false, err
		}
		for _, o := range offers {
			names = append(names, o.Kind)
		}
	}
	for _, kind := range slices.Compact(names) {
		c.add(kind, provide)
	}
	return len(names) > 0, nil
}

// scanKinds returns a superset of the kinds that the CRDs in text define, or nil if it takes a parser to tell.
func scanKinds(text []byte) []string {
	var names []string
	hasCRD := false
	for {
		var found bool
		if _, text, found = bytes.Cut(text, []byte("kind")); !found {
			break
		}
		value, isKey := bytes.CutPrefix(bytes.TrimLeft(text, "\"' \t"), []byte(":"))
		if value = bytes.TrimLeft(value, "\"' \t\r\n"); !isKey || len(value) == 0 {
			continue
		}
		end := bytes.IndexFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' })
		if end < 0 {
			end = len(value)
		}
		switch word := string(value[:end]); {
		case strings.IndexByte(`*&!|>#\`, value[0]) >= 0 || end < len(value) && value[end] == '\\':
			return nil
		case word == crdKind:
			hasCRD = true
		// A word before a colon is the first key of a field that is named kind.
		case word != "" && !bytes.HasPrefix(value[end:], []byte(":")) && !slices.Contains(names, word):
			names = append(names, word)
		}
	}
	if !hasCRD {
		return nil
	}
	return names
}

func parseCRDs(file string, text []byte) ([]offer, error) {
	docs, err := manifest.Decode(file, text)
	if err != nil {
		return nil, fmt.Errorf("broken schema file %w", err)
	}
	objects, err := manifest.Objects(slices.DeleteFunc(docs, func(doc manifest.Document) bool {
		data, _ := doc.Value.(map[string]any)
		return data["kind"] != crdKind && (data["kind"] == nil || data["items"] == nil)
	}))
	if err != nil {
		return nil, fmt.Errorf("broken schema file %w", err)
	}
	var offers []offer
	for _, object := range objects {
		if !isCRD(object) {
			continue
		}
		own := offersOf(object, "CRD in "+file)
		if len(own) == 0 {
			return nil, fmt.Errorf("broken schema file %s: %s is not an apiextensions.k8s.io/v1 CRD "+
				"with spec.group, spec.names.kind and spec.versions",
				object.Origin.Locate(nil), object.Ref())
		}
		offers = append(offers, own...)
	}
	return offers, nil
}

// offersOf returns nothing for a CRD that does not say what it defines.
func offersOf(object manifest.Object, label string) []offer {
	kind := kinds.GroupKind{Group: object.Text("spec", "group"), Kind: object.Text("spec", "names", "kind")}
	if kind.Group == "" || kind.Kind == "" || object.Ref().Version() != "v1" {
		return nil
	}
	var offers []offer
	for _, item := range tree.List(object.Data, "spec", "versions") {
		fields, name := tree.Map(item), tree.Text(item, "name")
		offers = append(offers, offer{
			GroupVersionKind: kind.WithVersion(name), label: label, supplied: true, unserved: fields["served"] == false,
			load: sync.OnceValues(func() (*API, error) {
				crd, err := decodeVersion(fields, apiextensionsv1.ResourceScope(object.Text("spec", "scope")))
				if err != nil {
					return nil, fmt.Errorf("broken schema: %s, for %s %s: %w", label, kind.Kind, name, err)
				}
				return &API{Label: label, CRD: crd}, nil
			}),
		})
	}
	return offers
}

func decodeVersion(fields map[string]any, scope apiextensionsv1.ResourceScope) (*CRD, error) {
	var version apiextensionsv1.CustomResourceDefinitionVersion
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &version); err != nil {
		return nil, err
	}
	crd, err := compileCRD(version, scope)
	if err != nil {
		return nil, err
	}
	return crd, crd.checkStructure()
}
