package clustertemplate

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const version = "apiVersion: clustertemplate.openshift.io/v1alpha1, "

func instance(name string) string {
	return version + "kind: ClusterTemplateInstance, metadata: {name: " + name + "}, spec: {clusterTemplateRef: small}"
}

func TestQuotas(t *testing.T) {
	const refused = "webhook-quota ClusterTemplateInstance/new spec.clusterTemplateRef"
	quota := func(name, spec string) string {
		return version + "kind: ClusterTemplateQuota, metadata: {name: " + name + "}, spec: {" + spec + "}"
	}
	small := version + "kind: ClusterTemplate, metadata: {name: small}, spec: {cost: 2}"
	for spec, want := range map[string]string{
		"allowedTemplates: [{name: small, count: 2}], budget: 4": "",
		"allowedTemplates: [{name: small, count: 1}]":            refused,
		"allowedTemplates: [{name: small}], budget: 3":           refused,
		"allowedTemplates: [{name: large}]":                      refused,
	} {
		after := kindstest.Set(t, small, quota("limits", spec), instance("new"), instance("old"))
		if got := kindstest.Findings(between(kindstest.Set(t, instance("old")), after)); got != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
	free := version + "kind: ClusterTemplate, metadata: {name: small}"
	for budget, want := range map[string]string{"budget: 4": refused, "": ""} {
		after := kindstest.Set(t, free, quota("limits", "allowedTemplates: [{name: small}], "+budget), instance("new"))
		if got := kindstest.Findings(between(nil, after)); got != want {
			t.Errorf("a template without a cost, %q: got %q, want %q", budget, got, want)
		}
	}
	got := kindstest.Findings(between(nil, kindstest.Set(t, quota("a", ""), quota("b", ""))))
	if got != "webhook-quota ClusterTemplateQuota/b metadata.name" {
		t.Errorf("a second quota: got %q", got)
	}
}

func TestAnInstanceCannotChange(t *testing.T) {
	for edit, want := range map[string]string{
		"metadata: {labels: {a: b}}":                "",
		"spec: {parameters: []}":                    "",
		"spec: {parameters: [{name: a, value: b}]}": "spec.parameters",
		"spec: {clusterTemplateRef: large}":         "spec.clusterTemplateRef",
	} {
		found := update(kindstest.Object(t, instance("a")), kindstest.Object(t, instance("a"), edit), kinds.Server{})
		if got := kindstest.Paths(found, ""); got != want {
			t.Errorf("%s: got %q, want %q", edit, got, want)
		}
	}
}
