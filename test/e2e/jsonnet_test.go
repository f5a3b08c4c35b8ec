package e2e

import (
	"fmt"
	"testing"
)

const jsonnetFiles = "testdata/jsonnet.txtar"

func (d dice) jsonnet() nativeCase {
	variable := func(name string) string {
		return "{name: " + name + ", " + d.one("value: plain", "value: '3'", "value: '1 + 2', code: true", "value: ''",
			"value: $ARGOCD_APP_NAME in $ARGOCD_APP_NAMESPACE", "value: '$$x $KUBE_VERSION'",
			`value: '{a: ["$ARGOCD_APP_SOURCE_PATH"]}', code: true`, `value: 'import "where.libsonnet"', code: true`) + "}"
	}
	libs := d.some(2, d.one("first", "/first", "second"), "absent", d.one("second/", "app/../first", "app"))
	if d.IntN(12) == 0 {
		libs = joined(libs, "../outside")
	}
	options := joined(d.some(2, "libs: ["+libs+"]", "tlas: ["+d.some(2, variable("size"), variable("replicas"))+"]"),
		"extVars: ["+joined(d.some(4, variable("env")), variable(d.one("env", "env", "env", "env", "other")))+"]")
	selection := d.some(3, "recurse: true", "exclude: '"+d.one("many.*", "*.yaml", "below/*")+"'")
	return source("path: app, directory: {" + joined(selection, "jsonnet: {"+options+"}") + "}")
}

func TestSeededJsonnetRendersAsInArgoCD(t *testing.T) {
	const seeds = 80
	s, failed := newSite(t, jsonnetFiles), 0
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if _, err := s.compareSource(t, newDice(seed).jsonnet()); err != nil {
				failed++
			}
		})
	}
	t.Logf("both refuse %d of %d", failed, seeds)
	if failed == 0 || failed > seeds/2 {
		t.Error("the test needs sources that render, and some that do not")
	}
}

func TestJsonnetGivesTheShapesThatArgoCDTakes(t *testing.T) {
	const object = `{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "a"}}`
	shape := func(code string) nativeCase {
		return source("path: shapes, directory: {jsonnet: {tlas: [{name: shape, code: true, value: '" + code + "'}]}}")
	}
	newSite(t, jsonnetFiles).compareTable(t, []tableCase{
		{shape(object), "[1 objects]"},
		{shape("[" + object + "]"), "[1 objects]"},
		{shape("[" + object + ", null]"), "[1 objects]"},
		{shape("null"), "[0 objects]"},
		{shape("[[" + object + "]]"), "fails: unmarshal"},
		{shape("{a: " + object + "}"), "fails: unmarshal"},
		{shape("{}"), "fails: unmarshal"},
		{shape("[{}]"), "fails: unmarshal"},
		{shape(`"text"`), "fails: unmarshal"},
		{shape(`import "absent"`), "fails: couldn't open import"},
		{source("path: shapes"), "fails: Missing argument"},
	})
}
