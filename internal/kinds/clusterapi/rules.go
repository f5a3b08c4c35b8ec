package clusterapi

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// This file has the rules that several kinds share.

// labelName refuses the name of an object whose machines carry that name in a label.
func (v *verdict) labelName(name tree.Node) {
	if len(tree.Text(name.Value)) > validation.LabelValueMaxLength {
		v.refuse(finding.WebhookName, name, "must have at most 63 characters, since Cluster API puts it in a label", "")
	}
}

// metadata checks the labels and annotations that an object hands on to others.
func (v *verdict) metadata(metadata tree.Node) {
	validate := func(entry tree.Node, one clusterv1.ObjectMeta) {
		for _, err := range one.Validate(nil) {
			v.refuse(finding.WebhookMetadata, entry, err.Detail, "")
		}
	}
	for _, entry := range metadata.At("labels").Fields() {
		validate(entry, clusterv1.ObjectMeta{Labels: map[string]string{entry.Name(): tree.Text(entry.Value)}})
	}
	for _, entry := range metadata.At("annotations").Fields() {
		validate(entry, clusterv1.ObjectMeta{Annotations: map[string]string{entry.Name(): tree.Text(entry.Value)}})
	}
}

// annotation returns one annotation of an object, or of a group in a topology or a class.
func annotation(of tree.Node, key string) tree.Node { return of.At("metadata.annotations").Key(key) }

// parseVersion reads a version of Kubernetes, or returns nil. The webhooks add a missing v.
func parseVersion(text string) *semver.Version {
	version, _ := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return version
}

// isOlder disregards a version's pre-release and build, as Cluster API does.
func isOlder(a, b *semver.Version) bool {
	return slices.Compare([]uint64{a.Major(), a.Minor(), a.Patch()}, []uint64{b.Major(), b.Minor(), b.Patch()}) < 0
}

func (v *verdict) version(version tree.Node) {
	if v.require(version) && parseVersion(tree.Text(version.Value)) == nil {
		v.refuse(finding.WebhookVersion, version, "must be a whole version, such as v1.33.2", "")
	}
}

// minorStep refuses an upgrade that skips a minor version.
func (v *verdict) minorStep(old string, version tree.Node) {
	from, to := parseVersion(old), parseVersion(tree.Text(version.Value))
	if from != nil && to != nil && !isOlder(to, semver.New(from.Major(), from.Minor()+2, 0, "", "")) {
		const hint = "upgrade by one minor version, let the rollout end, and then go on"
		v.refuse(finding.WebhookVersion, version, "cannot rise by more than one minor version at a time", hint)
	}
}

func (v *verdict) countOrPercentage(code finding.Code, field tree.Node) {
	if text, isText := field.Value.(string); isText {
		if _, err := intstr.GetScaledValueFromIntOrPercent(new(intstr.FromString(text)), 0, false); err != nil {
			v.refuse(code, field, "must be a number without quotes, or a percentage such as 25%", "")
		}
	}
}

// groupBlocks lead from a topology, or from the spec of a class, to the blocks that describe groups of machines.
const groupBlocks = "controlPlane workers.machineDeployments[] workers.machinePools[]"

// groupBlock checks one of those.
func (v *verdict) groupBlock(group tree.Node) {
	v.metadata(group.At("metadata"))
	v.taints(group)
	v.strategy(group.At("rollout.strategy"))
	v.healthLimits(group.At("healthCheck"))
	v.countOrPercentage(finding.WebhookRollout, group.At("healthCheck.remediation.maxInFlight"))
}

// strategy checks that of a group of workers.
func (v *verdict) strategy(strategy tree.Node) {
	rolling := strategy.At("rollingUpdate")
	surge, unavailable := rolling.At("maxSurge"), rolling.At("maxUnavailable")
	v.countOrPercentage(finding.WebhookRollout, surge)
	v.countOrPercentage(finding.WebhookRollout, unavailable)
	// Only the webhook of a MachineDeployment fills in the default.
	isDefaulted := unavailable.Value == nil && v.object.Ref().Kind == deploymentKind && strategy.Get("type") != "OnDelete"
	if surge.Value == int64(0) && (unavailable.Value == int64(0) || isDefaulted) {
		v.refuse(finding.WebhookRollout, rolling,
			"maxSurge and maxUnavailable are both 0, so no machine could be replaced", "raise either")
	}
}

