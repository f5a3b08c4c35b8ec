package clusterapi

import (
	"slices"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// patches judges the patches of a ClusterClass.
func (v *verdict) patches(class *clusterv1.ClusterClassSpec) {
	list := manifest.Keys("spec", "patches")
	unique(v, finding.WebhookClusterClass, list, "name", class.Patches,
		func(p clusterv1.ClusterClassPatch) string { return p.Name })
	for i, patch := range class.Patches {
		path := list.Index(i)
		if patch.Name == clusterv1.VariableDefinitionFromInline {
			v.refuse(finding.WebhookClusterClass, path.Key("name"), "is reserved", "")
		}
		v.goTemplate(path.Key("enabledIf"), patch.EnabledIf)
		switch external := patch.External; {
		case (patch.Definitions == nil) == (external == nil):
			v.refuse(finding.WebhookClusterClass, path, "must have either definitions or external", "")
		case external != nil && external.GeneratePatchesExtension == "" && external.ValidateTopologyExtension == "":
			v.refuse(finding.WebhookClusterClass, path.Key("external"),
				"must name an extension that generates patches or that validates", "")
		}
		for j, definition := range patch.Definitions {
			own := path.Key("definitions").Index(j)
			v.patchSelector(own.Key("selector"), definition.Selector, class)
			for k, operation := range definition.JSONPatches {
				v.operation(own.Key("jsonPatches").Index(k), operation, class.Variables)
			}
		}
	}
}

func (v *verdict) goTemplate(path manifest.Path, text string) {
	if text == "" {
		return
	}
	if _, err := parseTemplate(text); err != nil {
		v.refuse(finding.WebhookClusterClass, path,
			"must be a Go template that parses, with sprig's repeatable functions", "")
	}
}

// patchSelector requires that each part of a selector finds a template.
func (v *verdict) patchSelector(
	path manifest.Path, selector clusterv1.PatchSelector, class *clusterv1.ClusterClassSpec,
) {
	const unmatched = "finds no template of the selector's apiVersion and kind there"
	path = path.Key("matchResources")
	wanted := selector.MatchResources
	if isTrue(wanted.InfrastructureCluster) && !selectsKind(selector, class.Infrastructure.TemplateRef) {
		v.refuse(finding.WebhookClusterClass, path.Key("infrastructureCluster"), unmatched, "")
	}
	plane := class.ControlPlane
	if isTrue(wanted.ControlPlane) && !selectsKind(selector, plane.TemplateRef, plane.MachineInfrastructure.TemplateRef) {
		v.refuse(finding.WebhookClusterClass, path.Key("controlPlane"), unmatched, "")
	}
	selectsAny := isTrue(wanted.InfrastructureCluster) || isTrue(wanted.ControlPlane)
	for _, sort := range []string{deploymentSort, poolSort} {
		for i, pattern := range classPatterns(wanted, sort) {
			selectsAny = true
			found := slices.ContainsFunc(workerClasses(class), func(workers workerClass) bool {
				return workers.sort == sort && matchesClass(pattern, workers.name) &&
					selectsKind(selector, workers.bootstrap, workers.infrastructure)
			})
			if !found {
				v.refuse(finding.WebhookClusterClass, at(path, sort+"Class.names").Index(i), unmatched, "")
			}
		}
	}
	if !selectsAny {
		v.refuse(finding.WebhookClusterClass, path, "must select at least one part of the cluster", "")
	}
}

func (v *verdict) operation(
	path manifest.Path, operation clusterv1.JSONPatch, variables []clusterv1.ClusterClassVariable,
) {
	v.require(path.Key("op"), operation.Op)
	if !strings.HasPrefix(operation.Path, "/spec") {
		v.refuse(finding.WebhookClusterClass, path.Key("path"), "must begin with /spec", "")
	}
	for step := range strings.SplitSeq(operation.Path, "/") {
		if index, err := strconv.Atoi(step); err == nil && (operation.Op != "add" || index != 0) {
			v.refuse(finding.WebhookClusterClass, path.Key("path"),
				"can only add to a list, at its start (0) or at its end (-)", "")
			break
		}
	}
	from := operation.ValueFrom
	switch {
	case operation.Op != "add" && operation.Op != "replace":
	case (operation.Value == nil) == (from == nil):
		v.refuse(finding.WebhookClusterClass, path, "must have either value or valueFrom", "")
	case from == nil:
	case (from.Template == "") == (from.Variable == ""):
		v.refuse(finding.WebhookClusterClass, path.Key("valueFrom"), "must have either template or variable", "")
	case from.Template != "":
		v.goTemplate(at(path, "valueFrom.template"), from.Template)
	case !isDefined(from.Variable, variables):
		v.refuse(finding.WebhookClusterClass, at(path, "valueFrom.variable"),
			"names no variable of this class, and no built-in one", "")
	}
}

func isDefined(reference string, variables []clusterv1.ClusterClassVariable) bool {
	if builtin, isBuiltin := strings.CutPrefix(reference, "builtin."); isBuiltin {
		_, found := tree.Path(builtin).Get(everyBuiltin())
		return found
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(reference, "[", "."), ".")
	return slices.ContainsFunc(variables, func(v clusterv1.ClusterClassVariable) bool { return v.Name == name })
}
