package apiserver

import (
	"context"

	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/features"
)

// rules is a strategy that calls a kind's validation functions. It serves the kinds whose own strategy imports
// the server's storage and all of client-go: 500 more packages, which would slow every start by a tenth.
type rules[T any] struct {
	// The interface is nil. Validating calls none of its methods but those below.
	rest.RESTCreateUpdateStrategy

	clusterScoped bool
	// prepare may be nil. Its old is nil for a new object.
	prepare func(object, old *T)
	create  func(object *T) field.ErrorList
	update  func(object, old *T) field.ErrorList
}

func (r rules[T]) NamespaceScoped() bool { return !r.clusterScoped }

func (r rules[T]) PrepareForCreate(_ context.Context, object runtime.Object) {
	if r.prepare != nil {
		r.prepare(as[T](object), nil)
	}
}

func (r rules[T]) PrepareForUpdate(_ context.Context, object, old runtime.Object) {
	if r.prepare != nil {
		r.prepare(as[T](object), as[T](old))
	}
}

func (r rules[T]) Validate(_ context.Context, object runtime.Object) field.ErrorList {
	return r.create(as[T](object))
}

func (r rules[T]) ValidateUpdate(_ context.Context, object, old runtime.Object) field.ErrorList {
	return r.update(as[T](object), as[T](old))
}

// ValidateDeclaratively adds the rules that Kubernetes generates from the comments on its types.
func (rules[T]) ValidateDeclaratively(ctx context.Context, object, old runtime.Object, errs field.ErrorList,
	kind operation.Type, config rest.DeclarativeValidationConfig,
) field.ErrorList {
	return rest.ValidateDeclarativelyWithMigrationChecks(ctx, scheme(), object, old, errs, kind, config)
}

// DeclarativeValidationConfig names the one gate that those rules ask about, which is a Job's.
func (rules[T]) DeclarativeValidationConfig(
	context.Context, runtime.Object, runtime.Object,
) rest.DeclarativeValidationConfig {
	enabled := feature.DefaultFeatureGate.Enabled(features.WorkloadWithJob)
	options := map[string]bool{string(features.WorkloadWithJob): enabled}
	return rest.DeclarativeValidationConfig{Options: options}
}

func as[T any](object runtime.Object) *T { return any(object).(*T) }

// partOf returns a part of the old object, or nil if there is no old object.
func partOf[T, Part any](old *T, part func(*T) *Part) *Part {
	if old == nil {
		return nil
	}
	return part(old)
}