// healthLimits checks the numbers of a health check.
func (v *verdict) healthLimits(check tree.Node) {
	const startup = "checks.nodeStartupTimeoutSeconds"
	if seconds := check.Int(startup); seconds != 0 && seconds < 30 {
		v.refuse(finding.WebhookHealthCheck, check.At(startup), "must be at least 30 seconds, or 0 to turn it off", "")
	}
	v.countOrPercentage(finding.WebhookHealthCheck, check.At("remediation.triggerIf.unhealthyLessThanOrEqualTo"))
}

// taints checks those that Cluster API is to keep on the nodes of a group.
func (v *verdict) taints(group tree.Node) {
	for _, taint := range group.Each("taints[]") {
		key := taint.Text("key")
		prefix, name, _ := strings.Cut(key, "/")
		switch {
		case key == clusterv1.NodeUninitializedTaint.Key, key == clusterv1.NodeOutdatedRevisionTaint.Key,
			prefix == "node.kubernetes.io" && name != "out-of-service" && name != "",
			prefix == "node.cloudprovider.kubernetes.io" && name != "",
			key == "node-role.kubernetes.io/master":
			v.refuse(finding.WebhookTaint, taint.At("key"), "is reserved for Kubernetes or Cluster API", "")
		case len(validation.IsQualifiedName(key)) > 0:
			v.refuse(finding.WebhookTaint, taint.At("key"), "must be a valid label key", "")
		}
	}
}

// naming checks a template for names. Besides .cluster.name and .random it may use one more value, such as
// machineSet.name.
func (v *verdict) naming(field tree.Node, extra string) {
	if field.Value == nil {
		return
	}
	values := map[string]any{"cluster": map[string]any{"name": "cluster"}, "random": "bcdfg"}
	known := ".cluster.name and .random"
	if extra != "" {
		put(values, extra, "name")
		known = "." + extra + ", " + known
	}
	var name strings.Builder
	parsed, err := template.New("").Option("missingkey=error").Parse(tree.Text(field.Value))
	if err != nil || parsed.Execute(&name, values) != nil {
		v.refuse(finding.WebhookName, field, "must be a Go template that uses only "+known, "")
		return
	}
	// Cluster API cuts a long name, and ends it with random letters.
	cut := name.String()
	if len(cut) > 63 {
		cut = cut[:58] + "bcdfg"
	}
	if len(validation.IsDNS1123Subdomain(cut)) > 0 {
		v.refuse(finding.WebhookName, field, "must give names of lower-case letters, digits, hyphens and dots", "")
	}
}

// machineNaming checks the template for the names of a group's machines.
func (v *verdict) machineNaming(spec tree.Node, extra string) {
	field := spec.At("machineNaming.template")
	if field.Value != nil && !strings.Contains(tree.Text(field.Value), "{{ .random }}") {
		v.refuse(finding.WebhookName, field, "must contain {{ .random }}, so that the machines' names differ", "")
	}
	v.naming(field, extra)
}

// reference requires the parts of a reference.
func (v *verdict) reference(ref tree.Node) {
	if !v.require(ref) {
		return
	}
	group := "apiGroup"
	if v.object.Ref().Version() == v1beta1 {
		group = "apiVersion"
	}
	if !ref.Has("apiGroup") {
		v.refuse(finding.WebhookReference, ref.Key(group), "must name the API group of the kind", "")
	}
	v.require(ref.Key("kind"))
	v.require(ref.Key("name"))
}

// unique refuses an item of a list whose key an earlier item has too.
func (v *verdict) unique(code finding.Code, items []tree.Node, key string) {
	for i, item := range items {
		v.require(item.Key(key))
		if first := indexOf(items, key, item.Text(key)); first < i {
			v.refuse(code, item.Key(key), fmt.Sprintf("must be unique, but item %d has the same", first), "")
		}
	}
}

// indexOf returns the index of the first item that has a text under a key, or -1.
func indexOf(items []tree.Node, key, text string) int {
	return slices.IndexFunc(items, func(item tree.Node) bool { return tree.Text(item.Value, key) == text })
}
