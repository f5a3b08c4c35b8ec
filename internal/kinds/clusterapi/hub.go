package clusterapi

import (
	"encoding/json"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/conversion"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// toHub returns an object as v1beta2, or nil if it does not decode. The API module's conversions leave a few fields
// to the conversion webhook, which is not in that module, so finish fills those in.
func toHub[Old, Hub any](
	object manifest.Object, convert func(*Old, *Hub, conversion.Scope) error, finish func(*Old, *Hub),
) *Hub {
	if object.Ref().Kind != reflect.TypeFor[Hub]().Name() {
		return nil
	}
	text, err := json.Marshal(map[string]any{"metadata": object.Data["metadata"], "spec": object.Data["spec"]})
	if err != nil {
		return nil
	}
	old, hub := new(Old), new(Hub)
	switch object.Ref().Version() {
	case v1beta2:
		if utiljson.Unmarshal(text, hub) == nil {
			return hub
		}
	case v1beta1:
		if utiljson.Unmarshal(text, old) == nil && convert(old, hub, nil) == nil {
			finish(old, hub)
			return asAnswered(hub)
		}
	}
	return nil
}

// asAnswered returns an object as it is read from the conversion webhook's JSON, which leaves out an empty list.
func asAnswered[Hub any](hub *Hub) *Hub {
	answered := new(Hub)
	if text, err := json.Marshal(hub); err != nil || utiljson.Unmarshal(text, answered) != nil {
		return nil
	}
	return answered
}

func asCluster(object manifest.Object) *clusterv1.Cluster {
	return toHub(object, clusterv1beta1.Convert_v1beta1_Cluster_To_v1beta2_Cluster,
		func(old *clusterv1beta1.Cluster, hub *clusterv1.Cluster) {
			hub.Spec.InfrastructureRef = withoutVersion(old.Spec.InfrastructureRef)
			hub.Spec.ControlPlaneRef = withoutVersion(old.Spec.ControlPlaneRef)
		})
}

func asClass(object manifest.Object) *clusterv1.ClusterClass {
	return toHub(object, clusterv1beta1.Convert_v1beta1_ClusterClass_To_v1beta2_ClusterClass,
		func(*clusterv1beta1.ClusterClass, *clusterv1.ClusterClass) {})
}

func asDeployment(object manifest.Object) *clusterv1.MachineDeployment {
	return toHub(object, clusterv1beta1.Convert_v1beta1_MachineDeployment_To_v1beta2_MachineDeployment,
		func(old *clusterv1beta1.MachineDeployment, hub *clusterv1.MachineDeployment) {
			machine := &hub.Spec.Template.Spec
			machine.InfrastructureRef = withoutVersion(&old.Spec.Template.Spec.InfrastructureRef)
			machine.Bootstrap.ConfigRef = withoutVersion(old.Spec.Template.Spec.Bootstrap.ConfigRef)
		})
}

func asPool(object manifest.Object) *clusterv1.MachinePool {
	return toHub(object, clusterv1beta1.Convert_v1beta1_MachinePool_To_v1beta2_MachinePool,
		func(old *clusterv1beta1.MachinePool, hub *clusterv1.MachinePool) {
			machine := &hub.Spec.Template.Spec
			machine.InfrastructureRef = withoutVersion(&old.Spec.Template.Spec.InfrastructureRef)
			machine.Bootstrap.ConfigRef = withoutVersion(old.Spec.Template.Spec.Bootstrap.ConfigRef)
		})
}

func asHealthCheck(object manifest.Object) *clusterv1.MachineHealthCheck {
	return toHub(object, clusterv1beta1.Convert_v1beta1_MachineHealthCheck_To_v1beta2_MachineHealthCheck,
		func(*clusterv1beta1.MachineHealthCheck, *clusterv1.MachineHealthCheck) {})
}

func asConfig(object manifest.Object) *bootstrapv1.KubeadmConfig {
	return toHub(object, bootstrapv1beta1.Convert_v1beta1_KubeadmConfig_To_v1beta2_KubeadmConfig,
		func(old *bootstrapv1beta1.KubeadmConfig, hub *bootstrapv1.KubeadmConfig) {
			finishKubeadm(&old.Spec, &hub.Spec)
		})
}

func asConfigTemplate(object manifest.Object) *bootstrapv1.KubeadmConfigTemplate {
	return toHub(object, bootstrapv1beta1.Convert_v1beta1_KubeadmConfigTemplate_To_v1beta2_KubeadmConfigTemplate,
		func(old *bootstrapv1beta1.KubeadmConfigTemplate, hub *bootstrapv1.KubeadmConfigTemplate) {
			finishKubeadm(&old.Spec.Template.Spec, &hub.Spec.Template.Spec)
		})
}

func asControlPlane(object manifest.Object) *controlplanev1.KubeadmControlPlane {
	return toHub(object, controlplanev1beta1.Convert_v1beta1_KubeadmControlPlane_To_v1beta2_KubeadmControlPlane,
		func(old *controlplanev1beta1.KubeadmControlPlane, hub *controlplanev1.KubeadmControlPlane) {
			hub.Spec.MachineTemplate.Spec.InfrastructureRef = withoutVersion(&old.Spec.MachineTemplate.InfrastructureRef)
			finishKubeadm(&old.Spec.KubeadmConfigSpec, &hub.Spec.KubeadmConfigSpec)
		})
}

func asControlPlaneTemplate(object manifest.Object) *controlplanev1.KubeadmControlPlaneTemplate {
	convert := controlplanev1beta1.Convert_v1beta1_KubeadmControlPlaneTemplate_To_v1beta2_KubeadmControlPlaneTemplate
	return toHub(object, convert,
		func(old *controlplanev1beta1.KubeadmControlPlaneTemplate, hub *controlplanev1.KubeadmControlPlaneTemplate) {
			finishKubeadm(&old.Spec.Template.Spec.KubeadmConfigSpec, &hub.Spec.Template.Spec.KubeadmConfigSpec)
			remediation := &hub.Spec.Template.Spec.Remediation
			remediation.RetryPeriodSeconds = nilIfZero(remediation.RetryPeriodSeconds)
		})
}

func withoutVersion(ref *corev1.ObjectReference) clusterv1.ContractVersionedObjectReference {
	if ref == nil {
		return clusterv1.ContractVersionedObjectReference{}
	}
	group := manifest.Ref{APIVersion: ref.APIVersion}.Group()
	return clusterv1.ContractVersionedObjectReference{APIGroup: group, Kind: ref.Kind, Name: ref.Name}
}

// finishKubeadm moves the timeouts to where v1beta2 has them. It also unsets each switch for which v1beta1 cannot
// tell false from absent.
func finishKubeadm(old *bootstrapv1beta1.KubeadmConfigSpec, hub *bootstrapv1.KubeadmConfigSpec) {
	if old.ClusterConfiguration != nil {
		seconds := clusterv1.ConvertToSeconds(old.ClusterConfiguration.APIServer.TimeoutForControlPlane)
		hub.InitConfiguration.Timeouts.ControlPlaneComponentHealthCheckSeconds = seconds
		hub.JoinConfiguration.Timeouts.ControlPlaneComponentHealthCheckSeconds = seconds
	}
	if old.JoinConfiguration != nil {
		seconds := clusterv1.ConvertToSeconds(old.JoinConfiguration.Discovery.Timeout)
		hub.JoinConfiguration.Timeouts.TLSBootstrapSeconds = seconds
	}
	cluster, discovery := &hub.ClusterConfiguration, &hub.JoinConfiguration.Discovery
	switches := []**bool{
		&hub.Ignition.ContainerLinuxConfig.Strict,
		&discovery.BootstrapToken.UnsafeSkipCAVerification,
		&discovery.File.KubeConfig.Cluster.InsecureSkipTLSVerify,
		&discovery.File.KubeConfig.User.Exec.ProvideClusterInfo,
	}
	for i := range hub.Files {
		switches = append(switches, &hub.Files[i].Append)
	}
	for _, volumes := range [][]bootstrapv1.HostPathMount{
		cluster.APIServer.ExtraVolumes, cluster.ControllerManager.ExtraVolumes, cluster.Scheduler.ExtraVolumes,
	} {
		for i := range volumes {
			switches = append(switches, &volumes[i].ReadOnly)
		}
	}
	for _, value := range switches {
		*value = nilIfZero(*value)
	}
}

func nilIfZero[T comparable](value *T) *T {
	var zero T
	if value == nil || *value == zero {
		return nil
	}
	return value
}

func isTrue(value *bool) bool { return value != nil && *value }

// plain returns a Go value of the API as decoded YAML.
func plain[T any](value T) any {
	var decoded any
	text, _ := json.Marshal(value) // It was decoded from JSON.
	_ = utiljson.Unmarshal(text, &decoded)
	return decoded
}
