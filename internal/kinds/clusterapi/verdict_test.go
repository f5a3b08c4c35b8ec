package clusterapi

import (
	"reflect"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestFaultsAreAtTheAuthorsPaths(t *testing.T) {
	for _, test := range []struct{ object, edit, want string }{
		{samplePlane, "spec: {replicas: 2}", "spec.replicas"},
		{samplePlane, "spec: {rolloutStrategy: {rollingUpdate: {maxSurge: 2}}}",
			"spec.rolloutStrategy.rollingUpdate.maxSurge"},
		{samplePlane, "spec: {machineTemplate: {infrastructureRef: {name: null}}}",
			"spec.machineTemplate.infrastructureRef.name"},
		{samplePlane, "spec: {kubeadmConfigSpec: {files: [{path: a}, {path: a}]}}", "spec.kubeadmConfigSpec.files[1].path"},
		{sampleWorkers, "spec: {strategy: {rollingUpdate: {maxSurge: 0}}}", "spec.strategy.rollingUpdate"},
		{sampleWorkers, "spec: {strategy: {rollingUpdate: {deletePolicy: oldest}}}",
			"spec.strategy.rollingUpdate.deletePolicy"},
		{sampleWorkers, "spec: {selector: {matchLabels: {a: b}}}", "spec.template.metadata.labels"},
		{sampleWorkers, "metadata: {name: " + strings.Repeat("a", 64) + "}", "metadata.name"},
		{sampleCluster, "spec: {clusterNetwork: {pods: {cidrBlocks: [10.0.0.0]}}}", "spec.clusterNetwork.pods.cidrBlocks[0]"},
		{sampleTopology, `spec: {topology: {workers: {machineDeployments: [{name: a, class: a},
			{name: b, class: a, machineHealthCheck: {nodeStartupTimeout: 9s}}]}}}`,
			"spec.topology.workers.machineDeployments[1].machineHealthCheck.nodeStartupTimeout"},
		{sampleClass, "spec: {infrastructure: {ref: {kind: OpenStackCluster}}}", "spec.infrastructure.ref.kind"},
	} {
		if found := create(kindstest.Object(t, test.object), kinds.Server{}); found != nil {
			t.Fatalf("the sample has faults: %v", found)
		}
		if got := kindstest.Paths(create(kindstest.Object(t, test.object, test.edit), kinds.Server{}), ""); got != test.want {
			t.Errorf("%s: got %q, want %q", test.edit, got, test.want)
		}
	}
}

func TestUpdates(t *testing.T) {
	const config = "spec.kubeadmConfigSpec."
	for _, test := range []struct{ object, edit, want string }{
		{samplePlane, "spec: {version: v1.33.9}", ""},
		{samplePlane, "spec: {version: v1.34.0}", "spec.version"},
		{samplePlane, "spec: {version: v1.32.1}", ""},
		{samplePlane, "spec: {version: v1.31.9}", "spec.version"},
		{samplePlane, "spec: {kubeadmConfigSpec: {joinConfiguration: null}}", config + "joinConfiguration"},
		{samplePlane, "spec: {kubeadmConfigSpec: {clusterConfiguration: {certificatesDir: /a}}}",
			config + "clusterConfiguration.certificatesDir"},
		{sampleWorkers, "spec: {clusterName: other}", "spec.clusterName"},
		{sampleTopology, "spec: {topology: {version: v1.32.3}}", "spec.topology.version"},
		{samplePlaneTemplate, "spec: {template: {spec: {rolloutAfter: 2030-01-01T00:00:00Z}}}",
			"spec.template.spec.rolloutAfter"},
	} {
		found := update(kindstest.Object(t, test.object), kindstest.Object(t, test.object, test.edit), kinds.Server{})
		if got := kindstest.Paths(found, ""); got != test.want {
			t.Errorf("%s: got %q, want %q", test.edit, got, test.want)
		}
	}
}

func TestBetween(t *testing.T) {
	const skew, version = "version-skew MachineDeployment/lab-md-0 spec.template.spec.version", "spec.topology.version"
	for _, test := range []struct {
		objects, edit []string
		want          string
	}{
		{plainCluster(), nil, ""},
		{plainCluster(), pairs("v1.32.3", "v1.33.0"), skew},
		{plainCluster(), pairs("v1.32.3", "v1.29.0"), ""},
		{plainCluster(), pairs("v1.32.3", "v1.28.0"), skew},
		{plainCluster(), pairs("172.24.0.0/16", "172.20.8.0/24"),
			"network-overlap Cluster/lab spec.clusterNetwork.services.cidrBlocks[0]"},
		{classCluster(), nil, ""},
		{classCluster(), pairs("v1.32.4", "v1.34.0"), "webhook-version Cluster/lab " + version},
		{classCluster(), pairs("v1.32.4", "v1.34.0",
			"kubernetesVersions: null", "kubernetesVersions: [v1.33.0, v1.34.0]"), ""},
		{classCluster(), pairs("replicas: 3", "replicas: 2"),
			"webhook-replicas Cluster/lab spec.topology.controlPlane.replicas"},
		{classCluster(), pairs("[last]", "[last], clusterConfiguration: {certificatesDir: /a}"),
			"immutable-field Cluster/lab spec.topology.class"},
		{classCluster(), pairs("[last]", "[other]"), ""},
		{poolCluster(), nil, ""},
		{poolCluster(), pairs("replicas: 5", "taints: [{key: a, effect: NoSchedule, propagation: Always}]"),
			"webhook-taint Cluster/lab spec.topology.workers.machinePools[0]"},
		{classCluster(), pairs("value: tiny", "value: 1"), "webhook-topology Cluster/lab spec.topology.variables[0].value"},
		{classCluster(), pairs("md-0, class: worker", "md-0, class: workers"),
			"webhook-topology Cluster/lab spec.topology.workers.machineDeployments[0].class"},
	} {
		if got := kindstest.Findings(between(set(t, test.objects), set(t, test.objects, test.edit...))); got != test.want {
			t.Errorf("%q: got %q, want %q", test.edit, got, test.want)
		}
	}
}

func TestRenamed(t *testing.T) {
	const current = "apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment"
	for _, test := range []struct{ object, edit, path, want string }{
		{current, "spec: {strategy: {}}", "spec.strategy", "in v1beta2 this is spec.rollout.strategy"},
		{current, "spec: {template: {spec: {nodeDrainTimeout: 5m}}}", "spec.template.spec.nodeDrainTimeout",
			"in v1beta2 this is spec.template.spec.deletion.nodeDrainTimeoutSeconds, a number"},
		{current, "", "spec.template.spec.infrastructureRef.apiVersion",
			"in v1beta2 a reference gives apiGroup, without the version"},
		{sampleWorkers, "spec: {rollout: {after: x}}", "spec.rollout", "in v1beta1 after is spec.rolloutAfter"},
		{sampleWorkers, "spec: {other: 1}", "spec.other", ""},
	} {
		fault := finding.Finding{Code: finding.UnknownField, Path: tree.Path(test.path)}
		if got, _ := renamed(kindstest.Object(t, test.object, test.edit), fault); got != test.want {
			t.Errorf("%s: got %q, want %q", test.path, got, test.want)
		}
	}
}

func TestEveryRenameIsAFieldOfItsVersion(t *testing.T) {
	for _, kind := range types() {
		for _, r := range renames(kind.Kind) {
			name := map[string]string{v1beta1: r.v1beta1, v1beta2: r.v1beta2}[kind.Version]
			if !hasField(kind.Go, tree.Path(name)) {
				t.Errorf("%s %s has no %s", kind.Kind, kind.Version, name)
			}
		}
	}
}

func hasField(t reflect.Type, path manifest.Path) bool {
	switch {
	case len(path) == 0:
		return true
	case t.Kind() == reflect.Pointer:
		return hasField(t.Elem(), path)
	case t.Kind() == reflect.Slice:
		return path[0].IsIndex && hasField(t.Elem(), path[1:])
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && hasField(field.Type, path) || name == path[0].Key && hasField(field.Type, path[1:]) {
			return true
		}
	}
	return false
}
