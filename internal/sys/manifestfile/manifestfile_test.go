package manifestfile

import "testing"

func TestJudge(t *testing.T) {
	const object = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`
	for _, c := range []struct {
		about, name, text string
		want              Verdict
	}{
		{"an object", "a.yaml", "apiVersion: v1\nkind: ConfigMap\n", Yes},
		{"an object in JSON", "a.json", object, Yes},
		{"an object in a later document", "a.yaml", "a: b\n---\n" + object, Yes},
		{"an object without a kind", "a.yaml", "apiVersion: v1\nmetadata: {name: a}\n", Yes},
		{"mistyped keys", "a.yaml", "apiversion: v1\nKind: ConfigMap\n", Yes},
		{"a broken object", "a.yaml", "{apiVersion: v1, kind: [", Yes},
		{"an array of objects", "a.json", "[" + object + "]", Yes},
		{"a Git LFS pointer", "a.yaml", "version https://git-lfs.github.com/spec/v1\nsize 12\n", Yes},
		{"values with a kind", "values.yaml", "kind: Deployment\nreplicas: 1\n", Perhaps},
		{"values with an object", "values.yaml", "extra: [" + object + "]", Perhaps},
		{"a chart", "Chart.yaml", "apiVersion: v2\nname: a\n", No},
		{"a list of references", "a.yaml", "- {apiVersion: v1, kind: Secret}\n", No},
		{"a schema", "a.json", `{"properties": {"apiVersion": {}, "kind": {}, "metadata": {}}}`, No},
		{"text that is not YAML", "a.yaml", "{% for x in y %}\n", No},
		{"an empty file", "a.yaml", "", No},
	} {
		if got := Judge(c.name, []byte(c.text)); got != c.want {
			t.Errorf("%s: got verdict %d, want %d", c.about, got, c.want)
		}
	}
}
