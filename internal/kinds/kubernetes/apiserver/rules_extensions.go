package apiserver

import (
	"context"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	apivalidation "k8s.io/kube-aggregator/pkg/apis/apiregistration/validation"
)

func definitions() rules[apiextensions.CustomResourceDefinition] {
	type definition = apiextensions.CustomResourceDefinition
	return rules[definition]{
		clusterScoped: true,
		prepare: func(next, old *definition) {
			next.Status = apiextensions.CustomResourceDefinitionStatus{}
			if old != nil {
				// Only an established CRD has its kind and scope fixed.
				established := apiextensions.CustomResourceDefinitionCondition{
					Type: apiextensions.Established, Status: apiextensions.ConditionTrue,
				}
				apiextensions.SetCRDCondition(old, established)
				next.Status.StoredVersions = old.Status.StoredVersions
			}
			storage, err := apiextensions.GetCRDStorageVersion(next)
			if err == nil && !apiextensions.IsStoredVersion(next, storage) {
				next.Status.StoredVersions = append(next.Status.StoredVersions, storage)
			}
		},
		create: func(next *definition) field.ErrorList {
			return crdvalidation.ValidateCustomResourceDefinition(context.Background(), next)
		},
		update: func(next, old *definition) field.ErrorList {
			return crdvalidation.ValidateCustomResourceDefinitionUpdate(context.Background(), next, old)
		},
	}
}

func apiServices() rules[apiregistration.APIService] {
	type service = apiregistration.APIService
	return rules[service]{
		clusterScoped: true,
		prepare:       func(next, _ *service) { next.Status = apiregistration.APIServiceStatus{} },
		create: func(next *service) field.ErrorList {
			return apivalidation.ValidateAPIService(context.Background(), next)
		},
		update: func(next, old *service) field.ErrorList {
			return apivalidation.ValidateAPIServiceUpdate(context.Background(), next, old)
		},
	}
}
