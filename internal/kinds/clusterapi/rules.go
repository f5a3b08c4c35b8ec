package clusterapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// This file has the rules that several kinds share.

// labelName refuses the name of an object whose machines carry that name in a label.
func (v *verdict) labelName(name string) {
	if len(name) > validation.LabelValueMaxLength {
		const message = "must have at most 63 characters, since Cluster API puts it in a label"
		v.refuse(finding.WebhookName, manifest.Keys("metadata", "name"), message, "")
	}
}

// metadata judges the labels and annotations that an object hands on to others.
func (v *verdict) metadata(path manifest.Path, metadata clusterv1.ObjectMeta) {
	for _, key := range slices.Sorted(maps.Keys(metadata.Labels)) {
		one := clusterv1.ObjectMeta{Labels: map[string]string{key: metadata.Labels[key]}}
		for _, err := range one.Validate(nil) {
			v.refuse(finding.WebhookMetadata, path.Key("labels").Key(key), err.Detail, "")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(metadata.Annotations)) {
		one := clusterv1.ObjectMeta{Annotations: map[string]string{key: metadata.Annotations[key]}}
		for _, err := range one.Validate(nil) {
			v.refuse(finding.WebhookMetadata, path.Key("annotations").Key(key), err.Detail, "")
		}
	}
}

// parseVersion reads a version of Kubernetes, or returns nil. The webhooks add a missing v.
func parseVersion(text string) *semver.Version {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	if err != nil {
		return nil
	}
	return version
}

// patchOf drops a version's pre-release and build, which Cluster API disregards when it orders versions.
func patchOf(version *semver.Version) *semver.Version {
	return semver.New(version.Major(), version.Minor(), version.Patch(), "", "")
}

func (v *verdict) version(path manifest.Path, text string) {
	v.require(path, text)
	if text != "" && parseVersion(text) == nil {
		v.refuse(finding.WebhookVersion, path, "must be a whole version, such as v1.33.2", "")
	}
}

// minorStep refuses an upgrade that skips a minor version.
func (v *verdict) minorStep(path manifest.Path, from, to *semver.Version) {
	if !patchOf(to).LessThan(semver.New(from.Major(), from.Minor()+2, 0, "", "")) {
		const hint = "upgrade by one minor version, let the rollout end, and then go on"
		v.refuse(finding.WebhookVersion, path, "cannot rise by more than one minor version at a time", hint)
	}
}

func (v *verdict) countOrPercentage(code finding.Code, path manifest.Path, value *intstr.IntOrString) {
	if value == nil {
		return
	}
	if _, err := intstr.GetScaledValueFromIntOrPercent(value, 0, false); err != nil {
		v.refuse(code, path, "must be a number without quotes, or a percentage such as 25%", "")
	}
}

// rollingUpdate judges the strategy of the group of workers at a path.
func (v *verdict) rollingUpdate(path manifest.Path, surge, unavailable *intstr.IntOrString) {
	path = at(path, "rollout.strategy.rollingUpdate")
	v.countOrPercentage(finding.WebhookRollout, path.Key("maxSurge"), surge)
	v.countOrPercentage(finding.WebhookRollout, path.Key("maxUnavailable"), unavailable)
	if none := intstr.FromInt32(0); surge != nil && unavailable != nil && *surge == none && *unavailable == none {
		v.refuse(finding.WebhookRollout, path,
			"maxSurge and maxUnavailable are both 0, so no machine could be replaced", "raise either")
	}
}

// healthLimits judges the numbers of the health check at a path.
func (v *verdict) healthLimits(path manifest.Path, startupSeconds *int32, unhealthy *intstr.IntOrString) {
	if startupSeconds != nil && *startupSeconds != 0 && *startupSeconds < 30 {
		const message = "must be at least 30 seconds, or 0 to turn it off"
		v.refuse(finding.WebhookHealthCheck, at(path, "checks.nodeStartupTimeoutSeconds"), message, "")
	}
	limit := at(path, "remediation.triggerIf.unhealthyLessThanOrEqualTo")
	v.countOrPercentage(finding.WebhookHealthCheck, limit, unhealthy)
}

// taints judges the taints that Cluster API is to keep on the nodes of the group at a path.
func (v *verdict) taints(path manifest.Path, taints []clusterv1.MachineTaint) {
	for i, taint := range taints {
		key := path.Key("taints").Index(i).Key("key")
		prefix, name, _ := strings.Cut(taint.Key, "/")
		switch {
		case taint.Key == clusterv1.NodeUninitializedTaint.Key, taint.Key == clusterv1.NodeOutdatedRevisionTaint.Key,
			prefix == "node.kubernetes.io" && name != "out-of-service" && name != "",
			prefix == "node.cloudprovider.kubernetes.io" && name != "",
			taint.Key == "node-role.kubernetes.io/master":
			v.refuse(finding.WebhookTaint, key, "is reserved for Kubernetes or Cluster API", "")
		case len(validation.IsQualifiedName(taint.Key)) > 0:
			v.refuse(finding.WebhookTaint, key, "must be a valid label key", "")
		}
	}
}

// naming judges a template for names. Besides .cluster.name and .random it may use one more value, such as
// machineSet.name.
func (v *verdict) naming(path manifest.Path, text, extra string) {
	if text == "" {
		return
	}
	values := map[string]any{"cluster": map[string]any{"name": "cluster"}, "random": "bcdfg"}
	known := ".cluster.name and .random"
	if object, key, found := strings.Cut(extra, "."); found {
		values[object] = map[string]any{key: "name"}
		known = "." + extra + ", " + known
	}
	var name strings.Builder
	parsed, err := template.New("").Option("missingkey=error").Parse(text)
	if err != nil || parsed.Execute(&name, values) != nil {
		v.refuse(finding.WebhookName, path, "must be a Go template that uses only "+known, "")
		return
	}
	// Cluster API cuts a long name, and ends it with random letters.
	cut := name.String()
	if len(cut) > 63 {
		cut = cut[:58] + "bcdfg"
	}
	if len(validation.IsDNS1123Subdomain(cut)) > 0 {
		v.refuse(finding.WebhookName, path, "must give names of lower-case letters, digits, hyphens and dots", "")
	}
}

// machineNaming judges the template for the names of the machines of the spec at a path.
func (v *verdict) machineNaming(path manifest.Path, text, extra string) {
	path = at(path, "machineNaming.template")
	if text != "" && !strings.Contains(text, "{{ .random }}") {
		v.refuse(finding.WebhookName, path, "must contain {{ .random }}, so that the machines' names differ", "")
	}
	v.naming(path, text, extra)
}

// reference requires the parts of a reference.
func (v *verdict) reference(path manifest.Path, ref clusterv1.ContractVersionedObjectReference) {
	if !ref.IsDefined() {
		v.require(path, "")
		return
	}
	group := "apiGroup"
	if v.object.Ref().Version() == v1beta1 {
		group = "apiVersion"
	}
	if ref.APIGroup == "" {
		v.refuse(finding.WebhookReference, path.Key(group), "must name the API group of the kind", "")
	}
	v.require(path.Key("kind"), ref.Kind)
	v.require(path.Key("name"), ref.Name)
}

// unique refuses an item of a list whose key an earlier item has too.
func unique[T any](v *verdict, code finding.Code, path manifest.Path, key string, items []T, keyOf func(T) string) {
	seen := map[string]int{}
	for i, item := range items {
		v.require(path.Index(i).Key(key), keyOf(item))
		if first, repeated := seen[keyOf(item)]; repeated {
			v.refuse(code, path.Index(i).Key(key), fmt.Sprintf("must be unique, but item %d has the same", first), "")
			continue
		}
		seen[keyOf(item)] = i
	}
}
