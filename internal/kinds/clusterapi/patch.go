package clusterapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	jsonpatch "github.com/evanphx/json-patch"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// patched returns a template of the class with the class's patches applied, as one part of the cluster gets it.
// The error says why that cannot be known.
func (t topology) patched(ref templateRef, p part) (*kinds.Member, error) {
	member := t.set.Resolve(t.templateID(ref))
	if member == nil {
		return nil, fmt.Errorf("%s is not among the objects", t.templateID(ref))
	}
	document, err := json.Marshal(member.Data)
	if err != nil {
		return nil, err
	}
	variables := t.variables(p)
	for _, patch := range t.class.Spec.Patches {
		if patch.External != nil && patch.External.GeneratePatchesExtension != "" {
			return nil, fmt.Errorf("the patch %s of %s calls an extension", patch.Name, t.classMember.ID)
		}
		for _, definition := range patch.Definitions {
			if !selectsKind(definition.Selector, ref) || !p.selectedBy(definition.Selector.MatchResources) {
				continue
			}
			// The cause is left out, since it may quote a value.
			if document, err = applyPatch(document, patch.EnabledIf, definition.JSONPatches, variables); err != nil {
				return nil, fmt.Errorf("the patch %s of %s does not apply to %s", patch.Name, t.classMember.ID, member.ID)
			}
		}
	}
	result := *member
	result.Data = nil
	if err := utiljson.Unmarshal(document, &result.Data); err != nil {
		return nil, err
	}
	return &result, nil
}

func applyPatch(
	document []byte, condition string, steps []clusterv1.JSONPatch, variables map[string]any,
) ([]byte, error) {
	if condition != "" {
		if enabled, err := evaluate(condition, variables); err != nil || enabled != true {
			return document, err
		}
	}
	var operations []map[string]any
	for _, step := range steps {
		value, err := patchValue(step, variables)
		if err != nil {
			return nil, err
		}
		operations = append(operations, map[string]any{"op": step.Op, "path": step.Path, "value": value})
	}
	text, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(text)
	if err != nil {
		return nil, err
	}
	return patch.Apply(document)
}

func patchValue(step clusterv1.JSONPatch, variables map[string]any) (any, error) {
	switch from := step.ValueFrom; {
	case from == nil:
		return plain(step.Value), nil
	case from.Template != "":
		return evaluate(from.Template, variables)
	}
	value := tree.At(variables, tree.Path(step.ValueFrom.Variable))
	if value == nil {
		return nil, errors.New("the variable has no value")
	}
	return value, nil
}

func parseTemplate(text string) (*template.Template, error) {
	return template.New("").Funcs(sprig.HermeticTxtFuncMap()).Parse(text)
}

// evaluate runs a template, and reads its output as YAML.
func evaluate(text string, variables map[string]any) (any, error) {
	parsed, err := parseTemplate(text)
	if err != nil {
		return nil, err
	}
	// Cluster API hands its templates every number as a float. The copy also keeps sprig's set from changing ours.
	var data map[string]any
	encoded, err := json.Marshal(variables)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(encoded, &data); err != nil {
		return nil, err
	}
	var output bytes.Buffer
	if err := parsed.Execute(&output, data); err != nil {
		return nil, err
	}
	var value any
	err = yaml.Unmarshal(output.Bytes(), &value)
	return value, err
}

// selectsKind tells whether a selector has the apiVersion and the kind of any of the templates.
func selectsKind(selector clusterv1.PatchSelector, refs ...templateRef) bool {
	return slices.ContainsFunc(refs, func(ref templateRef) bool {
		return ref.IsDefined() && ref.Kind == selector.Kind && ref.APIVersion == selector.APIVersion
	})
}

// classPatterns returns the names by which a selector picks classes of one sort of workers.
func classPatterns(match clusterv1.PatchSelectorMatch, sort string) []string {
	switch {
	case sort == deploymentSort && match.MachineDeploymentClass != nil:
		return match.MachineDeploymentClass.Names
	case sort == poolSort && match.MachinePoolClass != nil:
		return match.MachinePoolClass.Names
	}
	return nil
}

// matchesClass compares a name with a pattern, which may begin or end with a star.
func matchesClass(pattern, name string) bool {
	if suffix, found := strings.CutPrefix(pattern, "*"); found {
		return strings.HasSuffix(name, suffix)
	}
	if prefix, found := strings.CutSuffix(pattern, "*"); found {
		return strings.HasPrefix(name, prefix)
	}
	return pattern == name
}
