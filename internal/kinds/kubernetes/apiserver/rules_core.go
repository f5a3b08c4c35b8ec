package apiserver

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/persistentvolume"
	"k8s.io/kubernetes/pkg/api/persistentvolumeclaim"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/apis/discovery"
	discoveryvalidation "k8s.io/kubernetes/pkg/apis/discovery/validation"
	volumevalidation "k8s.io/kubernetes/pkg/volume/validation"
)

// plain returns the rules of a kind that the server does not prepare.
func plain[T any](create func(*T) field.ErrorList, update func(next, old *T) field.ErrorList) rules[T] {
	return rules[T]{create: create, update: update}
}

func endpointSlices() rules[discovery.EndpointSlice] {
	return rules[discovery.EndpointSlice]{
		prepare: func(slice, _ *discovery.EndpointSlice) {
			for i := range slice.Endpoints {
				slice.Endpoints[i].DeprecatedTopology = nil
			}
		},
		create: discoveryvalidation.ValidateEndpointSliceCreate,
		update: discoveryvalidation.ValidateEndpointSliceUpdate,
	}
}

func namespaces() rules[core.Namespace] {
	return rules[core.Namespace]{
		clusterScoped: true,
		prepare: func(namespace, old *core.Namespace) {
			namespace.Status = core.NamespaceStatus{Phase: core.NamespaceActive}
			if old != nil {
				namespace.Spec = old.Spec
			}
		},
		create: validation.ValidateNamespace,
		update: validation.ValidateNamespaceUpdate,
	}
}

func volumes() rules[core.PersistentVolume] {
	type volume = core.PersistentVolume
	check := func(next, old *volume) field.ErrorList {
		options := validation.ValidationOptionsForPersistentVolume(next, old)
		errs := slices.Concat(validation.ValidatePersistentVolume(next, options),
			volumevalidation.ValidatePersistentVolume(next))
		if old != nil {
			errs = append(errs, validation.ValidatePersistentVolumeUpdate(next, old, options)...)
		}
		return errs
	}
	return rules[volume]{
		clusterScoped: true,
		prepare: func(next, old *volume) {
			next.Status = core.PersistentVolumeStatus{Phase: core.VolumePending}
			oldSpec := partOf(old, func(v *volume) *core.PersistentVolumeSpec { return &v.Spec })
			persistentvolume.DropDisabledSpecFields(&next.Spec, oldSpec)
		},
		create: func(next *volume) field.ErrorList { return check(next, nil) },
		update: check,
	}
}

func claims() rules[core.PersistentVolumeClaim] {
	type claim = core.PersistentVolumeClaim
	return rules[claim]{
		prepare: func(next, old *claim) {
			next.Status = core.PersistentVolumeClaimStatus{}
			if old != nil {
				next.Status = old.Status
			}
			oldSpec := partOf(old, func(c *claim) *core.PersistentVolumeClaimSpec { return &c.Spec })
			persistentvolumeclaim.DropDisabledFields(&next.Spec, oldSpec)
			persistentvolumeclaim.EnforceDataSourceBackwardsCompatibility(&next.Spec, oldSpec)
			persistentvolumeclaim.NormalizeDataSources(&next.Spec)
		},
		create: func(next *claim) field.ErrorList {
			options := validation.ValidationOptionsForPersistentVolumeClaim(next, nil)
			return validation.ValidatePersistentVolumeClaim(next, options)
		},
		update: func(next, old *claim) field.ErrorList {
			options := validation.ValidationOptionsForPersistentVolumeClaim(next, old)
			return validation.ValidatePersistentVolumeClaimUpdate(next, old, options)
		},
	}
}
