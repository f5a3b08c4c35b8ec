package catalog

import (
	"encoding/json"
	"path"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kinds "k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
)

var kubeconformName = lazy.Regexp(`^([A-Za-z][A-Za-z0-9]*)_(v\d+(?:(?:alpha|beta)\d+)?)\.json$`)

// addKubeconform indexes a file that is named group/kind_version.json, without reading it. A directory that is
// not named as a group is, with a dot, stands for the group of any custom resource.
func (c *Catalog) addKubeconform(files Files, name string) bool {
	if !strings.HasSuffix(name, ".json") {
		return false
	}
	parts := kubeconformName().FindStringSubmatch(path.Base(name))
	if parts == nil {
		return false
	}
	gvk := kinds.GroupVersionKind{Kind: parts[1], Version: parts[2]}
	if dir := path.Base(path.Dir(name)); strings.Contains(strings.Trim(dir, "."), ".") {
		gvk.Group = dir
	}
	load := sync.OnceValues(func() (API, error) {
		text, err := files.ReadText(name)
		if err != nil {
			return API{}, err
		}
		return compileKubeconform(files, name, text)
	})
	c.addOffer(offer{GroupVersionKind: gvk, label: files.Display(name), loose: true, load: load})
	return true
}

// compileKubeconform takes nil for the files of a schema that was fetched. Its name is then its URL.
func compileKubeconform(files Files, name string, text []byte) (API, error) {
	if crd := restoreCRD(text); crd != nil {
		return API{CRD: crd}, nil
	}
	compiled, err := compileJSON(files, name, text)
	return API{JSON: compiled}, err
}

// restoreCRD undoes what made a kubeconform schema of a CRD, so that its list types and CEL rules count again.
// It returns nil for a schema that no CRD could have.
func restoreCRD(text []byte) *CRD {
	var props apiextensionsv1.JSONSchemaProps
	if strict, err := strictjson.UnmarshalStrict(text, &props); err != nil || len(strict) > 0 {
		return nil
	}
	props.Schema = ""
	// The conversion leaves the top level open, though the API server does not.
	if _, complete := props.Properties["apiVersion"]; complete && props.AdditionalProperties == nil {
		props.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{}
	}
	if !restore(&props) {
		return nil
	}
	delete(props.Properties, "metadata")
	crd := &CRD{props: &props, HasStatus: true}
	if crd.compileSupplied() != nil {
		return nil
	}
	return crd
}

// restore turns JSON Schema's open objects, and its closed ones, into a CRD's.
func restore(p *apiextensionsv1.JSONSchemaProps) (ok bool) {
	switch values := p.AdditionalProperties; {
	case values == nil && p.Type == "object" || values != nil && values.Allows && values.Schema == nil:
		p.AdditionalProperties, p.XPreserveUnknownFields = nil, new(true)
	case values != nil && !values.Allows:
		p.AdditionalProperties = nil
	case values != nil && !restore(values.Schema):
		return false
	}
	for name, property := range p.Properties {
		if !restore(&property) {
			return false
		}
		p.Properties[name] = property
	}
	// The decoder of items does not refuse unknown keywords, but it keeps $ref, which a CRD must not have.
	return p.Ref == nil && (p.Items == nil || p.Items.Schema != nil && restore(p.Items.Schema))
}

func rawJSON(value any) *apiextensionsv1.JSON {
	text, _ := json.Marshal(value) // the value was decoded from JSON
	return &apiextensionsv1.JSON{Raw: text}
}
