package helm

import (
	"reflect"
	"testing"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

func TestDeepCopyGivesWhatSprigsGives(t *testing.T) {
	ours, theirs := SprigFunctions()["deepCopy"].(func(any) any), sprig.GenericFuncMap()["deepCopy"].(func(any) any)
	inner, words, metadata := map[string]any{"a": 1.5}, []string{"a"}, &chart.Metadata{Name: "a"}
	value := map[string]any{
		"Values": chartutil.Values{"list": []any{inner, nil, true, 1, int64(2)}, "null": nil, "words": words},
		"Chart":  metadata, "empty": map[string]any{}, "none": []any{}, "nil": map[string]any(nil),
	}
	got, want := ours(value), theirs(value)
	inner["a"], words[0], metadata.Name = "changed", "changed", "changed"
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
