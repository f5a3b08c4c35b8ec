package clusterapi

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	planeconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	coreconversion "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/yaml"
)

type (
	object  = *unstructured.Unstructured
	objects []object
)

func load(name string) objects {
	var all objects
	for document := range strings.SplitSeq(string(must(os.ReadFile(filepath.Join("testdata", name)))), "\n---\n") {
		parsed := &unstructured.Unstructured{}
		if err := parsed.UnmarshalJSON(must(yaml.YAMLToJSON([]byte(document)))); err != nil {
			panic(err)
		}
		all = append(all, parsed)
	}
	return all
}

// first returns the first object of a kind, or nil.
func (all objects) first(kind string) object {
	if i := slices.IndexFunc(all, func(o object) bool { return o.GetKind() == kind }); i >= 0 {
		return all[i]
	}
	return nil
}

// with returns the objects with one in the place of the first of its kind.
func (all objects) with(changed object) objects {
	result := slices.Clone(all)
	result[slices.Index(all, all.first(changed.GetKind()))] = changed
	return result
}

func (all objects) asV1beta1() objects {
	coreconversion.SetAPIVersionGetter(v1beta1Of)
	planeconversion.SetAPIVersionGetter(v1beta1Of)
	var converted objects
	for _, o := range all {
		if kind, known := upstreamKinds()[o.GetKind()]; known {
			o = kind.toV1beta1(o)
		}
		converted = append(converted, o)
	}
	return converted
}

func v1beta1Of(_ context.Context, kind schema.GroupKind) (string, error) {
	return kind.Group + "/v1beta1", nil
}

func decode[T any](o object) (*T, error) {
	value := new(T)
	return value, utiljson.Unmarshal(must(json.Marshal(o.Object)), value)
}

func encode[T any](value *T) object {
	return &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(value))}
}

// stored returns an object as the API server would hold it, if it has no class and the webhooks take it.
func stored[Hub any](o object) *Hub {
	return any(must(upstreamKinds()[o.GetKind()].admit(nil, o))).(*Hub)
}
