package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"github.com/google/go-cmp/cmp"
)

const nativeFiles = "testdata/native.txtar"

// nativeCase is an Application that names no plugin.
type nativeCase struct {
	// sources are the fields of each source. The main repository at HEAD is the default.
	sources []string
	// buildOptions is kustomize.buildOptions of argocd-cm.
	buildOptions string
}

func source(fields ...string) nativeCase { return nativeCase{sources: fields} }

func (c nativeCase) with(buildOptions string) nativeCase { return nativeCase{c.sources, buildOptions} }

func (c nativeCase) application(t *testing.T) []byte {
	t.Helper()
	var sources []any
	for _, fields := range c.sources {
		written := map[string]any{"repoURL": mainURL, "targetRevision": "HEAD"}
		maps.Copy(written, fieldsOf(t, "{"+fields+"}"))
		sources = append(sources, written)
	}
	spec := map[string]any{"project": "default", "destination": map[string]any{"namespace": "prod"}, "sources": sources}
	if len(sources) == 1 {
		spec["source"], spec["sources"] = sources[0], nil
	}
	text, err := json.Marshal(map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
		"metadata": map[string]any{"name": "demo", "namespace": "team"}, "spec": spec,
	})
	check(t, err)
	return text
}

// renderByArgoCD asks the repo-server for each source, as the application controller does.
func (s *site) renderByArgoCD(t *testing.T, c nativeCase) (objects, error) {
	t.Helper()
	app := parseApplication(t, c.application(t))
	spec := argo.NormalizeApplicationSpec(&app.Spec)
	lookUp := func(_ context.Context, url, _ string) (*v1alpha1.Repository, error) { return s.repository(url), nil }
	refs, err := argo.GetRefSources(t.Context(), spec.GetSources(), spec.Project, lookUp, nil)
	if err != nil {
		return nil, err
	}
	all := objects{}
	for _, source := range spec.GetSources() {
		response, err := s.service.GenerateManifest(t.Context(), &apiclient.ManifestRequest{
			Repo: s.repository(source.RepoURL), Revision: source.TargetRevision, ApplicationSource: &source,
			AppName: app.InstanceName("argocd"), Namespace: spec.Destination.Namespace, ProjectName: spec.Project,
			KubeVersion: kubeVersion, ApiVersions: strings.Split(apiVersions, ","), NoCache: true,
			HasMultipleSources: spec.HasMultipleSources(), RefSources: refs, ProjectSourceRepos: []string{"*"},
			KustomizeOptions: &v1alpha1.KustomizeOptions{BuildOptions: c.buildOptions},
			HelmOptions:      &v1alpha1.HelmOptions{ValuesFileSchemes: []string{"http", "https"}},
		})
		if err != nil {
			return nil, err
		}
		maps.Copy(all, parseObjects(t, []byte(strings.Join(response.Manifests, "\n"))))
	}
	return all, nil
}

// compareSource returns Argo CD's objects or its error, and fails unless the product agrees.
func (s *site) compareSource(t *testing.T, c nativeCase) (objects, error) {
	t.Helper()
	want, argoErr := s.renderByArgoCD(t, c)
	stdout, ourErr := s.cmp(t, "generate", "--app", saved(t, c.application(t)), "--validation", "off",
		"--kube-version", kubeVersion, "--api-versions", apiVersions, "--kustomize-build-options="+c.buildOptions)
	if (argoErr == nil) != (ourErr == nil) {
		t.Errorf("%q\nArgo CD's error: %v\nours: %v", c, argoErr, ourErr)
	} else if diff := cmp.Diff(want, parseObjects(t, stdout)); argoErr == nil && diff != "" {
		t.Errorf("%q\nobjects differ (-Argo CD +ours):\n%s", c, diff)
	}
	return want, argoErr
}

// compareTable also holds each case to a piece of Argo CD's result, so that no option passes for want of an effect.
// The piece is part of the objects as JSON, a count of objects, or "fails: " and a part of the error.
func (s *site) compareTable(t *testing.T, cases []tableCase) {
	for i, c := range cases {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			all, err := s.compareSource(t, c.nativeCase)
			encoded, _ := json.Marshal(all)
			result := fmt.Sprintf("[%d objects] %s", len(all), encoded)
			if err != nil {
				result = err.Error()
			}
			piece, fails := strings.CutPrefix(c.shows, "fails: ")
			if fails != (err != nil) || !strings.Contains(result, piece) {
				t.Errorf("%q should show %s, but Argo CD gave %s", c.sources, c.shows, result)
			}
		})
	}
}

type tableCase struct {
	nativeCase
	shows string
}

