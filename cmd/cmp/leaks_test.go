package main

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/report"
)

// planted is in every input of these tests, where the text says SECRET. No output but the objects may hold it.
const planted = "hunter2xyz"

type leakyApp struct {
	tree files
	args []string
}

// brokenScalars are ways in which a password that is pasted into YAML breaks it.
func brokenScalars() []string {
	return []string{
		"*SECRET", "&SECRET *SECRET", "!SECRET! a", "!!int SECRET", "!!binary SECRET!", "@SECRET", "%SECRET", "`SECRET",
		`"SECRET`, `"\SECRET"`, "SECRET: a: b", "[SECRET", "{SECRET", "{[SECRET]: a}", "|SECRET", "{{ SECRET }}",
		"[SECRET]", "{a: SECRET}", "SECRET\n\tb: c", "SECRET\n---SECRET", "{<<: SECRET}",
	}
}

// yamlInputs puts a scalar in each kind of YAML that a render reads.
func yamlInputs(scalar string) map[string]leakyApp {
	manifest, values := secretHead+"  p: "+scalar+"\n", "password: "+scalar+"\n"
	chart := files{"Chart.yaml": someChart, "templates/s.yaml": secretHead + "  p: {{ .Values.password | toYaml }}\n"}
	markup := files{
		".ytt": "", "schema.yaml": "#@data/values-schema\n---\npassword: 1\n",
		"s.yaml": "#@ load('@ytt:data', 'data')\n---\n" + secretHead + "  p: #@ data.values.password\n",
	}
	kustomized := func(text string) files {
		return files{"kustomization.yaml": text, "s.yaml": secretHead +
			"  p: a\n"}
	}
	indented := "  " + strings.ReplaceAll(manifest, "\n", "\n  ")
	return map[string]leakyApp{
		"a manifest":       {tree: files{".ytt": "", "s.yaml": manifest}},
		"a ytt template":   {tree: files{".ytt": "", "s.yaml": "#@ a = 1\n---\n" + manifest}},
		"ytt data values":  {tree: markup.with(files{"v.yaml": "#@data/values\n---\n" + values})},
		"ytt-values-files": {markup.with(files{"v.txt": values}), []string{"--ytt-values-files", "v.txt"}},
		"ytt-values":       {markup, []string{"--ytt-values", values}},
		"plugin.env":       {markup, []string{"--env", "password=" + scalar}},
		"a Helm template":  {tree: chart.with(files{"templates/s.yaml": manifest})},
		"a chart's values": {tree: chart.with(files{"values.yaml": values})},
		"helm-values":      {chart, []string{"--helm-values", values}},
		"a resource":       {tree: files{"kustomization.yaml": "resources: [s.yaml]", "s.yaml": manifest}},
		"a patch":          {tree: kustomized("{resources: [s.yaml], patches: [path: p.yaml]}").with(files{"p.yaml": manifest})},
		"an inline patch": {tree: kustomized("resources: [s.yaml]\npatches:\n- patch: |\n  " +
			strings.ReplaceAll(indented, "\n", "\n  "))},
		"a literal": {tree: kustomized("secretGenerator:\n- name: a\n  literals:\n  - " + scalar + "\n")},
	}
}

