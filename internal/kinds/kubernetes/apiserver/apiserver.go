// Package apiserver runs the code with which kube-apiserver defaults and validates Kubernetes' own kinds, without
// a server. Objects go in and come out as JSON.
package apiserver

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
	_ "time/tzdata" // A CronJob's time zone is looked up, and the sidecar's image need not have the zones.

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
)

// Endpoint takes the requests for one version of a kind.
type Endpoint struct {
	kind     schema.GroupVersionKind
	strategy rest.RESTCreateUpdateStrategy
	release  *version.Version
}

// For returns the endpoint of a kind on a server of that release, if the kind's rules are linked in.
// A nil release stands for the linked one.
func For(kind schema.GroupVersionKind, release *version.Version) (Endpoint, bool) {
	strategy := strategies()[kind.Group][kind.Kind]
	if strategy == nil || kind.Version == runtime.APIVersionInternal || !scheme().Recognizes(kind) {
		return Endpoint{}, false
	}
	return Endpoint{kind: kind, strategy: strategy, release: release}, true
}

// Answer is what the server makes of a request.
type Answer struct {
	// Errors are the reasons for which it refuses the request.
	Errors field.ErrorList

	kind   schema.GroupVersionKind
	object runtime.Object
}

// Stored returns the object as the server would keep it, with its defaults.
func (a Answer) Stored() (map[string]any, error) {
	versioned, err := scheme().ConvertToVersion(a.object, a.kind.GroupVersion())
	if err != nil {
		return nil, err
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
}

// Create answers a request for a new object. An error means that the object cannot be decoded, or that it breaks
// the validation itself. A server refuses it then too.
func (e Endpoint) Create(data map[string]any) (Answer, error) {
	return e.answer(data, func(ctx context.Context, object runtime.Object) (field.ErrorList, error) {
		e.strategy.PrepareForCreate(ctx, object)
		return rest.ValidateCreate(ctx, object, e.strategy), nil
	})
}

// Update answers a request to replace the stored object.
func (e Endpoint) Update(stored, data map[string]any) (Answer, error) {
	return e.answer(data, func(ctx context.Context, object runtime.Object) (field.ErrorList, error) {
		old, err := e.decode(stored)
		if err != nil {
			return nil, err
		}
		e.strategy.PrepareForUpdate(ctx, object, old)
		return rest.ValidateUpdate(ctx, object, old, e.strategy), nil
	})
}

type handler func(context.Context, runtime.Object) (field.ErrorList, error)

func (e Endpoint) answer(data map[string]any, handle handler) (answer Answer, err error) {
	defer emulate(e.release)()
	// A server also recovers, and answers that the request failed.
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("the validation of %s panicked: %v", e.kind.Kind, reason)
		}
	}()
	answer.kind = e.kind
	if answer.object, err = e.decode(data); err != nil {
		return answer, err
	}
	info := &request.RequestInfo{APIGroup: e.kind.Group, APIVersion: e.kind.Version}
	ctx := request.WithRequestInfo(logr.NewContext(context.Background(), logr.Discard()), info)
	answer.Errors, err = handle(ctx, answer.object)
	return answer, err
}

// decode returns the object in the server's internal form, with its defaults.
func (e Endpoint) decode(data map[string]any) (runtime.Object, error) {
	versioned, err := scheme().New(e.kind)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	if err := kjson.Unmarshal(text, versioned); err != nil {
		return nil, err
	}
	metadata, err := meta.Accessor(versioned)
	if err != nil {
		return nil, err
	}
	e.fillIn(metadata)
	scheme().Default(versioned)
	return scheme().ConvertToVersion(versioned, runtime.InternalGroupVersioner)
}

// fillIn sets the metadata that is the server's or Argo CD's to set. It is the same on every run.
func (e Endpoint) fillIn(metadata metav1.Object) {
	rest.WipeObjectMetaSystemFields(metadata)
	metadata.SetUID("00000000-0000-4000-8000-000000000000")
	metadata.SetCreationTimestamp(metav1.NewTime(time.Unix(1, 0)))
	metadata.SetResourceVersion("1")
	metadata.SetGeneration(1)
	metadata.SetManagedFields(nil)
	if prefix := metadata.GetGenerateName(); metadata.GetName() == "" && prefix != "" {
		metadata.SetName(prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + "x7k2p")
	}
	if !e.strategy.NamespaceScoped() {
		metadata.SetNamespace("")
	} else if metadata.GetNamespace() == "" {
		metadata.SetNamespace(metav1.NamespaceDefault)
	}
}
