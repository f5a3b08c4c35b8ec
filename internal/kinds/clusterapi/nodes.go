package clusterapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"
	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// nodeFaults finds the arguments with which a component on a machine does not start.
func nodeFaults(set *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, member := range slices.Concat(
		set.OfKind(bootstrapGroup, configKind), set.OfKind(bootstrapGroup, configTemplateKind),
		set.OfKind(controlPlaneGroup, controlPlaneKind), set.OfKind(controlPlaneGroup, controlPlaneTemplateKind),
	) {
		findings = append(findings, labelFaults(member)...)
	}
	// A group tells the version, and in a topology it has its config with the patches applied.
	for _, g := range groupsOf(set) {
		for _, config := range g.configs() {
			findings = append(findings, labelFaults(config)...)
			if version := parseVersion(g.Version()); version != nil {
				findings = append(findings, flagFaults(config, g, version)...)
			}
		}
	}
	return kinds.Distinct(findings)
}

// MustPass tells whether the group is a control plane on whose machines kubeadm insists on a preflight check.
func (g *Group) MustPass(check string) bool {
	ignores := func(role string) bool {
		names := g.kubeadm.config().Each(role + ".nodeRegistration.ignorePreflightErrors[]")
		return slices.ContainsFunc(names, func(name tree.Node) bool {
			return strings.EqualFold(tree.Text(name.Value), check) || strings.EqualFold(tree.Text(name.Value), "all")
		})
	}
	// Every machine but a cluster's first joins.
	return g.kubeadm != nil && !ignores("joinConfiguration") && (g.Max > 1 || !ignores("initConfiguration"))
}

// argument is one flag that kubeadm hands to a component.
type argument struct {
	path        manifest.Path
	name, value string
}

// arguments returns a component's flags from the map of v1beta1, or from the list of v1beta2.
func arguments(config *kinds.Member, c component) []argument {
	var found []argument
	for _, place := range inKubeadm(config.Object, c.places) {
		for _, entry := range place.Fields() {
			found = append(found, argument{entry.Path, entry.Name(), tree.Text(entry.Value)})
		}
		for _, item := range place.Items() {
			found = append(found, argument{item.Path, item.Text("name"), item.Text("value")})
		}
	}
	return found
}

func flagFaults(config *kinds.Member, g *Group, version *semver.Version) []finding.Finding {
	var findings []finding.Finding
	for _, c := range components() {
		for _, arg := range arguments(config, c) {
			// Workers run only the kubelet, and kubeadm only joins them.
			isUsed := g.kubeadm != nil || slices.Contains(arg.path, manifest.Step{Key: "joinConfiguration"})
			if minor, isGone := c.removal(arg.name); isUsed && isGone && version.Major() == 1 && version.Minor() >= minor {
				findings = append(findings, config.Attach(finding.Finding{
					Code: finding.RemovedFlag, Path: arg.path, Refusal: finding.Never,
					Message: fmt.Sprintf("%s 1.%d and later have no flag --%s, and do not start with it", c.name, minor, arg.name),
					Hint:    "remove it; " + g.Member.ID.String() + " asks for such a version",
				}))
			}
		}
	}
	return findings
}

func labelFaults(config *kinds.Member) []finding.Finding {
	var findings []finding.Finding
	for _, arg := range arguments(config, kubelet()) {
		if arg.name != "node-labels" || sops.IsStandIn(arg.value) {
			continue
		}
		for label := range strings.SplitSeq(strings.Trim(arg.value, `"'`), ",") {
			if problem, hint := labelProblem(label); problem != "" {
				findings = append(findings, config.Attach(finding.Finding{
					Code: finding.NeverWorks, Path: arg.path, Hint: hint, Refusal: finding.Never,
					Message: "--node-labels has a label " + problem + ", so the kubelet does not start",
				}))
			}
		}
	}
	return findings
}

// labelProblem says why the kubelet refuses one key=value, or returns "".
func labelProblem(label string) (problem, hint string) {
	key, value, hasValue := strings.Cut(label, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	domain, _, hasDomain := strings.Cut("."+key, "/")
	isReserved := hasDomain && (strings.HasSuffix(domain, ".kubernetes.io") || strings.HasSuffix(domain, ".k8s.io"))
	// cloud-init, or a command before kubeadm, may fill in a part.
	isFinal := !strings.ContainsAny(label, "{}$%<`") && label != ""
	switch {
	case isReserved && !kubeletapis.IsKubeletLabel(key):
		return "below kubernetes.io or k8s.io that a node may not give itself",
			"use node.kubernetes.io or a domain of your own; for a role, label the Machine, and Cluster API hands that on"
	case isFinal && (!hasValue || len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) > 0):
		return "that is no valid key=value", "separate the labels with commas, and keep to the letters that labels allow"
	}
	return "", ""
}
