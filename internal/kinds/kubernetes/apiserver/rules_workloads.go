package apiserver

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/api/job"
	"k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsvalidation "k8s.io/kubernetes/pkg/apis/apps/validation"
	"k8s.io/kubernetes/pkg/apis/batch"
	batchvalidation "k8s.io/kubernetes/pkg/apis/batch/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/utils/ptr"
)

type podOptions = validation.PodValidationOptions

func pods() rules[core.Pod] {
	options := func(next, old *core.Pod) podOptions {
		oldSpec := partOf(old, func(p *core.Pod) *core.PodSpec { return &p.Spec })
		oldMetadata := partOf(old, func(p *core.Pod) *metav1.ObjectMeta { return &p.ObjectMeta })
		options := pod.GetValidationOptionsFromPodSpecAndMeta(&next.Spec, oldSpec, &next.ObjectMeta, oldMetadata)
		options.ResourceIsPod = true
		return options
	}
	return rules[core.Pod]{
		prepare: func(next, old *core.Pod) {
			next.Status = core.PodStatus{Phase: core.PodPending}
			pod.DropDisabledPodFields(next, old)
			if old == nil {
				pod.DefaultPodLevelResources(next)
			}
		},
		create: func(next *core.Pod) field.ErrorList { return validation.ValidatePodCreate(next, options(next, nil)) },
		update: func(next, old *core.Pod) field.ErrorList {
			return validation.ValidatePodUpdate(next, old, options(next, old))
		},
	}
}

// controllers returns the rules of a kind that makes pods from a template.
func controllers[T any](
	template func(*T) *core.PodTemplateSpec,
	create func(next *T, options podOptions) field.ErrorList,
	update func(next, old *T, options podOptions) field.ErrorList,
) rules[T] {
	return rules[T]{
		prepare: func(next, old *T) { pod.DropDisabledTemplateFields(template(next), partOf(old, template)) },
		create: func(next *T) field.ErrorList {
			return create(next, pod.GetValidationOptionsFromPodTemplate(template(next), nil))
		},
		update: func(next, old *T) field.ErrorList {
			return update(next, old, pod.GetValidationOptionsFromPodTemplate(template(next), template(old)))
		},
	}
}

func replicaSets() rules[apps.ReplicaSet] {
	template := func(set *apps.ReplicaSet) *core.PodTemplateSpec { return &set.Spec.Template }
	return controllers(template, appsvalidation.ValidateReplicaSet, appsvalidation.ValidateReplicaSetUpdate)
}

func replicationControllers() rules[core.ReplicationController] {
	template := func(controller *core.ReplicationController) *core.PodTemplateSpec { return controller.Spec.Template }
	return controllers(template, validation.ValidateReplicationController, validation.ValidateReplicationControllerUpdate)
}

func jobs() rules[batch.Job] {
	template := func(j *batch.Job) *core.PodTemplateSpec { return &j.Spec.Template }
	strategy := controllers(template, createJob, updateJob)
	strategy.prepare = func(next, old *batch.Job) {
		if old == nil && !ptr.Deref(next.Spec.ManualSelector, false) {
			selectOwnPods(next)
		}
		job.DropDisabledFields(&next.Spec, partOf(old, func(j *batch.Job) *batch.JobSpec { return &j.Spec }))
		pod.DropDisabledTemplateFields(template(next), partOf(old, template))
	}
	return strategy
}

func createJob(next *batch.Job, options podOptions) field.ErrorList {
	return batchvalidation.ValidateJobCreate(next, batchvalidation.JobValidationOptions{
		PodValidationOptions: options, RequirePrefixedLabels: true,
	})
}

// updateJob takes a suspended Job for one that has not started.
func updateJob(next, old *batch.Job, options podOptions) field.ErrorList {
	suspended := ptr.Deref(old.Spec.Suspend, false)
	mayResize := feature.DefaultFeatureGate.Enabled(features.MutablePodResourcesForSuspendedJobs)
	return batchvalidation.ValidateJobUpdate(next, old, batchvalidation.JobValidationOptions{
		PodValidationOptions:             options,
		AllowMutableSchedulingDirectives: suspended,
		AllowMutablePodResources:         suspended && mayResize,
	})
}

// selectOwnPods gives a new Job the labels and the selector by which it finds its pods. What its author wrote wins.
func selectOwnPods(next *batch.Job) {
	uid := string(next.UID)
	labels := map[string]string{
		batch.JobNameLabel: next.Name, batch.LegacyJobNameLabel: next.Name,
		batch.ControllerUidLabel: uid, batch.LegacyControllerUidLabel: uid,
	}
	maps.Copy(labels, next.Spec.Template.Labels)
	next.Spec.Template.Labels = labels

	selector := ptr.Deref(next.Spec.Selector, metav1.LabelSelector{})
	wanted := map[string]string{batch.ControllerUidLabel: uid}
	maps.Copy(wanted, selector.MatchLabels)
	selector.MatchLabels = wanted
	next.Spec.Selector = &selector
}