// valueUses gives a value whose key and form are harmless to each function that quotes its argument when it fails.
func valueUses() map[string]leakyApp {
	apps := map[string]leakyApp{}
	for _, use := range []string{
		"fail .Values.p", "required .Values.p nil", "tpl (print `{{` .Values.p) .", "semver .Values.p",
		"include .Values.p .",
		"mustFromJson .Values.p", "mustRegexMatch (print `(` .Values.p) `a`", "mustToDate `2006` .Values.p",
		"range .Values.p }}{{ end", "fail (b64enc .Values.p)", "fail (upper .Values.p)", "fail (toJson .Values)",
		"print `*` .Values.p", "print `a: b: ` .Values.p", "index (list 1) .Values.p", "urlParse (print `:` .Values.p)",
	} {
		chart := files{"Chart.yaml": someChart, "templates/s.yaml": secretHead + "  p: {{ " + use + " }}\n"}
		apps["values.yaml, "+use] = leakyApp{tree: chart.with(files{"values.yaml": "p: SECRET"})}
		apps["helm-parameters, "+use] = leakyApp{chart, []string{"--helm-parameters", "p=SECRET"}}
	}
	for _, use := range []string{
		"int(p)", "float(p)", "fail(p)", "{}[p]", "getattr('', p)", "data.read(p)", "assert.equals(p, 'a')",
		"yaml.decode('*' + p)", "url.parse(':' + p)", "ip.parse_addr(p)", "regexp.match('(' + p, '')",
		"fail(data.values)",
	} {
		var loads string
		for _, module := range []string{"data", "assert", "yaml", "url", "ip", "regexp"} {
			loads += fmt.Sprintf("#@ load('@ytt:%s', '%[1]s')\n", module)
		}
		tree := files{".ytt": "", "s.yaml": loads + "#@ p = data.values.p\n---\n" + secretHead + "  p: #@ " + use +
			"\n"}
		apps["plugin.env, "+use] = leakyApp{tree, []string{"--env", "p=SECRET"}}
		apps["data values, "+use] = leakyApp{tree: tree.with(files{"v.yaml": "#@data/values\n---\np: SECRET\n"})}
	}
	return apps
}

func otherInputs() map[string]leakyApp {
	apps := map[string]leakyApp{}
	for _, address := range []string{
		"https://u:SECRET@127.0.0.1:1/a.yaml", "http:/u:SECRET@127.0.0.1:1/a.yaml",
		"https://SECRET@127.0.0.1:1/a.git//b",
		"https://127.0.0.1:1/a.yaml?token=SECRET", "https://u:SECRET/x@127.0.0.1:1/a", "htps://u:SECRET@127.0.0.1:1/a",
		"oci://u:SECRET%zz@127.0.0.1:1/a", "ssh://u:SECRET@127.0.0.1:1/a.git", "https//u:SECRET@127.0.0.1:1/a",
	} {
		quoted, chart := fmt.Sprintf("%q", address), files{"Chart.yaml": someChart, "templates/a.yaml": someObject}
		apps["a base at "+address] = leakyApp{tree: files{"kustomization.yaml": "resources: [" + quoted + "]"}}
		apps["helmCharts at "+address] = leakyApp{tree: files{"kustomization.yaml": "helmCharts: [{name: a, repo: " +
			quoted + "}]"}}
		apps["values at "+address] = leakyApp{chart, []string{"--helm-values-files", address}}
		dependency := "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: a, version: 1.0.0, repository: " + quoted + "}]}"
		apps["a dependency at "+address] = leakyApp{tree: files{"Chart.yaml": dependency}}
	}
	for _, text := range []string{
		"patchesStrategicMerge: ['stringData: {p: SECRET}']",
		`patches: [{target: {kind: Secret}, patch: '[{"op": "test", "path": "/stringData/p", "value": "x-SECRET"}]'}]`,
		`patches: [{target: {kind: Secret}, patch: '[{"op": "add", "path": "/a/b/c", "value": "SECRET"}]'}]`,
		"secretGenerator: [{name: db, literals: [p=SECRET]}]",
		"secretGenerator: [{name: a, literals: [p=SECRET, p=SECRET]}]",
		"secretGenerator: [{name: a, behavior: merge, envs: [a.env]}]", "secretGenerator: [{name: a, envs: [b.env]}]",
		"replacements: [{source: {kind: Secret, fieldPath: stringData.p, options: {delimiter: x, index: 9}}, targets: [select: {}]}]",
		"replacements: [{source: {kind: Secret}, targets: [{select: {}, fieldPaths: [stringData.p.q.0]}]}]",
	} {
		apps[text] = leakyApp{tree: files{
			"kustomization.yaml": "resources: [s.yaml]\n" + text, "s.yaml": secretHead + "  p: SECRET\n",
			"a.env": "P=SECRET\n", "b.env": "P=\xffSECRET\n",
		}}
	}
	return apps
}

