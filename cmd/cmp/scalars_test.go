package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// scalars returns values of each JSON type, most of them strings that YAML could take for something else.
func scalars(seed uint64) map[string]any {
	pieces := []string{
		"on", "Off", "y", "No", "true", "null", "~", "0", "1", "7", "012", "0o1", "0x1F", "0b1", "_", ".", "e3", "E-2", ".inf", ".NaN", "+", "-", "12:30",
		"2026-01-02", "T03:04:05Z", "<<", "=", " ", "  ", "\t", "\n", "\r\n", "---", "...", "#", ": ", "- ", "? ", "'", `"`, `\`, "|", ">", "&a", "*a", "!", "%", "@",
		"`", "{", "}", "[", "]", ",", "$", "é", "日本", "🙂", "\u00a0", "\u2028", "\ufeff", "\x1b", strings.Repeat("long ", 20),
	}
	random := rand.New(rand.NewPCG(seed, 3))
	values := map[string]any{"empty": "", "t": true, "f": false, "zero": int64(0), "half": 0.5, "tiny": 1e-7, "huge": 1.5e300}
	for i, piece := range pieces {
		values[fmt.Sprint("piece", i)] = piece
	}
	for i := range 400 {
		var text strings.Builder
		for range 2 + random.IntN(3) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		values[fmt.Sprint("text", i)] = text.String()
	}
	for i := range 40 {
		// Helm holds a number from a values file as a float, which is exact up to here.
		values[fmt.Sprint("int", i)] = random.Int64N(1<<53)>>i - 1000
		values[fmt.Sprint("float", i)] = float64(random.IntN(1<<20)) + 0.25
	}
	return values
}

func TestScalarsKeepTypeAndValue(t *testing.T) {
	for seed := range uint64(2) {
		want := scalars(seed)
		// JSON is YAML, and has one way to write each value. A YAML file may not hold a raw byte-order mark.
		text, err := json.MarshalIndent(want, "  ", " ")
		if err != nil {
			t.Fatal(err)
		}
		const head = "apiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: a\nspec: "
		spec := strings.ReplaceAll(string(text), "\ufeff", `\ufeff`) + "\n"
		values, template := "v: "+spec, head+"{{ toJson .Values.v | replace \"\\ufeff\" \"\\\\ufeff\" }}\n"
		fromValues := "#@ load('@ytt:data', 'data')\n---\n" + head + "#@ data.values.v\n"
		for name, app := range map[string]files{
			"plain":              {"a.yaml": head + spec},
			"ytt template":       {"a.yaml": "#@ unused = 1\n" + head + spec},
			"ytt data values":    {"a.yaml": fromValues, "v.yaml": "#@data/values\n---\n" + values},
			"gathered":           {"a.yaml": head + spec, "kustomization.yaml": "resources: [a.yaml]"},
			"kustomize":          {"a.yaml": head + spec, "kustomization.yaml": "{resources: [a.yaml], namespace: ns}"},
			"kustomize patch":    {"a.yaml": head + "{}", "p.yaml": head + spec, "kustomization.yaml": "{resources: [a.yaml], patches: [{path: p.yaml}]}"},
			"ytt and kustomize":  {"a.yaml": "#@ unused = 1\n" + head + spec, "kustomization.yaml": "{resources: [a.yaml], namespace: ns}"},
			"helm":               {"Chart.yaml": someChart, "values.yaml": values, "templates/a.yaml": template},
			"ytt and helm":       {"Chart.yaml": someChart, "values.yaml": "#@ unused = 1\n" + values, "templates/a.yaml": template},
			"helm and kustomize": {"Chart.yaml": someChart, "values.yaml": values, "templates/a.yaml": template, "kustomization.yaml": "namespace: ns"},
			"helmCharts": {"charts/c/Chart.yaml": someChart, "charts/c/templates/a.yaml": template, "v.yaml": values,
				"kustomization.yaml": "helmCharts: [{name: c, valuesFile: v.yaml}]"},
		} {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				t.Parallel()
				got := runIn(t, app.write(t, t.TempDir()), nil, "generate").objects(t)
				if diff := cmp.Diff(want, got[0]["spec"]); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestPluginEnvStaysText(t *testing.T) {
	want, environ := map[string]any{}, []string{"ARGOCD_APP_NAME=app"}
	for name, value := range scalars(2) {
		if text, isText := value.(string); isText {
			want[name], environ = text, append(environ, "ARGOCD_ENV_v__"+name+"="+text)
		}
	}
	app := files{"a.yaml": "#@ load('@ytt:data', 'data')\n---\napiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec: #@ data.values.v\n"}
	if diff := cmp.Diff(want, runIn(t, app.write(t, t.TempDir()), environ, "generate").objects(t)[0]["spec"]); diff != "" {
		t.Error(diff)
	}
}
