package clusterapi

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestWhatAMachineIsGiven(t *testing.T) {
	sound := []string{
		`apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, metadata: {name: lab},
			spec: {version: v1.32.4, kubeadmConfigSpec: {clusterConfiguration: {
				apiServer: {extraArgs: {cloud-provider: external, not-yet-known: a}},
				controllerManager: {extraArgs: {cloud-provider: external}}}}}`,
		`apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, metadata: {name: workers}, spec: {template: {spec: {
			version: v1.30.1,
			bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: workers}}}}}`,
		`apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, metadata: {name: workers},
			spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [
				{name: keep-terminated-pod-volumes, value: "true"}, {name: node-labels, value: "a=b,example.com/pool=c"}]}}}}}`,
	}
	const kubelet = " KubeadmConfigTemplate/workers spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs"
	const label, refused = "example.com/pool=c", "never-works" + kubelet + "[1]"
	kindstest.Rules(t, sound, func(_, after *kinds.Set) []finding.Finding { return nodeFaults(after) }, [][3]string{
		{"v1.32.4", "v1.33.0", "removed-flag KubeadmControlPlane/lab " +
			"spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.cloud-provider"},
		{"v1.30.1", "v1.31.0", "removed-flag" + kubelet + "[0]"},
		{label, "node-role.kubernetes.io/worker=", refused},
		{label, "k8s.io/a=b", refused},
		{label, "worker", refused},
		{label, "pool=a/b", refused},
		{label, "node.kubernetes.io/worker=,topology.kubernetes.io/zone=a,x-k8s.io/a=b,", ""},
		{label, "id={{ ds.meta_data.uuid }}", ""},
	})
}
