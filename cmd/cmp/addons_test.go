package main

import "testing"

// addonChart renders a cluster with two addons of one remote chart, and hands them its values.
func addonChart(url string) files {
	return files{
		"app.yaml":        applicationOf("lab", "lab"),
		"lab/Chart.yaml":  someChart,
		"lab/values.yaml": "version: 1.0.0\naddon:\n  greeting: hi\n  greting: typo\n",
		"lab/templates/all.yaml": `apiVersion: addons.stackhpc.com/v1alpha1
kind: HelmRelease
metadata: {name: provided}
spec:
  clusterName: lab
  chart: {repo: '` + url + `', name: web, version: {{ .Values.version }} }
  valuesSources: [{template: {{ toYaml .Values.addon | quote }} }]
---
apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata: {name: proxied}
spec:
  clusterSelector: {matchLabels: {site: east}}
  repoURL: '` + url + `'
  chartName: web
  version: 1.0.0
  namespace: proxied
  valuesTemplate: 'greeting: {{ "{{ .Cluster.metadata.name }}" }}-{{ .Values.version }}'
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: lab, labels: {site: east}}
spec: {infrastructureRef: {apiVersion: example.com/v1, kind: Cloud, name: lab}}
---
{apiVersion: example.com/v1, kind: Cloud, metadata: {name: lab}}
`,
	}
}

func TestAnAddonsChartIsFetchedAndItsValuesAreFollowed(t *testing.T) {
	t.Parallel()
	dir := committed(t, addonChart(twoVersions(t).URL))
	for _, selection := range []string{"*", "lab"} {
		runIn(t, dir, online(), "check", "--name", selection).want(t, 0, "3 apps", "1 warning",
			"lab/values.yaml:4: warning: addon.greting: no output depends on this value")
	}

	files{"lab/values.yaml": "version: 1.1.0\naddon: {greeting: hi}\n"}.write(t, dir)
	runIn(t, dir, online(), "plan", "--base", "HEAD").want(t, 0, "web 1.1.0 says hi", "web 1.0.0 says lab-1.1.0")

	files{"lab/values.yaml": "version: 2.0.0\naddon: {greeting: hi}\n"}.write(t, dir)
	runIn(t, dir, online(), "check").want(t, 3, "[lab/provided]", `no version matches "2.0.0"`)
}
