package clusterapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	jsonpatch "github.com/evanphx/json-patch"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// templateID names the template of a block of the class.
func (c *Cluster) templateID(block tree.Node) manifest.ID {
	return target(block.Get("templateRef"), c.class.member.ID.Namespace)
}

// templateCopy is a template with the patches of its class applied, as one part of a cluster gets it.
type templateCopy struct {
	// member is nil if the copy cannot be known, and err then says why.
	member *kinds.Member
	err    error
	// isConverted tells that the class names another API version than Git has, so its patches meet other fields.
	isConverted bool
	faults      []finding.Finding
}

// patched returns the copy of the template that a block of the class names.
func (c *Cluster) patched(block tree.Node, p clusterPart) templateCopy {
	member, class := c.set.Resolve(c.templateID(block)), c.class.member.ID
	if member == nil {
		return templateCopy{err: fmt.Errorf("%s is not among the objects", c.templateID(block))}
	}
	document, _ := json.Marshal(member.Data) // It was decoded from YAML.
	result := templateCopy{isConverted: member.Ref().APIVersion != block.Text("templateRef.apiVersion")}
	isExact := !result.isConverted && isStoredAsWritten(member)
	variables := c.variables(p)
	for _, patch := range c.class.spec.Each("patches[]") {
		if patch.Has("external.generatePatchesExtension") {
			return templateCopy{err: fmt.Errorf("the patch %s of %s calls an extension", patch.Text("name"), class)}
		}
		for _, definition := range patch.Each("definitions[]") {
			if selector := definition.At("selector"); !selectsKind(selector, block) || !selectsPart(selector, p) {
				continue
			}
			var err error
			if document, err = applyPatch(document, patch.Text("enabledIf"), definition, variables, isExact); err != nil {
				result.err = fmt.Errorf("the patch %s of %s does not apply to %s", patch.Text("name"), class, member.ID)
				result.faults = []finding.Finding{c.patchFault(p, result.err, err, isExact)}
				return result
			}
		}
	}
	patched := *member
	patched.Data = nil
	if result.err = utiljson.Unmarshal(document, &patched.Data); result.err == nil {
		result.member = &patched
	}
	return result
}

