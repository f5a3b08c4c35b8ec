package catalog

import (
	"bytes"
	"cmp"
	"errors"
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

// addCRDs indexes a file and tells whether it has a CRD. CRDs run to megabytes, so a file whose kinds can
// be told at a glance is parsed only when one of them is needed.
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
	docs, syntaxErr := manifest.Decode(file, text)
	objects, err := manifest.Objects(slices.DeleteFunc(docs, func(doc manifest.Document) bool {
		data, _ := doc.Value.(map[string]any)
		return data["kind"] != crdKind && (data["kind"] == nil || data["items"] == nil)
	}))
	if err = cmp.Or(syntaxErr, err); err != nil {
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
		name := tree.Text(item, "name")
		offers = append(offers, offer{
			GroupVersionKind: kind.WithVersion(name), label: label, supplied: true,
			unserved: tree.Get(item, "served") == false,
			load: sync.OnceValues(func() (API, error) {
				crd := &CRD{
					ClusterScoped: object.Text("spec", "scope") == "Cluster",
					HasStatus:     tree.Map(item, "subresources", "status") != nil,
					ReplicasPath:  tree.Text(item, "subresources", "scale", "specReplicasPath"),
				}
				if err := crd.decode(tree.Map(item, "schema", "openAPIV3Schema")); err != nil {
					return API{}, fmt.Errorf("broken schema: %s, for %s %s: %w", label, kind.Kind, name, err)
				}
				return API{CRD: crd}, nil
			}),
		})
	}
	return offers
}

func (c *CRD) decode(schema map[string]any) error {
	if schema == nil {
		return errors.New("it has no schema.openAPIV3Schema")
	}
	c.props = &apiextensionsv1.JSONSchemaProps{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(schema, c.props); err != nil {
		return err
	}
	return c.compileSupplied()
}
