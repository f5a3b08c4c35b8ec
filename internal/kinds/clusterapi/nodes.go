package clusterapi

import (
	"fmt"
	"iter"
	"maps"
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
	for _, g := range groupsOf(set, nil) {
		written, _ := labelled(g.fields, "version")
		for _, config := range g.configs() {
			findings = append(findings, labelFaults(config)...)
			if version := parseVersion(tree.Text(written.value)); version != nil {
				findings = append(findings, flagFaults(config, g, version)...)
			}
		}
	}
	return kinds.Distinct(findings)
}

// configs returns the objects that hold the group's kubeadm config.
func (g *group) configs() []*kinds.Member {
	var configs []*kinds.Member
	if g.kubeadm != nil {
		configs = append(configs, g.kubeadm.member)
	}
	for _, t := range g.templates {
		if t.member != nil && t.member.ID.Group == bootstrapGroup {
			configs = append(configs, t.member)
		}
	}
	return configs
}

// argument is one flag that kubeadm hands to a component.
type argument struct {
	path        manifest.Path
	name, value string
}

// arguments yields a component's flags from the map of v1beta1, or from the list of v1beta2.
func arguments(config *kinds.Member, c component) iter.Seq[argument] {
	var found []argument
	for _, root := range kubeadmRoots() {
		for _, place := range c.places {
			for path, written := range tree.Match(config.Data, root+place) {
				for _, name := range slices.Sorted(maps.Keys(tree.Map(written))) {
					found = append(found, argument{path.Key(name), name, tree.Text(written, name)})
				}
				for i, item := range tree.List(written) {
					found = append(found, argument{path.Index(i), tree.Text(item, "name"), tree.Text(item, "value")})
				}
			}
		}
	}
	return slices.Values(found)
}

func flagFaults(config *kinds.Member, g *group, version *semver.Version) []finding.Finding {
	var findings []finding.Finding
	for _, c := range components() {
		for arg := range arguments(config, c) {
			// Workers run only the kubelet, and kubeadm only joins them.
			isUsed := g.kubeadm != nil || slices.Contains(arg.path, manifest.Step{Key: "joinConfiguration"})
			if minor, isGone := c.removal(arg.name); isUsed && isGone && version.Major() == 1 && version.Minor() >= minor {
				findings = append(findings, config.Attach(finding.Finding{
					Code: finding.RemovedFlag, Path: arg.path, Refusal: finding.Never,
					Message: fmt.Sprintf("%s 1.%d and later have no flag --%s, and do not start with it", c.name, minor, arg.name),
					Hint:    "remove it; " + g.member.ID.String() + " asks for such a version",
				}))
			}
		}
	}
	return findings
}

func labelFaults(config *kinds.Member) []finding.Finding {
	var findings []finding.Finding
	for arg := range arguments(config, kubelet()) {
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
