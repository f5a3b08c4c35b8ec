package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// TestConfinement has an app reach for a sibling checkout by every way in. UP stands for the sibling's relative path,
// and DISK for its absolute one. Each case must also work once the sibling is part of the repository, unless
// only a refusal is possible; so it is the guard that stops it, and no slip in the case.
func TestConfinement(t *testing.T) {
	const (
		crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gs.example.com}, spec: {group: example.com,
  names: {kind: G, plural: gs}, scope: Namespaced, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`
		placeholder = `{apiVersion: openstack.understack.rackspace.net/v1alpha1, kind: OpenstackPlaceholder, metadata: {name: a},
  spec: {cloudCredentialsRef: {secretName: a, cloudName: b}}}`
	)
	sibling := files{
		"kustomization.yaml": "resources: [object.yaml]", "object.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: STOLEN}}",
		"component/kustomization.yaml": "{kind: Component, commonAnnotations: {a: STOLEN}}", "values.yaml": "a: STOLEN", "token": "STOLEN",
		"lib/words.star": "a = 'STOLEN'", "c/Chart.yaml": someChart, "c/templates/a.yaml": someObject, "crd.yaml": crd, "schema.json": `{"title": "STOLEN"}`,
	}
	chart := func(more files) files {
		for name, content := range (files{"Chart.yaml": someChart, "templates/a.yaml": someObject}) {
			if more[name] == "" {
				more[name] = content
			}
		}
		return more
	}
	kustomization := func(text string) files { return files{"kustomization.yaml": text, "own.yaml": someObject} }
	dependency := func(path string) files {
		return chart(files{"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: c, version: 1.0.0, repository: 'file://" + path + "'}]}"})
	}
	const anywhere = "--kustomize-load-restrictor=repo"
	for name, c := range map[string]struct {
		app    files
		flag   string
		refuse bool
	}{
		"manifest link":            {app: files{"a.yaml": "-> UP/object.yaml"}},
		"absolute link":            {app: files{"a.yaml": "-> DISK/object.yaml"}, refuse: true},
		"ytt-files":                {app: files{"a.yaml": someObject}, flag: "--ytt-files=UP/lib"},
		"ytt-values-files":         {app: files{"a.yaml": someObject}, flag: "--ytt-values-files=UP/values.yaml"},
		"ytt data link":            {app: files{"token": "-> UP/token", "a.yaml": "#@ load('@ytt:data', 'data')\n#@ data.read('token')\n" + someObject}},
		"ytt library link":         {app: files{"_ytt_lib": "-> UP/lib", "a.yaml": someObject}},
		"helm-values-files":        {app: chart(files{}), flag: "--helm-values-files=UP/values.yaml"},
		"helm-values-files glob":   {app: chart(files{}), flag: "--helm-values-files=UP/val*.yaml"},
		"helm-values-files link":   {app: chart(files{"site.yaml": "-> UP/values.yaml"}), flag: "--helm-values-files=site.yaml"},
		"glob through a link":      {app: chart(files{".helmignore": "sites", "../sites": "-> ../other"}), flag: "--helm-values-files=../sites/val*.yaml"},
		"chart file link":          {app: chart(files{"token": "-> UP/token"})},
		"subchart link":            {app: chart(files{"charts/c": "-> ../UP/c"})},
		"file dependency":          {app: dependency("UP/c")},
		"absolute dependency":      {app: dependency("DISK/c"), refuse: true},
		"values schema $ref":       {app: chart(files{"values.schema.json": `{"$ref": "file://DISK/schema.json"}`}), refuse: true},
		"base":                     {app: kustomization("resources: [UP]")},
		"base link":                {app: files{"kustomization.yaml": "resources: [base]", "base": "-> UP"}},
		"absolute base":            {app: kustomization("resources: [DISK]"), refuse: true},
		"git base on disk":         {app: kustomization("resources: ['file://DISK']"), refuse: true},
		"component":                {app: kustomization("{resources: [own.yaml], components: [UP/component]}")},
		"resource":                 {app: kustomization("resources: [UP/object.yaml]"), flag: anywhere},
		"patch":                    {app: kustomization("{resources: [own.yaml], patches: [{path: UP/object.yaml}]}"), flag: anywhere},
		"generator file":           {app: kustomization("secretGenerator: [{name: a, files: [UP/token]}]"), flag: anywhere},
		"absolute generator file":  {app: kustomization("secretGenerator: [{name: a, files: [DISK/token]}]"), flag: anywhere, refuse: true},
		"chartHome":                {app: kustomization("{helmGlobals: {chartHome: UP}, helmCharts: [{name: c}]}")},
		"absolute chartHome":       {app: kustomization("{helmGlobals: {chartHome: DISK}, helmCharts: [{name: c}]}"), refuse: true},
		"helmCharts name":          {app: kustomization("helmCharts: [{name: ../UP/c}]")},
		"helmCharts valuesFile":    {app: files{"kustomization.yaml": "helmCharts: [{name: c, valuesFile: UP/values.yaml}]", "charts/c/Chart.yaml": someChart, "charts/c/templates/a.yaml": someObject}, flag: anywhere},
		"schemas":                  {app: files{"a.yaml": someObject}, flag: "--schemas=UP/crd.yaml"},
		"schemas link":             {app: files{"a.yaml": someObject, ".crd.yaml": "-> UP/crd.yaml"}, flag: "--schemas=.crd.yaml"},
		"spec schema $ref":         {app: files{"a.yaml": placeholder, "schema/openstack-sync/openstack-placeholder.schema.json": `{"$ref": "../../UP/schema.json"}`}},
		"absolute spec schema ref": {app: files{"a.yaml": placeholder, "schema/openstack-sync/openstack-placeholder.schema.json": `{"$ref": "file://DISK/schema.json"}`}, refuse: true},
		"git's own files":          {app: files{"kustomization.yaml": "secretGenerator: [{name: a, files: [../.git/config]}]", "../.git/config": "STOLEN"}, flag: anywhere, refuse: true},
		"link to git's own files":  {app: chart(files{"token": "-> ../.git/config", "../.git/config": "STOLEN"}), refuse: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sent := filepath.Join(t.TempDir(), "_cmp_server")
			paths := strings.NewReplacer("UP", "../../other", "DISK", sibling.write(t, filepath.Join(sent, "other")))
			app := files{}
			for name, content := range c.app {
				app[name] = paths.Replace(content)
			}
			dir, args := app.write(t, filepath.Join(sent, "mine/app")), strings.Fields("generate "+paths.Replace(c.flag))
			got := runIn(t, dir, []string{"ARGOCD_APP_NAME=app"}, args...)
			if got.status < 2 || got.stdout != "" || strings.Contains(got.stderr, "STOLEN") || !strings.Contains(got.stderr, "outside the") {
				t.Errorf("want a refusal, got %+v", got)
			}
			if !c.refuse {
				runIn(t, dir, nil, append(args, "--repo-root", sent)...).objects(t)
			}
		})
	}
}

func TestTemplatesDoNotSeeTheEnvironment(t *testing.T) {
	for name, app := range map[string]files{
		"env":       {"Chart.yaml": someChart, "templates/a.yaml": `{{ env "TOKEN" }}`},
		"expandenv": {"Chart.yaml": someChart, "templates/a.yaml": `{{ expandenv "$TOKEN" }}`},
		"ytt":       {"a.yaml": "#@ load('@ytt:data', 'data')\nkind: #@ data.values.TOKEN"},
		"envs":      {"kustomization.yaml": "configMapGenerator: [{name: a, envs: [a.env]}]", "a.env": "TOKEN\n"},
	} {
		got := runIn(t, app.write(t, t.TempDir()), []string{"TOKEN=STOLEN"}, "generate")
		if strings.Contains(got.stdout+got.stderr, "STOLEN") || (got.status == 0) != (name == "envs") {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

// With manifest-generate-paths, Argo CD sends only team/ of the repository.
func TestANarrowedRootKeepsThePathsOfTheRepository(t *testing.T) {
	sent := files{"app/Chart.yaml": someChart, "app/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Values.name }}}}",
		"site.yaml": "name: team"}.write(t, filepath.Join(t.TempDir(), "_cmp_server/request"))
	generate := func(file string) ending {
		return runIn(t, sent+"/app", []string{"ARGOCD_APP_NAME=app", "ARGOCD_APP_SOURCE_PATH=./team/app/"}, "generate", "--helm-values-files", file)
	}
	if got := generate("/team/site.yaml"); !strings.Contains(got.stdout, "name: team") {
		t.Errorf("%+v", got)
	}
	if got := generate("/site.yaml"); got.status != exitRender || !strings.Contains(got.stderr, "manifest-generate-paths") {
		t.Errorf("%+v", got)
	}
	if got := generate("absent.yaml"); !strings.Contains(got.stderr, " team/app/absent.yaml: ") {
		t.Errorf("%+v", got)
	}
}
