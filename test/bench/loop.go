package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	fields "github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	rootFile = "bench-root.yaml"
	// parentValues holds the values of all apps, as in alphagov/govuk-helm-charts.
	parentValues = "charts/app-config/values-production.yaml"
)

// chartFleet is a committed repository whose charts are deployed by a chart of Applications.
type chartFleet struct {
	// dir is as committed, and changed is a clone in which one value of one app differs.
	dir, changed string
	// loop holds the arguments of helm for each app that renders.
	loop [][]string
}

// openFleet copies a checkout and its root Application, or else writes the benchmark's own fleet.
func (b bench) openFleet(checkout, root string) chartFleet {
	f := chartFleet{dir: filepath.Join(b.scratch, "chart-fleet"), changed: filepath.Join(b.scratch, "changed-fleet")}
	if checkout == "" {
		standInFleet(68).write(f.dir)
	} else {
		check(os.CopyFS(f.dir+"/charts", os.DirFS(checkout+"/charts")))
		tree{rootFile: readFile(root)}.write(f.dir)
	}
	objects, err := manifest.Parse(rootFile, []byte(readFile(filepath.Join(f.dir, rootFile))))
	check(err)
	url := objects[0].Text("spec", "source", "repoURL")
	b.commit(f.dir, url)
	run(exec.Command("cp", "-R", f.dir, f.changed))
	values := readFile(filepath.Join(f.dir, parentValues))
	// An app has its own values at this depth. Those further up are for all apps.
	at := regexp.MustCompile(`(?m)^ {6}replicaCount: \d+`).FindStringIndex(values)
	tree{parentValues: values[:at[1]] + "1" + values[at[1]:]}.write(f.changed)

	for ; len(objects) > 0; objects = objects[1:] {
		if objects[0].Ref().Kind != "Application" || objects[0].Text("spec", "source", "path") == "" {
			continue
		}
		var output bytes.Buffer
		if args := b.templateArgs(f.dir, objects[0]); b.command(&output, "helm", args...).Run() == nil {
			children, err := manifest.Parse("helm", output.Bytes())
			check(err)
			f.loop, objects = append(f.loop, args), append(objects, children...)
		}
	}
	return f
}

// templateArgs returns what Argo CD would give to helm for an Application.
func (b bench) templateArgs(repository string, application manifest.Object) []string {
	name, helm := application.Ref().Name, fields.Map(application.Data, "spec", "source", "helm")
	dir := filepath.Join(repository, application.Text("spec", "source", "path"))
	args := []string{"template", name, dir, "--namespace", application.Text("spec", "destination", "namespace")}
	for _, file := range fields.Match(helm, "valueFiles[]") {
		args = append(args, "--values", filepath.Join(dir, fields.Text(file)))
	}
	inline, err := yaml.Marshal(helm["valuesObject"])
	check(err)
	file := "values/" + name + ".yaml"
	tree{file: cmp.Or(fields.Text(helm, "values"), string(inline))}.write(b.scratch)
	return append(args, "--values", file)
}

// loop renders each app in turn, once for each revision.
func (b bench) loop(f chartFleet, revisions int) {
	for range revisions {
		for _, args := range f.loop {
			run(b.command(io.Discard, "helm", args...))
		}
	}
}

func readFile(name string) string {
	text, err := os.ReadFile(name)
	check(err)
	return string(text)
}

const childApplications = `{{- range .Values.apps }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: {{ .name }}, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: apps}
  source:
    repoURL: https://git.example.com/fleet.git
    path: charts/web
    helm:
      values: |
        {{- toYaml (merge (deepCopy .values) $.Values.shared) | nindent 8 }}
{{- end }}
`

const webWorkload = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-PART
  labels: {{ include "web.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {app: {{ .Release.Name }}-PART}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}-PART}
    spec:
      containers:
        - name: app
          image: {{ .Values.registry }}/{{ .Release.Name }}:{{ .Values.tag }}
          ports: [{name: http, containerPort: 8080}]
          env: {{ toYaml .Values.env | nindent 12 }}
          resources: {{ toYaml .Values.resources | nindent 12 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-PART
  labels: {{ include "web.labels" . | nindent 4 }}
spec:
  selector: {app: {{ .Release.Name }}-PART}
  ports: [{port: 80, targetPort: http}]
`

// standInFleet has a parent chart that holds the values of many apps, all of one chart.
func standInFleet(apps int) tree {
	var values strings.Builder
	values.WriteString("shared: {registry: registry.example.com}\napps:\n")
	for i := range apps {
		fmt.Fprintf(&values, "  - name: app-%d\n    values:\n      replicaCount: 2\n      tag: v%[1]d\n", i)
		values.WriteString("      resources: {limits: {memory: 1Gi}, requests: {cpu: 100m, memory: 512Mi}}\n      env:\n")
		for variable := range 10 {
			fmt.Fprintf(&values, "        - {name: SETTING_%d, value: app-%d}\n", variable, i)
		}
	}
	all := tree{
		rootFile: "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: root, namespace: argocd}, " +
			"spec: {project: default, destination: {name: in-cluster, namespace: argocd}, source: {path: charts/app-config, " +
			"repoURL: 'https://git.example.com/fleet.git', helm: {valueFiles: [values-production.yaml]}}}}\n",
		parentValues:                            values.String(),
		"charts/app-config/Chart.yaml":          "{apiVersion: v2, name: app-config, version: 1.0.0}\n",
		"charts/app-config/templates/apps.yaml": childApplications,
		"charts/web/Chart.yaml":                 "{apiVersion: v2, name: web, version: 1.0.0}\n",
		"charts/web/templates/_helpers.tpl":     strings.ReplaceAll(helpers, "CHART", "web"),
	}
	for part := range 8 {
		all[fmt.Sprintf("charts/web/templates/%d.yaml", part)] = strings.ReplaceAll(webWorkload, "PART", fmt.Sprint(part))
	}
	return all
}
