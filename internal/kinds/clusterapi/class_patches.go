package clusterapi

import (
	"slices"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// patches checks those in the spec of a ClusterClass.
func (v *verdict) patches(spec tree.Node) {
	patches := spec.Each("patches[]")
	v.unique(finding.WebhookClusterClass, patches, "name")
	for _, patch := range patches {
		if patch.Text("name") == clusterv1.VariableDefinitionFromInline {
			v.refuse(finding.WebhookClusterClass, patch.At("name"), "is reserved", "")
		}
		v.goTemplate(patch.At("enabledIf"))
		// The webhook takes an empty list for definitions too, and the hub has left that out.
		hasDefinitions := patch.Has("definitions") ||
			v.object.Ref().Version() == v1beta2 && tree.At(v.object.Data, patch.Path.Key("definitions")) != nil
		switch external := patch.At("external"); {
		case hasDefinitions == (external.Value != nil):
			v.refuse(finding.WebhookClusterClass, patch, "must have either definitions or external", "")
		case !hasDefinitions && !external.Has("generatePatchesExtension") && !external.Has("validateTopologyExtension"):
			v.refuse(finding.WebhookClusterClass, external,
				"must name an extension that generates patches or that validates", "")
		}
		for _, definition := range patch.Each("definitions[]") {
			v.patchSelector(definition.At("selector"), spec)
			for _, operation := range definition.Each("jsonPatches[]") {
				v.operation(operation, spec)
			}
		}
	}
}

func (v *verdict) goTemplate(field tree.Node) {
	if field.Value == nil {
		return
	}
	if _, err := parseTemplate(tree.Text(field.Value)); err != nil {
		v.refuse(finding.WebhookClusterClass, field,
			"must be a Go template that parses, with sprig's repeatable functions", "")
	}
}

// patchSelector requires that each part of a selector finds a template.
func (v *verdict) patchSelector(selector, spec tree.Node) {
	match, selectsAny := selector.At("matchResources"), false
	require := func(part tree.Node, blocks []tree.Node) {
		selectsAny = true
		if !slices.ContainsFunc(blocks, func(block tree.Node) bool { return selectsKind(selector, block) }) {
			v.refuse(finding.WebhookClusterClass, part, "finds no template of the selector's apiVersion and kind there", "")
		}
	}
	if part := match.At(infrastructurePart); part.Value == true {
		require(part, spec.Each("infrastructure"))
	}
	if part := match.At(controlPlanePart); part.Value == true {
		require(part, spec.Each("controlPlane controlPlane.machineInfrastructure"))
	}
	for _, part := range workerParts() {
		for _, pattern := range match.Each(part + "Class.names[]") {
			var blocks []tree.Node
			for _, class := range workers(spec, part) {
				if matchesClass(pattern, class) {
					blocks = append(blocks, class.Each("bootstrap infrastructure")...)
				}
			}
			require(pattern, blocks)
		}
	}
	if !selectsAny {
		v.refuse(finding.WebhookClusterClass, match, "must select at least one part of the cluster", "")
	}
}

func (v *verdict) operation(operation, spec tree.Node) {
	op, path := operation.Text("op"), operation.Text("path")
	v.require(operation.At("op"))
	if !strings.HasPrefix(path, "/spec") {
		v.refuse(finding.WebhookClusterClass, operation.At("path"), "must begin with /spec", "")
	}
	for step := range strings.SplitSeq(path, "/") {
		if index, err := strconv.Atoi(step); err == nil && (op != "add" || index != 0) {
			v.refuse(finding.WebhookClusterClass, operation.At("path"),
				"can only add to a list, at its start (0) or at its end (-)", "")
			break
		}
	}
	switch from := operation.At("valueFrom"); {
	case op != "add" && op != "replace":
	case operation.Has("value") == operation.Has("valueFrom"):
		v.refuse(finding.WebhookClusterClass, operation, "must have either value or valueFrom", "")
	case from.Value == nil:
	case from.Has("template") == from.Has("variable"):
		v.refuse(finding.WebhookClusterClass, from, "must have either template or variable", "")
	case from.Has("template"):
		v.goTemplate(from.At("template"))
	case !isDefined(from.Text("variable"), spec):
		v.refuse(finding.WebhookClusterClass, from.At("variable"), "names no variable of this class, and no built-in one", "")
	}
}

func isDefined(reference string, spec tree.Node) bool {
	if builtin, isBuiltin := strings.CutPrefix(reference, "builtin."); isBuiltin {
		// A cluster of which nothing is known has every built-in variable, without its value.
		part, _, _ := strings.Cut(builtin, ".")
		_, found := tree.Path(builtin).Get((&Cluster{Member: &kinds.Member{}}).builtins(clusterPart{name: part}))
		return found
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(reference, "[", "."), ".")
	return indexOf(spec.Each("variables[]"), "name", name) >= 0
}
