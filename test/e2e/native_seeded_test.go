package e2e

import (
	"fmt"
	"testing"
)

func (d dice) helm() nativeCase {
	// No file is named twice, and no glob is used: the linked Argo CD is older than 3.4, which changed both.
	files := d.some(3, "one.yaml", "$site/site.yaml", "/values/two.yaml", "../values/$ARGOCD_APP_NAMESPACE.yaml")
	if d.IntN(5) == 0 {
		files = "absent.yaml, " + files
	}
	// Argo CD passes parameters in no fixed order, so no two of one type may touch the same key.
	parameters := d.some(3,
		"{name: size, value: "+d.one("'007'", "'null'", "'a\\,b'", "'{x,1}'", "$$x", "''")+"}",
		"{name: nested.a, value: '"+d.one("1", "true", "1.5")+"', forceString: "+d.one("true", "false")+"}",
		"{name: 'list[1].x', value: $ARGOCD_APP_NAME}", "{name: size, value: '1', forceString: true}")
	options := d.some(2, "valueFiles: ["+files+"]", "parameters: ["+parameters+"]", "ignoreMissingValueFiles: true",
		"values: "+d.one("'nested: {b: 1e3}'", "'nested: null'", "'count: 1.5'", "'size: [on, 010]'"))
	more := d.some(5, "valuesObject: "+d.one("{nested: {c: [1]}}", "{size: null}", "{count: 4000000}"),
		"fileParameters: [{name: "+d.one("size", "nested.file")+", path: "+d.one("one.yaml", "$site/site.yaml")+"}]",
		"releaseName: r", "namespace: lab", "kubeVersion: '1.30'", "apiVersions: [x/v1]",
		"skipCrds: true", "skipTests: true", "skipSchemaValidation: true")
	return source("path: chart, helm: {"+joined(options, more)+"}", "repoURL: '"+otherURL+"', ref: site")
}

func (d dice) kustomize() nativeCase {
	images := d.some(3, "'nginx:3'", "'nginx=other:*'", "'redis=*@sha256:abc'",
		"'mirror/nginx=again:4'", "'redis:7@sha256:d'")
	options := d.some(3, "namePrefix: p-", "nameSuffix: -s", "namespace: lab", "images: ["+images+"]",
		"replicas: [{name: "+d.one("web", "old-web")+", count: "+d.one("0", "'4'")+"}]",
		"commonLabels: {"+d.some(2, "team: b", "at: $ARGOCD_APP_NAMESPACE", "flag: 'true'")+"}",
		"commonAnnotations: {"+d.some(2, "note: '1'", "at: $ARGOCD_APP_NAME", "empty: ''")+"}",
		"patches: [{path: patch.yaml}]",
		"components: ["+d.some(2, "../components/two", "../components/one", "../absent")+"]",
		"labelWithoutSelector: true, labelIncludeTemplates: "+d.one("true", "false"))
	more := d.some(2, "forceCommonLabels: true", "forceCommonAnnotations: true", "commonAnnotationsEnvsubst: true",
		"ignoreMissingComponents: true")
	return source("path: site, kustomize: {" + joined(options, more) + "}")
}

func (d dice) directory() nativeCase {
	glob := func() string {
		return d.one("*", "*.yaml", "**/*.y*ml", "below/*", "{a,b}.*", "?.*", "[!a]*", ".*", "*/*/*", "./a.yaml", "below")
	}
	options := d.some(2, "recurse: true", "include: '"+glob()+"'", "exclude: '"+glob()+"'")
	return source("path: " + d.one("plain", "plain/", "./plain/below") + ", directory: {" + options + "}")
}

func joined(first, second string) string {
	if first == "" {
		return second
	}
	return first + ", " + second
}

func TestSeededNativeSourcesRenderAsInArgoCD(t *testing.T) {
	const seeds = 40
	need(t, "helm", "kustomize")
	s := newSite(t, nativeFiles)
	for tool, roll := range map[string]func(dice) nativeCase{
		"helm": dice.helm, "kustomize": dice.kustomize, "directory": dice.directory,
	} {
		failed := 0
		for seed := range seeds {
			t.Run(fmt.Sprint(tool, seed), func(t *testing.T) {
				if _, err := s.compareSource(t, roll(newDice(seed))); err != nil {
					failed++
				}
			})
		}
		t.Logf("%s: both refuse %d of %d", tool, failed, seeds)
		if failed > seeds/2 {
			t.Errorf("%s: too few sources render for the test to mean much", tool)
		}
	}
}
