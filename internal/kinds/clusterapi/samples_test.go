package clusterapi

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

// test/clusterapi holds the rules and the rollouts against Cluster API's own code. The tests here pin what that code
// has no say in: paths, words, counts and notes.

const (
	core      = "apiVersion: cluster.x-k8s.io/v1beta1, "
	kubeadmCP = "apiVersion: controlplane.cluster.x-k8s.io/v1beta1, "
	bootstrap = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, "
	provider  = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, "

	sampleCluster = core + `kind: Cluster, metadata: {name: lab}, spec: {
		clusterNetwork: {pods: {cidrBlocks: [172.20.0.0/16]}, services: {cidrBlocks: [172.24.0.0/16]}},
		controlPlaneRef: {` + kubeadmCP + `kind: KubeadmControlPlane, name: plane}}`
	samplePlane = kubeadmCP + `kind: KubeadmControlPlane, metadata: {name: plane}, spec: {
		replicas: 3, version: v1.32.4,
		machineTemplate: {infrastructureRef: {` + provider + `kind: OpenStackMachineTemplate, name: plane-a}},
		kubeadmConfigSpec: {
			clusterConfiguration: {apiServer: {extraArgs: {v: "1"}}, dns: {imageTag: v1.11.1}},
			initConfiguration: {skipPhases: [first]}, joinConfiguration: {skipPhases: [later]}}}`
	sampleWorkers = core + `kind: MachineDeployment, metadata: {name: lab-md-0, annotations: {}}, spec: {
		clusterName: lab, replicas: 5, strategy: {}, template: {spec: {clusterName: lab, version: v1.32.3,
			bootstrap: {configRef: {` + bootstrap + `kind: KubeadmConfigTemplate, name: boot-a}},
			infrastructureRef: {` + provider + `kind: OpenStackMachineTemplate, name: server-a}}}}`
	sampleConfig = bootstrap + `kind: KubeadmConfigTemplate, metadata: {name: boot-a}, spec: {template: {spec: {
		preKubeadmCommands: [one], files: [{path: /token, contentFrom: {secret: {name: token, key: token}}}]}}}`
	sampleServer = provider + `kind: OpenStackMachineTemplate, metadata: {name: server-a},
		spec: {template: {spec: {flavor: small, image: {filter: {name: old}}}}}`
	sampleSecret = "apiVersion: v1, kind: Secret, metadata: {name: token}, stringData: {token: hunter2}"

	sampleTopology = core + `kind: Cluster, metadata: {name: lab}, spec: {topology: {
		class: standard, version: v1.32.4, controlPlane: {replicas: 3}, variables: [{name: flavor, value: tiny}],
		workers: {machineDeployments: [{name: md-0, class: worker, replicas: 5}]}}}`
	sampleClass = core + `kind: ClusterClass, metadata: {name: standard}, spec: {kubernetesVersions: null,
		infrastructure: {ref: {` + provider + `kind: OpenStackClusterTemplate, name: network}},
		controlPlane: {ref: {` + kubeadmCP + `kind: KubeadmControlPlaneTemplate, name: plane},
			machineInfrastructure: {ref: {` + provider + `kind: OpenStackMachineTemplate, name: server-a}}},
		workers: {machineDeployments: [{class: worker, template: {
			bootstrap: {ref: {` + bootstrap + `kind: KubeadmConfigTemplate, name: boot-a}},
			infrastructure: {ref: {` + provider + `kind: OpenStackMachineTemplate, name: server-a}}}}]},
		variables: [{name: flavor, required: true, schema: {openAPIV3Schema: {type: string}}}],
		patches: [{name: flavor, definitions: [{
			selector: {` + provider + `kind: OpenStackMachineTemplate,
				matchResources: {machineDeploymentClass: {names: [worker]}}},
			jsonPatches: [{op: replace, path: /spec/template/spec/flavor, valueFrom: {variable: flavor}}]}]}]}`
	samplePlaneTemplate = kubeadmCP + `kind: KubeadmControlPlaneTemplate, metadata: {name: plane},
		spec: {template: {spec: {kubeadmConfigSpec: {postKubeadmCommands: [last]}}}}`
)

func plainCluster() []string {
	return []string{sampleCluster, samplePlane, sampleWorkers, sampleConfig, sampleServer, sampleSecret}
}

func classCluster() []string {
	return []string{sampleTopology, sampleClass, samplePlaneTemplate, sampleConfig, sampleServer}
}

// poolCluster is classCluster with a MachinePool in place of its MachineDeployment.
func poolCluster() []string {
	text := strings.ReplaceAll(strings.Join(classCluster(), "\x00"), "machineDeployment", "machinePool")
	return strings.Split(text, "\x00")
}

// set returns the objects with replacements made in their text.
func set(t *testing.T, objects []string, pairs ...string) *kinds.Set {
	t.Helper()
	return kindstest.Set(t, kindstest.Edited(t, objects, pairs...)...)
}

func TestAnyShape(t *testing.T) {
	for _, objects := range [][]string{plainCluster(), classCluster(), poolCluster()} {
		sound := set(t, objects)
		for i, member := range sound.All() {
			kindstest.Misshapen(member.Object, func(odd manifest.Object) {
				app := kinds.App{Namespace: "lab"}
				for _, other := range sound.All() {
					app.Objects = append(app.Objects, other.Object)
				}
				app.Objects[i] = odd
				changed := kinds.NewSet(kinds.ScopesOf(app.Objects), app)
				create(odd, kinds.Server{})
				update(member.Object, odd, kinds.Server{})
				references(&kinds.Member{Object: odd, ID: member.ID})
				between(sound, changed)
				effects(sound, changed)
				Clusters(changed)
				if found := effects(changed, changed); found != nil {
					t.Fatalf("%v has effects on itself: %s", odd.Data, kindstest.Describe(found))
				}
			})
		}
	}
}
