package validate

import (
	"cmp"
	"context"
	"maps"
	"math"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// decode returns a copy of the object as the API server has it when validation begins, and its unknown fields.
// The order is the server's: a field is unknown even if it is null, or part of a status that is then dropped.
func decode(crd *catalog.CRD, original map[string]any) (map[string]any, []finding.Finding) {
	data := make(map[string]any, len(original))
	for key, value := range original {
		if key != "metadata" {
			data[key] = runtime.DeepCopyJSONValue(value)
		}
	}
	unknown := pruning.PruneWithOptions(data, crd.Structural, true,
		structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(data, crd.Structural)
	var faults []finding.Finding
	if crd.Embeds {
		err, more := objectmeta.CoerceWithOptions(nil, data, crd.Structural, false,
			objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
		if unknown = append(unknown, more...); err != nil {
			faults = append(faults, finding.Finding{Code: finding.InvalidMetadata, Path: resolve(data, err.Field),
				Message: "is not valid for an embedded resource"})
		}
	}
	for _, text := range unknown {
		path := resolve(original, text)
		if len(path) == 0 {
			path = manifest.Keys(text)
		}
		faults = append(faults, unknownField(path))
	}
	defaulting.Default(data, crd.Structural)
	if crd.HasStatus {
		delete(data, "status")
	}
	// Nothing changes metadata from here on, so its inside can be shared.
	meta, _ := original["metadata"].(map[string]any)
	if prefix, _ := meta["generateName"].(string); meta["name"] == nil || meta["name"] == "" {
		named := map[string]any{}
		maps.Copy(named, meta)
		meta, named["name"] = named, prefix+generatedSuffix
	}
	data["metadata"] = meta
	return data, faults
}

// schemaFaults runs all of the server's validation but that of metadata and CEL.
func schemaFaults(crd *catalog.CRD, data map[string]any) []finding.Finding {
	var faults []finding.Finding
	if result := crd.Validator.Validate(data); !result.IsValid() {
		for _, err := range result.Errors {
			faults = append(faults, openAPIFault(err, data))
		}
	}
	if crd.ReplicasPath != "" {
		path := tree.Path(strings.TrimPrefix(crd.ReplicasPath, "."))
		value, _ := path.Get(data)
		if replicas, isInteger := value.(int64); value != nil && (!isInteger || replicas < 0 || replicas > math.MaxInt32) {
			message := "must be an integer from 0 to 2147483647, since it is the number of replicas"
			faults = append(faults, invalidValue(path, message))
		}
	}
	if crd.Embeds {
		for _, err := range objectmeta.Validate(context.Background(), nil, data, crd.Structural, false) {
			faults = append(faults, badMetadata(resolve(data, err.Field), []string{detail(err)})...)
		}
	}
	if crd.KeyedLists {
		for _, err := range listtype.ValidateListSetsAndMaps(nil, crd.Structural, data) {
			faults = append(faults, listFault(err, data))
		}
	}
	return faults
}

func listFault(err *field.Error, data map[string]any) finding.Finding {
	path := resolve(data, err.Field)
	if err.Type != field.ErrorTypeDuplicate {
		value, _ := path.Get(data)
		return wrongType(path, []string{"object"}, value)
	}
	f := finding.Finding{Code: finding.DuplicateItem, Path: path, Message: "repeats an earlier item"}
	if keys, isMap := err.BadValue.(map[string]any); isMap && len(keys) > 0 {
		f.Message = "has the same " + strings.Join(sortedKeys(keys), " and ") + " as an earlier item"
	}
	return f
}

// detail words an error without its value.
func detail(err *field.Error) string { return cmp.Or(err.Detail, strings.ToLower(err.Type.String())) }

// resolve reads a path as Kubernetes writes them. What the data lacks becomes one last key.
func resolve(value any, text string) manifest.Path {
	path, rest := tree.Resolve(value, text)
	if rest != "" {
		return path.Key(rest)
	}
	return path
}
