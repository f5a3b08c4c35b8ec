package appset

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func patchPath() manifest.Path { return manifest.Keys("spec", "templatePatch") }

// patch fills in the set's templatePatch and applies it. It returns the new Application and the patch.
func (e *expansion) patch(application map[string]any, params parameters) (patched, patch map[string]any, err error) {
	text, err := e.filler.text(*e.spec.TemplatePatch, params)
	if err != nil {
		return nil, nil, err
	}
	if yaml.Unmarshal([]byte(text), &patch) != nil {
		if _, err := manifest.Decode("its output", []byte(text)); err != nil {
			return nil, nil, err
		}
		return nil, nil, errors.New("its output is not a map")
	}
	// The library changes both of its arguments.
	patched, err = strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(
		runtime.DeepCopyJSON(application), runtime.DeepCopyJSON(patch), patchRules(""))
	if err != nil {
		return nil, nil, err
	}
	// A patch cannot move an Application to another project.
	if spec, isMap := patched["spec"].(map[string]any); isMap {
		spec["project"] = manifest.Object{Data: application}.Text("spec", "project")
	}
	return patched, patch, checkTypes(patched)
}

// checkTypes refuses a patched Application that Argo CD could not decode. A patch is text to the set's own schema,
// so nothing else would notice.
func checkTypes(application map[string]any) error {
	// The schema says nothing of metadata.
	if err := argocd.Recode(application, new(metav1.PartialObjectMetadata)); err != nil {
		return err
	}
	found, err := validate.Inspect([]manifest.Object{{Data: application, Origin: manifest.Position{}}}, validate.Options{})
	for _, f := range found.Findings {
		if f.Code == finding.WrongType {
			return fmt.Errorf("%s: %s", f.Path, f.Message)
		}
	}
	return err
}

// patchRules says how a strategic merge patch treats the fields of an Application. Its value is the name of the
// field that the patch has reached. Maps are merged, and all lists but the finalizers are replaced.
type patchRules string

func (r patchRules) Name() string { return string(r) }

func (r patchRules) LookupPatchMetadataForStruct(
	key string,
) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	if r == "valuesObject" {
		return nil, strategicpatch.PatchMeta{}, fmt.Errorf(
			"valuesObject.%s is in the template too, and Argo CD cannot merge a map or list there; set it in one place",
			key)
	}
	return patchRules(key), strategicpatch.PatchMeta{}, nil
}

func (r patchRules) LookupPatchMetadataForSlice(
	key string,
) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	inner, meta, err := r.LookupPatchMetadataForStruct(key)
	if r == "metadata" && key == "finalizers" {
		meta.SetPatchStrategies([]string{"merge"})
	}
	return inner, meta, err
}