func leakyApps() map[string]leakyApp {
	apps := valueUses()
	maps.Copy(apps, otherInputs())
	for _, scalar := range brokenScalars() {
		for name, app := range yamlInputs(scalar) {
			apps[name+" with "+scalar] = app
		}
	}
	return apps
}

func (a leakyApp) plant(dir string) (tree files, args []string) {
	tree = files{}
	for name, text := range a.tree {
		tree[dir+"/"+name] = strings.ReplaceAll(text, "SECRET", planted)
	}
	for _, arg := range a.args {
		args = append(args, strings.ReplaceAll(arg, "SECRET", planted))
	}
	return tree, args
}

func assertNoLeak(t *testing.T, what, output string) {
	t.Helper()
	encoded := base64.StdEncoding.EncodeToString([]byte(planted))
	for line := range strings.Lines(output) {
		// Parsers cut a long value short.
		if strings.Contains(strings.ToLower(line), planted[:6]) || strings.Contains(line, encoded[:8]) {
			t.Errorf("%s: %s", what, line)
		}
	}
}

func TestNoMessageHoldsASecret(t *testing.T) {
	t.Parallel()
	// The apps that need no flags also make up one repository, which is checked in every format.
	together, failed, apps := files{}, 0, leakyApps()
	for i, name := range slices.Sorted(maps.Keys(apps)) {
		app := apps[name]
		tree, args := app.plant(fmt.Sprint("app-", len(together)))
		alone, _ := app.plant(".")
		dir := alone.repository(t)
		got := runIn(t, dir, nil, append([]string{"generate", "--verbose", "--validation", "strict"}, args...)...)
		assertNoLeak(t, name, got.stderr)
		if got.status != 0 {
			failed++
		}
		if args == nil {
			together = together.with(tree)
		} else if i%4 == 0 {
			// An app with flags needs runs of its own, so only some get them.
			checked := runIn(t, dir, nil, append([]string{"check", "--quick", "--output", "json"}, args...)...)
			announced := runIn(t, dir, nil, append([]string{"parameters", "--current"}, args...)...)
			assertNoLeak(t, name, checked.stdout+checked.stderr+announced.stdout+announced.stderr)
		}
		if i%4 == 1 {
			followed := runIn(t, dir, nil, append([]string{"why", "password"}, args...)...)
			assertNoLeak(t, "why of "+name, followed.stdout+followed.stderr)
		}
	}
	if t.Logf("%d of %d apps failed", failed, len(apps)); failed < len(apps)*3/4 {
		t.Error("too few of the inputs are broken")
	}
	assertNoLeakInReports(t, together)
}

