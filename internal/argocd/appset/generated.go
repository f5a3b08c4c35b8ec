package appset

import (
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Generated is one Application of a set.
type Generated struct {
	Name string
	// JSON is the Application, and Patch the templatePatch as it was applied to it.
	JSON, Patch []byte
	// GeneratorTemplate is the path in the set at which its generator may have a template of its own.
	GeneratorTemplate manifest.Path
}

// Object returns the Application. Its origin leads to the lines of the set that made it.
func (g Generated) Object(set manifest.Object) manifest.Object {
	object := manifest.Object{Origin: &templateOrigin{set, g}}
	_ = kjson.Unmarshal(g.JSON, &object.Data) // Expand encoded it
	return object
}

type templateOrigin struct {
	set       manifest.Object
	generated Generated
}

func (o *templateOrigin) Locate(field manifest.Path) manifest.Position {
	written, _ := o.generated.GeneratorTemplate.Get(o.set.Data)
	own, _ := written.(map[string]any)
	at := appTemplate{own: own, ownAt: o.generated.GeneratorTemplate}.pathOf(field)

	var patch any
	_ = kjson.Unmarshal(o.generated.Patch, &patch) // Expand encoded it
	patched, _ := field.Get(patch)
	_, isMap := patched.(map[string]any)
	_, inTemplate := at.Get(o.set.Data)
	if patched != nil && (!isMap || !inTemplate) {
		at = patchPath()
	}
	return o.set.Origin.Locate(at)
}
