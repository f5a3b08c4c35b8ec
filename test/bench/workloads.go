package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// tree is some files, by their slash-separated names.
type tree map[string]string

func (t tree) write(dir string) string {
	for name, text := range t {
		name = filepath.Join(dir, name)
		check(os.MkdirAll(filepath.Dir(name), 0o755))
		check(os.WriteFile(name, []byte(text), 0o644))
	}
	return dir
}

func flavor(id string) string {
	return `apiVersion: neutron.understack.rackspace.net/v1alpha1
kind: NeutronRouterFlavor
metadata:
  name: flavor-` + id + `
  labels:
    app.kubernetes.io/name: sync-plugins
spec:
  cloudCredentialsRef:
    secretName: sync-credentials
    cloudName: openstack
  name: flavor_` + id + `
  description: A router on the switch fabric
  service_profiles:
    - driver: routers.fabric.Driver
      description: The fabric's own driver
      meta_info:
        vni_alloc: auto
`
}

// plainFlavors has a file for each object.
func plainFlavors(count int) tree {
	files := tree{}
	for i := range count {
		files[fmt.Sprintf("flavors/%d.yaml", i)] = flavor(fmt.Sprint(i))
	}
	return files
}

// listedFlavors adds two kustomizations that only list resources.
func listedFlavors(count int) tree {
	var list strings.Builder
	for i := range count {
		fmt.Fprintf(&list, "  - %d.yaml\n", i)
	}
	files := plainFlavors(count)
	files["kustomization.yaml"] = "resources: [flavors]\n"
	files["flavors/kustomization.yaml"] = "resources:\n" + list.String()
	return files
}

// patchedFlavors is a kustomization as real ones are. The ServiceAccount is of a kind that can name other objects.
func patchedFlavors(count int) tree {
	files := listedFlavors(count)
	files["account.yaml"] = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: sync\n"
	files["kustomization.yaml"] = `namespace: openstack
resources: [flavors, account.yaml]
labels:
  - pairs: {example.com/site: east}
patches:
  - target: {kind: NeutronRouterFlavor}
    patch: |
      - {op: replace, path: /spec/cloudCredentialsRef/cloudName, value: east}
`
	return files
}

func yttFlavors(count int) tree {
	loop := "#@ for i in range(%d):\n#@yaml/text-templated-strings\n---\n%s#@ end\n"
	return tree{"flavors.yaml": fmt.Sprintf(loop, count, flavor("(@= str(i) @)"))}
}

func helmFlavors(count int) tree {
	return tree{
		"Chart.yaml":             "{apiVersion: v2, name: flavors, version: 1.0.0}\n",
		"templates/flavors.yaml": fmt.Sprintf("{{ range until %d }}\n---\n%s{{ end }}\n", count, flavor("{{ . }}")),
	}
}

const helpers = `{{- define "CHART.labels" -}}
app.kubernetes.io/instance: {{ .Release.Name | trunc 63 | trimSuffix "-" }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "CHART.merge" -}}
{{- $left := deepCopy (first .) }}
{{- range $key, $value := last . }}
{{- if and (kindIs "map" $value) (hasKey $left $key) }}
{{- $_ := set $left $key (include "CHART.merge" (list (get $left $key) $value) | fromYaml) }}
{{- else }}
{{- $_ := set $left $key $value }}
{{- end }}
{{- end }}
{{- toYaml $left }}
{{- end }}
`

const cluster = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "cluster.labels" . | nindent 4 }}
spec:
  identityRef: {name: {{ .Release.Name }}-cloud, cloudName: openstack}
  managedSubnets: [{cidr: 10.6.0.0/24, dnsNameservers: [192.0.2.53]}]
  managedSecurityGroups: {allowAllInClusterTraffic: true}
  apiServerLoadBalancer: {{ toYaml .Values.loadBalancer | nindent 4 }}
{{- range list "control-plane" "workers" }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata:
  name: {{ $.Release.Name }}-{{ . }}-{{ toYaml $.Values.machine | sha256sum | trunc 8 }}
  labels: {{ include "cluster.labels" $ | nindent 4 }}
spec:
  template:
    spec: {{ toYaml $.Values.machine | nindent 6 }}
{{- end }}
`

const part = `{{- $values := include "CHART.merge" (list .Values.common .Values.PART) | fromYaml }}
apiVersion: API
metadata:
  name: {{ .Release.Name }}-CHART-PART
  labels: {{ include "CHART.labels" . | nindent 4 }}
FIELD:
  values: {{ tpl (toYaml $values) . | quote }}
`

// clusterChart gives 36 objects from the chart in cluster/ and its file:// subchart. Like the public charts for
// OpenStack, it has long values files, merges values in its templates, and carries a megabyte of dashboards.
func clusterChart() tree {
	files := tree{
		"cluster/Chart.yaml": "apiVersion: v2\nname: cluster\nversion: 1.0.0\n" +
			"dependencies:\n  - {name: addons, version: 1.0.0, repository: file://../addons}\n",
		"addons/Chart.yaml":              "{apiVersion: v2, name: addons, version: 1.0.0}\n",
		"cluster/templates/cluster.yaml": cluster,
		"cluster/values.yaml": "loadBalancer: {enabled: true, provider: amphora, allowedCIDRs: [192.0.2.0/24]}\n" +
			"machine: {flavor: m1.large, image: {filter: {name: ubuntu}}, rootVolume: {sizeGiB: 40}}\n",
	}
	for chart, parts := range map[string]int{"cluster": 10, "addons": 23} {
		files[chart+"/templates/_helpers.tpl"] = strings.ReplaceAll(helpers, "CHART", chart)
		files[chart+"/values.yaml"] += "common:\n  image: {registry: registry.example.com, pullPolicy: IfNotPresent}\n" +
			"  owner: '{{ .Release.Name }}'\n"
		for i := range parts {
			name, api, field := fmt.Sprint("part", i), "v1\nkind: Secret", "stringData"
			if i%2 == 0 {
				api, field = "addons.example.com/v1\nkind: Addon", "spec"
			}
			fill := strings.NewReplacer("CHART", chart, "PART", name, "API", api, "FIELD", field)
			files[chart+"/templates/"+name+".yaml"] = fill.Replace(part)
			files[chart+"/values.yaml"] += name + ":\n  image: {tag: v1.2.3}\n  options:\n"
			for option := range 12 {
				files[chart+"/values.yaml"] += fmt.Sprintf("    # What option %d does.\n    option%[1]d: value %[1]d\n", option)
			}
		}
	}
	for i := range 10 {
		var panels strings.Builder
		for panel := range 1000 {
			fmt.Fprintf(&panels, "    {\"id\": %d, \"type\": \"timeseries\", "+
				"\"targets\": [{\"expr\": \"sum(rate(requests_%x_total[5m]))\"}]},\n", panel, panel*panel*(i+7919))
		}
		files[fmt.Sprintf("addons/dashboards/%d.json", i)] = "{\"panels\": [\n" + panels.String() + "{}]}\n"
	}
	return files
}
