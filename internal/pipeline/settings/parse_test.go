package settings

import (
	"reflect"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
)

// FuzzParse requires that a parameter means the same as a flag of its name, and that a refusal sets nothing.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"null", `[{"name": "renderer", "string": "helm"}]`, `[{"name": "schemas", "array": ["a", "$b/c"]}]`, `[{"name": "allow-empty"}]`,
		`[{"name": "helm-parameters", "map": {"a": "b"}}, {"name": "helm-skip-crds", "string": "true"}]`, `[{"name": "validaton", "map": {}}]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		given, err := argocd.NewEnvironment([]string{"ARGOCD_APP_PARAMETERS=" + text}).Parameters()
		if err != nil {
			return
		}
		app, err := Parse(given, nil)
		fromFlags, flagErr := Parse(nil, given)
		if (err == nil) != (flagErr == nil) || !reflect.DeepEqual(app, fromFlags) || err != nil && !reflect.DeepEqual(app, App{}) {
			t.Errorf("as parameters: %+v, %v; as flags: %+v, %v", app, err, fromFlags, flagErr)
		}
	})
}