func applyPatch(
	document []byte, condition string, definition tree.Node, variables map[string]any, isExact bool,
) ([]byte, error) {
	if condition != "" {
		if enabled, err := evaluate(condition, variables); err != nil || enabled != true {
			return document, err
		}
	}
	var operations []map[string]any
	for _, step := range definition.Each("jsonPatches[]") {
		value, err := patchValue(step, variables)
		if err != nil {
			return nil, err
		}
		op, at := step.Text("op"), step.Text("path")
		// Our release of the library replaces an absent field, and Cluster API's does not. Neither removes one.
		if op == "replace" && isExact && !slices.Contains(strings.Fields(fieldsWithDefaults), path.Base(at)) {
			operations, op = append(operations, map[string]any{"op": "remove", "path": at}), "add"
		}
		operations = append(operations, map[string]any{"op": op, "path": at, "value": value})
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

func patchValue(step tree.Node, variables map[string]any) (any, error) {
	switch {
	case !step.Has("valueFrom"):
		return step.Get("value"), nil
	case step.Has("valueFrom.template"):
		return evaluate(step.Text("valueFrom.template"), variables)
	}
	value := tree.At(variables, tree.Path(step.Text("valueFrom.variable")))
	if value == nil {
		return nil, errors.New("the variable has no value")
	}
	return value, nil
}

// sprigTemplate is there to be cloned, which takes less time than to add the functions to a new one.
var sprigTemplate = sync.OnceValue(func() *template.Template {
	return template.New("").Funcs(sprig.HermeticTxtFuncMap())
})

func parseTemplate(text string) (*template.Template, error) {
	return template.Must(sprigTemplate().Clone()).Parse(text)
}

// evaluate runs a template, and reads its output as YAML.
func evaluate(text string, variables map[string]any) (value any, err error) {
	parsed, err := parseTemplate(text)
	if err != nil {
		return nil, err
	}
	// Cluster API hands its templates every number as a float. The copy also keeps sprig's set from changing ours.
	data := tree.Rewrite(nil, variables, func(_ tree.Place, value any) any {
		if number, isWhole := value.(int64); isWhole {
			return float64(number)
		}
		return value
	})
	var output bytes.Buffer
	if err := parsed.Execute(&output, data); err != nil {
		return nil, err
	}
	err = yaml.Unmarshal(output.Bytes(), &value)
	return value, err
}

// selectsKind tells whether a selector has the apiVersion and the kind of the template that a block of a class names.
func selectsKind(selector, block tree.Node) bool {
	return block.Has("templateRef") && block.Text("templateRef.kind") == selector.Text("kind") &&
		block.Text("templateRef.apiVersion") == selector.Text("apiVersion")
}

func selectsPart(selector tree.Node, p clusterPart) bool {
	match, matches := selector.At("matchResources"), func(pattern tree.Node) bool { return matchesClass(pattern, p.class) }
	return match.Get(p.name) == true || slices.ContainsFunc(match.Each(p.name+"Class.names[]"), matches)
}

// matchesClass compares the name of a class of workers with a pattern, which may begin or end with a star.
func matchesClass(pattern, class tree.Node) bool {
	text, name := tree.Text(pattern.Value), class.Text("class")
	if suffix, found := strings.CutPrefix(text, "*"); found {
		return strings.HasSuffix(name, suffix)
	}
	if prefix, found := strings.CutSuffix(text, "*"); found {
		return strings.HasPrefix(name, prefix)
	}
	return text == name
}

// variables returns what the patches of a part can read.
func (c *Cluster) variables(p clusterPart) map[string]any {
	values := map[string]any{}
	for name, d := range c.class.definitions {
		values[name] = d.defaulted(nil)
	}
	for _, variable := range slices.Backward(c.given(p)) {
		name := variable.Text("name")
		values[name] = c.class.definitions[name].defaulted(variable.Get("value"))
	}
	values["builtin"] = c.builtins(p)
	return values
}

func (c *Cluster) builtins(p clusterPart) map[string]any {
	// The names that Cluster API generates are not in Git. They stay the same from one revision to the next, so a
	// stand-in serves as well.
	const generated = "generated-name"
	type fields = map[string]any
	class, network, version := classID(c.Member), c.hub.At("spec.clusterNetwork"), withV(c.topology.Get("version"))
	builtins := fields{"cluster": fields{
		"name": c.ID.Name, "namespace": c.ID.Namespace, "uid": generated, "metadata": mergedMetadata(c.hub),
		"topology": fields{
			"version": version, "class": class.Name, "classNamespace": class.Namespace,
			"classRef": fields{"name": class.Name, "namespace": class.Namespace},
		},
		"network": fields{
			"serviceDomain": network.Text("serviceDomain"),
			"services":      network.Get("services.cidrBlocks"),
			"pods":          network.Get("pods.cidrBlocks"),
		},
	}}
	own := fields{
		"name": generated, "version": version, "replicas": p.own.Get("replicas"), "metadata": mergedMetadata(p.class, p.own),
	}
	switch p.name {
	case controlPlanePart:
		put(own, "machineTemplate.infrastructureRef.name", generated)
		builtins[p.name] = own
	case deploymentPart, poolPart:
		own["topologyName"], own["class"] = p.own.Text("name"), p.own.Text("class")
		put(own, "bootstrap.configRef.name", generated)
		put(own, "infrastructureRef.name", generated)
		builtins[p.name] = own
	}
	return builtins
}

// mergedMetadata returns the labels and annotations of some blocks, those of a later one over those of an earlier.
func mergedMetadata(blocks ...tree.Node) map[string]any {
	labels, annotations := map[string]any{}, map[string]any{}
	for _, block := range blocks {
		maps.Copy(labels, tree.Map(block.Value, "metadata", "labels"))
		maps.Copy(annotations, tree.Map(block.Value, "metadata", "annotations"))
	}
	return map[string]any{"labels": labels, "annotations": annotations}
}
