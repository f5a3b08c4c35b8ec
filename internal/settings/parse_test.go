package settings

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// FuzzParse requires that a parameter means the same as a flag of its name.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"null", `[{"name": "renderer", "string": "helm"}]`, `[{"name": "schemas", "array": ["a", "$b/c"]}]`, `[{"name": "allow-empty"}]`,
		`[{"name": "helm-parameters", "map": {"a": "b"}}, {"name": "helm-skip-crds", "string": "true"}]`, `[{"name": "validaton", "map": {}}]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var given []Parameter
		if json.Unmarshal([]byte(text), &given) != nil {
			return
		}
		var app, fromFlags render.Settings
		err, flagErr := Apply(&app, given, nil), Apply(&fromFlags, nil, given)
		if (err == nil) != (flagErr == nil) || !reflect.DeepEqual(app, fromFlags) {
			t.Errorf("as parameters: %+v, %v; as flags: %+v, %v", app, err, fromFlags, flagErr)
		}
	})
}
