package clusterapi

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/Masterminds/semver/v3"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func (v *verdict) controlPlane(spec *controlplanev1.KubeadmControlPlaneSpec) {
	path := manifest.Keys("spec")
	replicas := int32(1)
	if spec.Replicas != nil {
		replicas = *spec.Replicas
	}
	switch {
	case replicas <= 0:
		v.refuse(finding.WebhookReplicas, path.Key("replicas"), "must be at least 1", "")
	case replicas%2 == 0 && !spec.KubeadmConfigSpec.ClusterConfiguration.Etcd.External.IsDefined():
		const message = "must be odd, since etcd runs on these machines and needs a majority"
		v.refuse(finding.WebhookReplicas, path.Key("replicas"), message, "use 1, 3 or 5")
	}
	surge := spec.Rollout.Strategy.RollingUpdate.MaxSurge
	if surge != nil && surge.IntValue() == 0 && replicas < 3 {
		const message = "can be 0 only with at least 3 replicas, since a machine then goes before its successor comes"
		v.refuse(finding.WebhookRollout, at(path, "rollout.strategy.rollingUpdate.maxSurge"), message, "")
	}
	v.version(path.Key("version"), spec.Version)
	v.reference(at(path, "machineTemplate.spec.infrastructureRef"), spec.MachineTemplate.Spec.InfrastructureRef)
	v.taints(at(path, "machineTemplate.spec"), spec.MachineTemplate.Spec.Taints)
	v.metadata(at(path, "machineTemplate.metadata"), spec.MachineTemplate.ObjectMeta)
	v.machineNaming(path, spec.MachineNaming.Template, "kubeadmControlPlane.name")
	v.controlPlaneRollout(path, spec.Rollout, &spec.KubeadmConfigSpec.ClusterConfiguration)
	v.controlPlaneKubeadm(path.Key("kubeadmConfigSpec"), &spec.KubeadmConfigSpec)
}

func (v *verdict) controlPlaneTemplate(inner *controlplanev1.KubeadmControlPlaneTemplateResource) {
	spec, path := &inner.Spec, manifest.Keys("spec", "template", "spec")
	v.metadata(tree.Path("spec.template.metadata"), inner.ObjectMeta)
	v.taints(at(path, "machineTemplate.spec"), spec.MachineTemplate.Spec.Taints)
	v.metadata(at(path, "machineTemplate.metadata"), spec.MachineTemplate.ObjectMeta)
	v.machineNaming(path, spec.MachineNaming.Template, "kubeadmControlPlane.name")
	v.controlPlaneKubeadm(path.Key("kubeadmConfigSpec"), &spec.KubeadmConfigSpec)
	// A template gets no default strategy, and the webhook passes over these rules where there is none.
	if spec.Rollout.Strategy != (controlplanev1.KubeadmControlPlaneRolloutStrategy{}) {
		v.require(at(path, "rollout.strategy.type"), string(spec.Rollout.Strategy.Type))
		v.controlPlaneRollout(path, spec.Rollout, &spec.KubeadmConfigSpec.ClusterConfiguration)
	}
}

func (v *verdict) controlPlaneRollout(
	path manifest.Path, rollout controlplanev1.KubeadmControlPlaneRolloutSpec, cluster *bootstrapv1.ClusterConfiguration,
) {
	if kind := rollout.Strategy.Type; kind != "" && kind != controlplanev1.RollingUpdateStrategyType {
		v.refuse(finding.WebhookRollout, at(path, "rollout.strategy.type"), "must be RollingUpdate", "")
	}
	if surge := rollout.Strategy.RollingUpdate.MaxSurge; surge != nil && surge.IntValue() != 0 && surge.IntValue() != 1 {
		v.refuse(finding.WebhookRollout, at(path, "rollout.strategy.rollingUpdate.maxSurge"), "must be 0 or 1", "")
	}
	days := cluster.CertificateValidityPeriodDays
	if days > cmp.Or(cluster.CACertificateValidityPeriodDays, 3650) {
		const message = "must not exceed caCertificateValidityPeriodDays, which is 3650 unless it is set"
		period := at(path, "kubeadmConfigSpec.clusterConfiguration.certificateValidityPeriodDays")
		v.refuse(finding.WebhookKubeadmConfig, period, message, "")
	}
	if early := rollout.Before.CertificatesExpiryDays; days != 0 && early != 0 && early >= days {
		const message = "must be less than certificateValidityPeriodDays, or every new machine would be due at once"
		v.refuse(finding.WebhookRollout, at(path, "rollout.before.certificatesExpiryDays"), message, "")
	}
}

// controlPlaneKubeadm judges a kubeadm config, with the rules that hold only for a control plane.
func (v *verdict) controlPlaneKubeadm(path manifest.Path, config *bootstrapv1.KubeadmConfigSpec) {
	v.kubeadm(path, config)
	cluster, clusterPath := &config.ClusterConfiguration, path.Key("clusterConfiguration")
	if tag := cluster.DNS.ImageTag; tag != "" && (!isImageTag(tag) || tagVersion(tag) == nil) {
		v.refuse(finding.WebhookKubeadmConfig, at(clusterPath, "dns.imageTag"),
			"must be an image tag that is a version, such as v1.12.0", "")
	}
	if !isImageTag(cluster.Etcd.Local.ImageTag) {
		const message = "must have only letters, digits, dots, hyphens and underscores"
		v.refuse(finding.WebhookKubeadmConfig, at(clusterPath, "etcd.local.imageTag"), message, "")
	}
	if cluster.Etcd.Local.IsDefined() && cluster.Etcd.External.IsDefined() {
		v.refuse(finding.WebhookKubeadmConfig, clusterPath.Key("etcd"), "takes local or external, but not both", "")
	}
	first := config.InitConfiguration.Timeouts.ControlPlaneComponentHealthCheckSeconds
	if !reflect.DeepEqual(first, config.JoinConfiguration.Timeouts.ControlPlaneComponentHealthCheckSeconds) {
		timeout := at(path, "joinConfiguration.timeouts").Key(healthCheckTimeout)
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
