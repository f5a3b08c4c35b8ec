package apiserver

import (
	"encoding/json"
	"errors"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Merge returns what becomes of the stored object when before was applied to it last, and after is applied now.
// What the server has added stays, unless the object is replaced.
func (e Endpoint) Merge(stored, before, after map[string]any, way apply.Way) (map[string]any, error) {
	if way == apply.Replace {
		return after, nil
	}
	versioned, err := scheme().New(e.kind)
	if err != nil {
		return nil, err
	}
	keys, err := strategicpatch.NewPatchMetaFromStruct(versioned)
	if err != nil {
		return nil, err
	}
	var texts [3][]byte
	for i, data := range []map[string]any{before, after, stored} {
		if texts[i], err = json.Marshal(data); err != nil {
			return nil, err
		}
	}
	const overwrite = true
	text, err := strategicpatch.CreateThreeWayMergePatch(texts[0], texts[1], texts[2], keys, overwrite)
	if err != nil {
		return nil, err
	}
	var patch, live map[string]any
	if err := errors.Join(kjson.Unmarshal(text, &patch), kjson.Unmarshal(texts[2], &live)); err != nil {
		return nil, err
	}
	if way == apply.ServerSide {
		keepDefaults(patch)
	}
	return strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(live, patch, keys)
}

// keepDefaults makes kubectl's patch act as server-side apply does. When one of several alternatives is chosen,
// such as a Deployment's strategy, kubectl clears the defaults of the others, and server-side apply leaves them.
func keepDefaults(patch map[string]any) {
	manifest.Walk(patch, func(_ manifest.Path, value any) { delete(tree.Map(value), "$retainKeys") })
}