// carriers are objects other than Secrets that hold credentials, all different. A change to them gives the
// Deployment an effect and the Job a finding. The Pod is invalid as it is.
const carriers = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web:1
          args: [--password=SECRETa, --token, SECRETb, "--url=postgres://app:SECRETc@db/app", --from-other-app=COPIED]
          env: [{name: DB_PASSWORD, value: SECRETd}, {name: COPY, value: ENCODED}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: web:1, env: [{name: API_TOKEN, value: SECRETe}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: invalid, labels: {token: "SECRETf!"}}
spec:
  containers: [{name: c, image: web:1, imagePullPolicy: "password=SECRETg", env: [{name: PASSWORD, value: [SECRETh]}]}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  app.ini: "[db]\nhost = db\npassword = SECRETi\n"
  app.json: '{"db": {"password": "SECRETj"}}'
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: nodes}
spec:
  template:
    spec:
      users: [{name: ops, passwd: SECRETk}]
      files: [{path: /a.key, content: "-----BEGIN PRIVATE KEY-----\nSECRETl\n-----END PRIVATE KEY-----\n"}]
---
apiVersion: addons.stackhpc.com/v1alpha1
kind: HelmRelease
metadata: {name: addon}
spec:
  clusterName: lab
  targetNamespace: addon
  releaseName: addon
  chart: {repo: "https://me:SECRETm@charts.example.com", name: addon, version: 1.0.0}
  valuesSources: [template: "auth:\n  adminPassword: SECRETn\n"]
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: flux}
spec: {values: {auth: {adminPassword: SECRETo}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: child}
spec:
  project: default
  destination: {name: in-cluster}
  sources:
    - repoURL: https://charts.example.com
      chart: child
      targetRevision: 1.0.0
      helm:
        valuesObject: {password: SECRETp}
        values: "apiKey: SECRETq"
        parameters: [{name: db.password, value: SECRETr}]
    - {repoURL: "https://git.example.com/a.git", path: a, plugin: {env: [{name: TOKEN, value: SECRETs}]}}
`

func TestNoPlanHoldsACredential(t *testing.T) {
	t.Parallel()
	withCredentials := func(secret string) files {
		encoded := base64.StdEncoding.EncodeToString([]byte(secret))
		fill := strings.NewReplacer("COPIED", secret, "ENCODED", encoded, "SECRET", planted[:7]+secret[len(secret)-1:])
		return files{
			"web/kustomization.yaml": "resources: [all.yaml]", "web/all.yaml": fill.Replace(carriers),
			"db/kustomization.yaml": "resources: [all.yaml]", "db/all.yaml": secretHead + "  p: " + secret + "\n",
		}
	}
	old, now := withCredentials(planted), withCredentials(planted+"2")
	empty := now.with(files{"web/all.yaml": someObject})
	for name, test := range map[string]struct {
		base, now files
		says      []string
	}{
		"changed": {old, now, []string{"restart-pods", "immutable", "env[name=DB_PASSWORD].value", "password = ***(new)"}},
		"added":   {empty, now, []string{"DB_PASSWORD", "postgres://app:***@db/app", "host = db"}},
		"removed": {old, empty, []string{`"remove"`}},
	} {
		dir := committed(t, test.base)
		test.now.write(t, dir)
		for _, format := range report.PlanFormats() {
			environ := []string{"PATH=" + os.Getenv("PATH"), "CMP_OFFLINE=true"}
			got := runIn(t, dir, environ, "plan", "--base", "HEAD", "--output", string(format), ".")
			if got.status > 1 {
				t.Errorf("%s as %s: status %d\n%s", name, format, got.status, got.stdout+got.stderr)
			}
			assertNoLeak(t, name+" as "+string(format), got.stdout+got.stderr)
			for _, text := range test.says {
				if format == "json" && !strings.Contains(got.stdout, text) {
					t.Errorf("the plan of what is %s lacks %s:\n%s%s", name, text, got.stdout, got.stderr)
				}
			}
		}
	}
}

// assertNoLeakInReports commits a repository, changes each secret in it, and reads every report on it.
func assertNoLeakInReports(t *testing.T, tree files) {
	dir, changed := committed(t, tree), files{}
	for name, text := range tree {
		changed[name] = strings.ReplaceAll(text, planted, planted+"2")
	}
	changed.write(t, dir)
	path := []string{"PATH=" + os.Getenv("PATH")}
	for command, formats := range map[string][]report.Format{
		"check --quick": report.Formats(), "validate": report.Formats(), "plan --base HEAD": {"text", "markdown", "json"},
	} {
		for _, format := range formats {
			got := runIn(t, dir, path, append(strings.Fields(command), ".", "--output", string(format))...)
			if got.status == 0 || got.stdout == "" {
				t.Errorf("%s --output %s: status %d\n%s", command, format, got.status, got.stderr)
			}
			assertNoLeak(t, command+" --output "+string(format), got.stdout+got.stderr)
		}
	}
}
