package main

import (
	"encoding/json"
	"testing"

	"helm.sh/helm/v3/pkg/strvals"
)

func TestSetGivesWhatHelmsParserGives(t *testing.T) {
	dir := files{
		"Chart.yaml":       someChart,
		"templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {all: {{ toJson .Values | quote }}}}",
	}.write(t, t.TempDir())
	for _, lines := range [][]string{
		{"a=1,b.c=true,d=", "e=x=y,"},
		{`a=x\,y,b\.c=2,d=x{y`},
		{`a={x,y\,z},b={1}`, "c[1].d=1,c[0]=x"},
		{"a.b=1,a=2", "c[0]=x", "c={y,z}", "d=1,d=2"},
	} {
		args, values := []string{"generate", "--name", "a"}, map[string]any{}
		for _, line := range lines {
			args = append(args, "--set", line)
			if err := strvals.ParseInto(line, values); err != nil {
				t.Fatal(err)
			}
		}
		want, err := json.Marshal(values)
		data, _ := runIn(t, dir, nil, args...).objects(t)[0]["data"].(map[string]any)
		if err != nil || data["all"] != string(want) {
			t.Errorf("%q gave %s, and Helm %s; error %v", lines, data["all"], want, err)
		}
	}
}
