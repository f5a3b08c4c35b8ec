package clusterapi

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

func (v *verdict) controlPlane(spec tree.Node) {
	v.controlPlaneSize(spec, cmp.Or(spec.Get("replicas"), any(int64(1))))
	v.version(spec.At("version"))
	v.reference(spec.At("machineTemplate.spec.infrastructureRef"))
	v.controlPlaneRollout(spec)
	v.controlPlaneMachines(spec)
}

func (v *verdict) controlPlaneTemplate(template tree.Node) {
	spec := template.At("spec")
	v.metadata(template.At("metadata"))
	v.controlPlaneMachines(spec)
	// A template gets no default strategy, and the webhook passes over these rules where there is none.
	if spec.Has("rollout.strategy") {
		v.require(spec.At("rollout.strategy.type"))
		v.controlPlaneRollout(spec)
	}
}

// controlPlaneSurge returns the field, and its number. A percentage counts as 0, and the default is 1.
func controlPlaneSurge(spec tree.Node) (tree.Node, int) {
	surge := spec.At("rollout.strategy.rollingUpdate.maxSurge")
	count, _ := strconv.Atoi(fmt.Sprint(cmp.Or(surge.Value, 1)))
	return surge, count
}

func (v *verdict) controlPlaneSize(spec tree.Node, replicas any) {
	count, _ := tree.Int(replicas)
	switch {
	case count <= 0:
		v.refuse(finding.WebhookReplicas, spec.At("replicas"), "must be at least 1", "")
	case count%2 == 0 && !spec.Has("kubeadmConfigSpec.clusterConfiguration.etcd.external"):
		const message = "must be odd, since etcd runs on these machines and needs a majority"
		v.refuse(finding.WebhookReplicas, spec.At("replicas"), message, "use 1, 3 or 5")
	}
	if field, surge := controlPlaneSurge(spec); surge == 0 && count < 3 {
		const message = "can be 0 only with at least 3 replicas, since a machine then goes before its successor comes"
		v.refuse(finding.WebhookRollout, field, message, "")
	}
}

func (v *verdict) controlPlaneRollout(spec tree.Node) {
	if kind := spec.At("rollout.strategy.type"); kind.Value != nil && kind.Value != "RollingUpdate" {
		v.refuse(finding.WebhookRollout, kind, "must be RollingUpdate", "")
	}
	if field, surge := controlPlaneSurge(spec); surge != 0 && surge != 1 {
		v.refuse(finding.WebhookRollout, field, "must be 0 or 1", "")
	}
	const validity, renewal = "certificateValidityPeriodDays", "rollout.before.certificatesExpiryDays"
	cluster := spec.At("kubeadmConfigSpec.clusterConfiguration")
	days := cluster.Int(validity)
	if days > cmp.Or(cluster.Int("caCertificateValidityPeriodDays"), 3650) {
		const message = "must not exceed caCertificateValidityPeriodDays, which is 3650 unless it is set"
		v.refuse(finding.WebhookKubeadmConfig, cluster.At(validity), message, "")
	}
	if days != 0 && spec.Has(renewal) && spec.Int(renewal) >= days {
		const message = "must be less than certificateValidityPeriodDays, or every new machine would be due at once"
		v.refuse(finding.WebhookRollout, spec.At(renewal), message, "")
	}
}

// controlPlaneMachines checks what a control plane, or a template for one, gives its machines.
func (v *verdict) controlPlaneMachines(spec tree.Node) {
	v.taints(spec.At("machineTemplate.spec"))
	v.metadata(spec.At("machineTemplate.metadata"))
	v.machineNaming(spec, "kubeadmControlPlane.name")
	config := spec.At("kubeadmConfigSpec")
	v.kubeadm(config)
	cluster := config.At("clusterConfiguration")
	if tag := cluster.Text("dns.imageTag"); tag != "" && (!isImageTag(tag) || tagVersion(tag) == nil) {
		v.refuse(finding.WebhookKubeadmConfig, cluster.At("dns.imageTag"),
			"must be an image tag that is a version, such as v1.12.0", "")
	}
	if !isImageTag(cluster.Text("etcd.local.imageTag")) {
		const message = "must have only letters, digits, dots, hyphens and underscores"
		v.refuse(finding.WebhookKubeadmConfig, cluster.At("etcd.local.imageTag"), message, "")
	}
	v.either(cluster.At("etcd"), "local", "external")
	timeout := config.At("joinConfiguration.timeouts." + healthCheckTimeout)
	if timeout.Value != config.Get("initConfiguration.timeouts."+healthCheckTimeout) {
		v.refuse(finding.WebhookKubeadmConfig, timeout, "must be the same as in initConfiguration.timeouts", "")
	}
}

func isImageTag(tag string) bool {
	return strings.Trim(tag, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-") == ""
}

// tagVersion reads the version in an image tag, which has an underscore for a plus. It returns nil if there is none.
func tagVersion(tag string) *semver.Version {
	tag = strings.ReplaceAll(tag, "_", "+")
	version, err := semver.NewVersion(tag)
	if err != nil || strings.Count(tag, ".") < 2 && strings.ContainsAny(tag, "+-") {
		return nil
	}
	return version
}
