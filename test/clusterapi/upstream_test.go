package clusterapi

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	configadmission "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	configconversion "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	planeadmission "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/admission"
	planeconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	coreadmission "sigs.k8s.io/cluster-api/core/webhooks/admission"
	coreconversion "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// upstreamKind is Cluster API's own code for one kind.
type upstreamKind struct {
	toV1beta1 func(object) object
	// admit converts, defaults and validates an object as the webhooks do, and returns what would be stored.
	// old is nil for a new object.
	admit func(old, o object) (runtime.Object, error)
}

// upstreamKinds takes the ClusterClasses that the cluster has.
func upstreamKinds(classes ...*clusterv1.ClusterClass) map[string]upstreamKind {
	server := apiServer{classes: classes}
	return map[string]upstreamKind{
		"Cluster": newKind(&coreadmission.Cluster{Client: server},
			coreconversion.ConvertClusterV1Beta1ToHub, coreconversion.ConvertClusterHubToV1Beta1),
		"ClusterClass": newKind(&coreadmission.ClusterClass{Client: server},
			coreconversion.ConvertClusterClassV1Beta1ToHub, coreconversion.ConvertClusterClassHubToV1Beta1),
		"MachineDeployment": newKind(&coreadmission.MachineDeployment{},
			coreconversion.ConvertMachineDeploymentV1Beta1ToHub, coreconversion.ConvertMachineDeploymentHubToV1Beta1),
		"MachinePool": newKind(&coreadmission.MachinePool{},
			coreconversion.ConvertMachinePoolV1Beta1ToHub, coreconversion.ConvertMachinePoolHubToV1Beta1),
		"MachineHealthCheck": newKind(&coreadmission.MachineHealthCheck{},
			coreconversion.ConvertMachineHealthCheckV1Beta1ToHub, coreconversion.ConvertMachineHealthCheckHubToV1Beta1),
		"KubeadmConfig": newKind(&configadmission.KubeadmConfig{},
			configconversion.ConvertKubeadmConfigV1Beta1ToHub, configconversion.ConvertKubeadmConfigHubToV1Beta1),
		"KubeadmConfigTemplate": newKind(&configadmission.KubeadmConfigTemplate{},
			configconversion.ConvertKubeadmConfigTemplateV1Beta1ToHub,
			configconversion.ConvertKubeadmConfigTemplateHubToV1Beta1),
		"KubeadmControlPlane": newKind(&planeadmission.KubeadmControlPlane{},
			planeconversion.ConvertKubeadmControlPlaneV1Beta1ToHub, planeconversion.ConvertKubeadmControlPlaneHubToV1Beta1),
		"KubeadmControlPlaneTemplate": newKind(&planeadmission.KubeadmControlPlaneTemplate{},
			planeconversion.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub,
			planeconversion.ConvertKubeadmControlPlaneTemplateHubToV1Beta1),
	}
}

func newKind[Old, Hub any, P interface {
	*Hub
	runtime.Object
}](
	webhook admission.Validator[P],
	up func(context.Context, *Old, *Hub) error,
	down func(context.Context, *Hub, *Old) error,
) upstreamKind {
	ctx := admission.NewContextWithRequest(context.Background(), admission.Request{})
	defaulted := func(o object) (P, error) {
		hub, err := new(Hub), error(nil)
		if version := o.GroupVersionKind().Version; version == "v1beta2" {
			hub, err = decode[Hub](o)
		} else if old, decodeErr := decode[Old](o); decodeErr != nil {
			err = decodeErr
		} else if err = up(ctx, old, hub); err == nil {
			// The conversion webhook answers in JSON, which leaves out an empty list.
			hub, err = decode[Hub](encode(hub))
		}
		P(hub).GetObjectKind().SetGroupVersionKind(o.GroupVersionKind().GroupKind().WithVersion("v1beta2"))
		if defaulter, defaults := webhook.(admission.Defaulter[P]); defaults && err == nil {
			err = defaulter.Default(ctx, hub)
		}
		return hub, err
	}
	return upstreamKind{
		admit: func(old, o object) (runtime.Object, error) {
			hub, err := defaulted(o)
			if err == nil && old == nil {
				_, err = webhook.ValidateCreate(ctx, hub)
			} else if err == nil {
				_, err = webhook.ValidateUpdate(ctx, must(defaulted(old)), hub)
			}
			return hub, err
		},
		toV1beta1: func(o object) object {
			old := new(Old)
			if err := down(ctx, must(decode[Hub](o)), old); err != nil {
				panic(err)
			}
			converted := encode(old)
			converted.SetGroupVersionKind(o.GroupVersionKind().GroupKind().WithVersion("v1beta1"))
			converted.SetAnnotations(o.GetAnnotations())
			delete(converted.Object, "status")
			return converted
		},
	}
}

// apiServer stands for a management cluster that has some ClusterClasses, and every CRD and template that is asked for.
type apiServer struct {
	client.Client
	classes []*clusterv1.ClusterClass
}

func (s apiServer) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	switch into := into.(type) {
	case *clusterv1.ClusterClass:
		// Any name finds the class, since the webhook would wait for one that is absent.
		s.classes[0].DeepCopyInto(into)
	case *unstructured.Unstructured:
		into.Object["spec"] = map[string]any{"template": map[string]any{"spec": map[string]any{}}}
	default:
		into.SetLabels(map[string]string{"cluster.x-k8s.io/v1beta2": "v1beta2"})
	}
	into.SetName(key.Name)
	return nil
}

func (apiServer) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

// reconciled returns a ClusterClass with the status that its controller would give it.
func reconciled(o object) *clusterv1.ClusterClass {
	class := stored[clusterv1.ClusterClass](o)
	class.Status.Conditions = []metav1.Condition{
		{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue},
	}
	for _, variable := range class.Spec.Variables {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name: variable.Name,
			Definitions: []clusterv1.ClusterClassStatusVariableDefinition{
				{From: clusterv1.VariableDefinitionFromInline, Required: variable.Required, Schema: variable.Schema},
			},
		})
	}
	return class
}

// refusal returns why the webhooks refuse an object among others, or nil. old is nil for a new object.
func refusal(old, o object, others objects) error {
	classes := []*clusterv1.ClusterClass{{}}
	if class := others.first("ClusterClass"); class != nil && o.GetKind() == "Cluster" {
		classes[0] = reconciled(class)
	}
	_, err := upstreamKinds(classes...)[o.GetKind()].admit(old, o)
	// Whether the last upgrade has ended is the cluster's state, which the stand-in does not have.
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if isStatus && len(status.ErrStatus.Details.Causes) == 1 &&
		strings.Contains(err.Error(), "version cannot be changed:") {
		return nil
	}
	return err
}