func TestNativeHelmRendersAsInArgoCD(t *testing.T) {
	need(t, "helm")
	helm := func(options string, more ...string) nativeCase {
		return source(append([]string{"path: chart, helm: {" + options + "}"}, more...)...)
	}
	const other = "repoURL: '" + otherURL + "', ref: site"
	s := newSite(t, nativeFiles)
	server := s.serveCharts(t)
	s.compareTable(t, []tableCase{
		{source("path: chart"), `"release":"demo in prod"`},
		{source("path: both"), `"name":"by-kustomize"`},
		{source("path: both, helm: {skipTests: true}"), `"name":"by-helm"`},
		{source("path: both, helm: {}"), `"name":"by-kustomize"`},
		{source("path: plain, helm: {skipTests: true}"), "fails: Chart.yaml"},
		{source("path: overridden"), "from-the-file in prod"},
		{helm("releaseName: other, namespace: lab"), "other in lab"},
		{helm("kubeVersion: v1.29.3-eks, apiVersions: [x/v1]"), "v1.29.3 x:true widget:false"},
		{helm("kubeVersion: latest"), "fails: could not parse"},
		{helm("version: v3, passCredentials: true"), "v1.33.2 x:false widget:true"},
		{helm("skipCrds: true"), "[2 objects]"},
		{helm("skipTests: true"), "[2 objects]"},
		{helm("valueFiles: [one.yaml, ../values/two.yaml]"), "size: two"},
		{helm("valueFiles: [/values/two.yaml, one.yaml]"), "size: one"},
		{helm("valueFiles: [/values/$ARGOCD_APP_NAMESPACE.yaml]"), "size: prod"},
		{helm("valueFiles: [$unset/values/two.yaml]"), "size: two"},
		{helm("valueFiles: ['" + server.http + "/values.yaml']"), "size: served"},
		{helm("valueFiles: [absent.yaml]"), "fails: absent.yaml"},
		{helm("valueFiles: [absent.yaml, one.yaml], ignoreMissingValueFiles: true"), "size: one"},
		{helm("valueFiles: [../../outside.yaml]"), "fails: outside"},
		{helm("valueFiles: [one.yaml], values: 'size: $inline'"), "size: $inline"},
		{helm("values: 'lost: x', valuesObject: {size: object, nested: {a: null}, big: 12345678}"), "size: object"},
		{helm("values: 'lost: x', valuesObject: {}"), "size: default"},
		{helm("parameters: [{name: size, value: old}, {name: size, value: 'a,$ARGOCD_APP_NAME'}]"), "size: a,team_demo"},
		{helm("parameters: [{name: count, value: '1'}, {name: text, value: '1', forceString: true}]"), `text: \"1\"`},
		{helm("parameters: [{name: list, value: '{a,b}'}, {name: 'a\\.b[0].c', value: $KUBE_VERSION}]"), "a.b:"},
		{helm("parameters: [{name: commit, value: $ARGOCD_APP_REVISION_SHORT, forceString: true}]"), "commit:"},
		{helm("fileParameters: [{name: size, path: /values/note.txt}], parameters: [{name: size, value: x}]"),
			"a note, whole"},
		{helm("fileParameters: [{name: size, path: absent}], ignoreMissingValueFiles: true"), "fails: absent"},
		{helm("values: 'count: text'"), "fails: schema"},
		{helm("values: 'count: text', skipSchemaValidation: true"), "count: text"},
		{helm("valueFiles: [$site/site.yaml, one.yaml]", other), "site: other"},
		{helm("valueFiles: [$site/site.yaml]", other+", path: manifests"), `"name":"from-other"`},
		{helm("valueFiles: [$self/values/$ARGOCD_APP_NAMESPACE.yaml]", "ref: self"), "size: prod"},
		{helm("valueFiles: [$site/absent.yaml], ignoreMissingValueFiles: true", other), "size: default"},
		{helm("valueFiles: [$site/absent.yaml]", other), "fails: absent.yaml"},
		{helm("valueFiles: [$site/../main/values/two.yaml]", other), "fails: outside"},
		{helm("valueFiles: [$stie/site.yaml]", other), "fails: $stie"},
		{helm("valueFiles: [$site/site.yaml]", other, "ref: site"), "fails: same `ref`"},
		{helm("fileParameters: [{name: size, path: $site/site.yaml}]", other), "site: other"},
		{source(server.fromHTTP("1.0.0")), `"chart":"1.0.0"`},
		{source(server.fromHTTP("1.x") + ", helm: {valueFiles: [one.yaml]}"), `"chart":"1.1.0"`},
		{source(server.fromHTTP("1.0.0")+", helm: {valueFiles: [$site/site.yaml]}", other), "site: other"},
		{source(server.fromHTTP("9.0.0")), "fails: 9.0.0"},
		{source(server.fromOCI("1.0.0") + ", helm: {valueFiles: [/one.yaml]}"), "size: one"},
		{source(server.fromOCI("9.0.0")), "fails: 9.0.0: not found"},
	})
}

