package addons

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// realJinja reads a template and its variables as JSON, and runs it with the filters that the provider documents.
const realJinja = `
import base64, json, sys, jinja2, yaml
job = json.load(sys.stdin)
jinja = jinja2.Environment()
jinja.filters.update(fromyaml=yaml.safe_load, toyaml=yaml.safe_dump, b64decode=lambda t: base64.b64decode(t).decode())
print(jinja.from_string(job["template"]).render(**job["variables"]))
`

func someCluster(t *testing.T) (*kinds.Set, *kinds.Member) {
	objects, err := manifest.Parse("cluster", []byte(`{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster,
metadata: {name: lab, labels: {a.example/b: c}},
spec: {paused: false, clusterNetwork: {apiServerPort: 6443, pods: {cidrBlocks: [10.1.0.0/16, "fd00::/48"]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	set := kinds.NewSet(kinds.Scopes{}, kinds.App{Namespace: "clusters", Objects: objects})
	return set, set.All()[0]
}

func TestTemplatesGiveWhatJinjaGives(t *testing.T) {
	python := cmp.Or(os.Getenv("PYTHON"), "python3")
	if exec.Command(python, "-c", "import jinja2, yaml").Run() != nil {
		t.Skip("this needs python3 with jinja2 and yaml")
	}
	set, cluster := someCluster(t)
	for _, template := range []string{
		`a: {{ cluster.metadata.name }}-{{ cluster.metadata.namespace | upper }}`,
		`a: {{ cluster.metadata.labels["a.example/b"] }}`,
		`a: {{ cluster.spec.clusterNetwork.apiServerPort + 1 }}`,
		`a: {{ cluster.spec.paused }}`,
		`a: {{ cluster.spec.clusterNetwork.pods.cidrBlocks }}`,
		`a: "{{ cluster.spec.clusterNetwork.pods.cidrBlocks | join(",") }}"`,
		`a: {{ cluster.spec.clusterNetwork.pods.cidrBlocks | first }}`,
		`a: {{ cluster.spec.clusterNetwork | tojson }}`,
		`a: {{ cluster.spec.absent | default("none of it") }}`,
		`a: {{ cluster.spec.get("absent", 3) }}`,
		`a: {{ "yes" if cluster.spec.absent is defined else "no" }}`,
		`a: {% if "paused" in cluster.spec and not cluster.spec.paused %}1{% else %}2{% endif %}`,
		"a:\n{%- for cidr in cluster.spec.clusterNetwork.pods.cidrBlocks %}\n  - {{ loop.index }} {{ cidr }}\n{%- endfor %}",
		"{% for key, value in cluster.metadata.labels.items() %}{{ key }}: {{ value }}\n{% endfor %}",
		"a:\n  {{ cluster.spec.clusterNetwork | toyaml | indent(2) }}",
		`{% set clouds = cloud_identity.data["clouds.yaml"] | b64decode | fromyaml %}a: {{ clouds.clouds.openstack.auth_type }}`,
		`{# A comment. #}a: "{% raw %}{{ $labels.instance }}{% endraw %}"`,
	} {
		job, _ := json.Marshal(map[string]any{"template": template, "variables": variablesOf(set, cluster, cluster)})
		command := exec.Command(python, "-c", realJinja)
		command.Stdin = bytes.NewReader(job)
		theirs, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", template, err, theirs)
		}
		ours, err := fillIn("the template", template, set, cluster, cluster)
		var got, want any
		if err != nil || yaml.Unmarshal([]byte(ours), &got) != nil || yaml.Unmarshal(theirs, &want) != nil ||
			!reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngives %q, %v\nand not %q", template, ours, err, theirs)
		}
	}
}

func TestAFieldThatOnlyTheClusterHasIsNotTakenForEmpty(t *testing.T) {
	set, cluster := someCluster(t)
	text, err := fillIn("the template", "a: {{ infra_cluster.status.bastion }}", set, cluster, cluster)
	if err == nil || finding.FailureOf(err, finding.Broken).Cause != finding.Skipped {
		t.Errorf("got %q, %v", text, err)
	}
}
