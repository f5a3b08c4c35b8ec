package clusterapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	configadmission "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/exp/topology/desiredstate"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
)

func TestATopologyReplacesMachinesWhenClusterAPIGeneratesOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	base := load("topology.yaml")
	old := must(generate(base))
	var trials []rolloutTrial
	for _, sample := range base {
		for _, c := range changesTo(sample, random) {
			changed := base.with(c.object)
			// Where Cluster API cannot build the cluster, it has no answer to compare with.
			if state, err := generate(changed); err == nil {
				trials = append(trials, rolloutTrial{trial{c.name, base, changed}, topologyOutcomes(old, state)})
			}
		}
	}
	compareRollouts(t, trials)
}

// generate returns the objects that Cluster API builds from a Cluster and its class.
func generate(all objects) (*scope.ClusterState, error) {
	for _, o := range all {
		if crdOf(o) != nil && o.GetKind() != "Cluster" {
			if err := refusal(nil, o, nil); err != nil {
				return nil, err
			}
		}
	}
	class := reconciled(all.first("ClusterClass"))
	admitted, err := upstreamKinds(class)["Cluster"].admit(nil, all.first("Cluster"))
	if err != nil {
		return nil, err
	}
	cluster := admitted.(*clusterv1.Cluster)
	if namesAnotherClass(all.first("Cluster")) || !cluster.Spec.Topology.IsDefined() {
		return nil, errors.New("the class is absent")
	}
	if replicas := cluster.Spec.Topology.ControlPlane.Replicas; replicas != nil && *replicas == 0 {
		return nil, errors.New("the control plane has no machines")
	}
	s := scope.New(cluster)
	s.Current.ControlPlane = &scope.ControlPlaneState{}
	if s.Blueprint, err = blueprint(all, cluster, class); err != nil {
		return nil, err
	}
	generator := must(desiredstate.NewGenerator(apiServer{}, struct{ clustercache.ClusterCache }{}, nil, nil, nil))
	return generator.Generate(context.Background(), s)
}

func blueprint(
	all objects, cluster *clusterv1.Cluster, class *clusterv1.ClusterClass,
) (*scope.ClusterBlueprint, error) {
	var err error
	find := func(ref clusterv1.ClusterClassTemplateReference) object {
		found := all.first(ref.Kind)
		if found == nil || found.GetName() != ref.Name || found.GetAPIVersion() != ref.APIVersion {
			err = fmt.Errorf("%s is absent", ref.Name)
			return nil
		}
		return found.DeepCopy()
	}
	if class.Spec.Upgrade.External.GenerateUpgradePlanExtension != "" {
		return nil, errors.New("the class calls an extension")
	}
	result := &scope.ClusterBlueprint{
		Topology:                      cluster.Spec.Topology,
		ClusterClass:                  class,
		InfrastructureClusterTemplate: find(class.Spec.Infrastructure.TemplateRef),
		ControlPlane: &scope.ControlPlaneBlueprint{
			Template:                      find(class.Spec.ControlPlane.TemplateRef),
			InfrastructureMachineTemplate: find(class.Spec.ControlPlane.MachineInfrastructure.TemplateRef),
		},
		MachineDeployments: map[string]*scope.MachineDeploymentBlueprint{},
	}
	for _, workers := range class.Spec.Workers.MachineDeployments {
		result.MachineDeployments[workers.Class] = &scope.MachineDeploymentBlueprint{
			Metadata:                      workers.Metadata,
			BootstrapTemplate:             find(workers.Bootstrap.TemplateRef),
			InfrastructureMachineTemplate: find(workers.Infrastructure.TemplateRef),
		}
	}
	return result, err
}

// topologyOutcomes names each generated template after its content, as Cluster API makes a new one for new content.
func topologyOutcomes(old, state *scope.ClusterState) map[string]outcome {
	outcomes := map[string]outcome{"": controlPlaneOutcome(generatedControlPlane(old), generatedControlPlane(state))}
	for name, workers := range state.MachineDeployments {
		outcomes[name] = kept
		if earlier := old.MachineDeployments[name]; earlier != nil {
			outcomes[name] = deploymentOutcome(generatedDeployment(earlier), generatedDeployment(workers))
		}
	}
	return outcomes
}

func generatedControlPlane(state *scope.ClusterState) *controlplanev1.KubeadmControlPlane {
	plane := must(decode[controlplanev1.KubeadmControlPlane](state.ControlPlane.Object))
	plane.Name = "lab"
	plane.Spec.MachineTemplate.Spec.InfrastructureRef.Name = contentOf(state.ControlPlane.InfrastructureMachineTemplate)
	return plane
}

func generatedDeployment(state *scope.MachineDeploymentState) *clusterv1.MachineDeployment {
	config := must(decode[bootstrapv1.KubeadmConfigTemplate](state.BootstrapTemplate))
	configadmission.ApplyPreviousKubeadmConfigDefaults(&config.Spec.Template.Spec)
	deployment := state.Object.DeepCopy()
	deployment.Spec.Template.Spec.InfrastructureRef.Name = contentOf(state.InfrastructureMachineTemplate)
	deployment.Spec.Template.Spec.Bootstrap.ConfigRef.Name = contentOf(encode(config))
	return deployment
}

func contentOf(o object) string {
	spec, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "template", "spec")
	return string(must(json.Marshal(spec)))
}