func TestNativeKustomizeRendersAsInArgoCD(t *testing.T) {
	need(t, "kustomize", "helm")
	kustomize := func(options string) nativeCase { return source("path: site, kustomize: {" + options + "}") }
	const replicas = `patch: '[{"op": "replace", "path": "/spec/replicas", "value": 9}]'`
	newSite(t, nativeFiles).compareTable(t, []tableCase{
		{source("path: site"), `"name":"old-web"`},
		{source("path: empty"), "[0 objects]"},
		{source("path: empty", "path: site"), "[3 objects]"},
		{source("path: plain, kustomize: {namePrefix: a-}"), "fails: Missing kustomization"},
		{kustomize("namePrefix: new-, nameSuffix: -x"), `"name":"new-web-x"`},
		{kustomize("namespace: lab"), `"namespace":"lab"`},
		{source("path: bare, kustomize: {namespace: lab}"), `"namespace":"lab"`},
		{kustomize("images: ['nginx:2', 'redis=cache@sha256:abc']"), `"image":"cache@sha256:abc"`},
		{kustomize("images: ['nginx=*:$ARGOCD_APP_NAMESPACE']"), `"image":"mirror/nginx:prod"`},
		{kustomize("images: [nginx]"), "fails: invalid format"},
		{kustomize("replicas: [{name: web, count: 5}]"), `"replicas":5`},
		{kustomize("replicas: [{name: web, count: '6'}]"), `"replicas":6`},
		{kustomize("replicas: [{name: web, count: many}]"), "fails: integer"},
		{kustomize("replicas: [{name: absent, count: 1}]"), "fails: absent"},
		{kustomize("commonLabels: {at: $ARGOCD_APP_NAMESPACE}"), `"matchLabels":{"app":"web","at":"prod"`},
		{kustomize("commonLabels: {team: b}"), "fails: already in"},
		{kustomize("commonLabels: {team: b}, forceCommonLabels: true"), `"team":"b"`},
		{kustomize("commonLabels: {at: x}, labelWithoutSelector: true"), `"matchLabels":{"app":"web","team":"a"}`},
		{kustomize("commonLabels: {at: x}, labelWithoutSelector: true, labelIncludeTemplates: true"), `"app":"web","at":"x"`},
		{kustomize("commonLabels: {at: x}, labelIncludeTemplates: true"), "fails: --without-selector"},
		{kustomize(`commonAnnotations: {at: 'a:b, $ARGOCD_APP_NAME', quoted: '"q"'}`), `"at":"a:b, $ARGOCD_APP_NAME"`},
		{kustomize("commonAnnotations: {at: $ARGOCD_APP_NAME}, commonAnnotationsEnvsubst: true"), `"at":"team_demo"`},
		{kustomize("commonAnnotations: {note: b}"), "fails: already in"},
		{kustomize("commonAnnotations: {note: b}, forceCommonAnnotations: true"), `"note":"b"`},
		{kustomize("patches: [{target: {kind: Deployment, labelSelector: app=web}, path: patch.yaml}]"), `"paused":true`},
		{kustomize("patches: [{target: {group: apps, name: 'w.*'}, " + replicas + "}]"), `"replicas":9`},
		{kustomize("patches: [{target: {kind: Service}, options: {allowNameChange: true}, " +
			"patch: '{apiVersion: v1, kind: Service, metadata: {name: renamed}}'}]"), "old-renamed"},
		{kustomize("components: [../components/one]"), "old-one"},
		{kustomize("components: ['../components/*', ../components/one]"), "[5 objects]"},
		{kustomize("components: [../absent]"), "fails: absent"},
		{kustomize("components: [../absent, ../components/two], ignoreMissingComponents: true"), "[4 objects]"},
		{source("path: reaching"), "fails: security"},
		{source("path: reaching").with("--enable-alpha-plugins --load-restrictor LoadRestrictionsNone"), "[1 objects]"},
		{source("path: inflating"), "fails: --enable-helm"},
		{source("path: inflating").with("--enable-helm"), "v1.33.2 widget:true"},
		{source("path: inflating, kustomize: {kubeVersion: 1.29.0, apiVersions: [x/v1]}").with("--enable-helm"),
			"v1.29.0 widget:false"},
	})
}

func TestNativeDirectoriesRenderAsInArgoCD(t *testing.T) {
	directory := func(options string) nativeCase { return source("path: plain, directory: {" + options + "}") }
	newSite(t, nativeFiles).compareTable(t, []tableCase{
		{source("path: plain"), "[7 objects]"},
		{directory("recurse: true"), "[10 objects]"},
		{directory("include: '*.json'"), "[1 objects]"},
		{directory("recurse: true, include: '*.yml'"), "[2 objects]"},
		{directory("recurse: true, include: '{a.yaml,below/*}', exclude: '*/deeper/*'"), "[3 objects]"},
		{directory("recurse: true, exclude: '{.*,below/**}'"), "[6 objects]"},
		{directory("include: nothing"), "[0 objects]"},
		{directory("jsonnet: {libs: [x]}"), "[7 objects]"},
		{source("path: site, directory: {include: 'patch.*'}"), "[1 objects]"},
		{source("path: faulty, directory: {include: late.yaml}"), "fails: late.yaml"},
		{source("path: faulty, directory: {include: first.yaml}"), "fails: first.yaml"},
		{source("path: faulty, directory: {include: two.json}"), "fails: two.json"},
		{source("path: faulty, directory: {include: list.json}"), "fails: list.json"},
		{source("path: absent"), "fails: does not exist"},
		{source("path: plain", "repoURL: '"+otherURL+"', path: manifests"), `"from":"other"`},
	})
}
