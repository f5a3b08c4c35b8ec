package owners

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const deployment = `apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, template: {
	metadata: {labels: {app: web}},
	spec: {containers: [{ports: [{name: http}], envFrom: [{configMapRef: {name: env}}]}]}}}`

func withoutBase(_, after *kinds.Set) []finding.Finding { return Between(nil, after) }

func TestServices(t *testing.T) {
	sound := []string{
		deployment,
		"apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{targetPort: http}]}",
		"apiVersion: v1, kind: Service, metadata: {name: db}, spec: {selector: {app: db}, ports: [{targetPort: sql}]}",
	}
	const lost, unnamed = "no-endpoints Service/web spec.selector", "no-endpoints Service/web spec.ports[0].targetPort"
	kindstest.Rules(t, sound, Between, [][3]string{
		{"selector: {app: web}", "selector: {app: site}", lost},
		{"labels: {app: web}", "labels: {app: site}", lost},
		{deployment, "", lost},
		{"{app: web}", "{app: site}", ""},
		{"selector: {app: web}", "selector: {app: web, statefulset.kubernetes.io/pod-name: web-0}", ""},
		{"apps/v1, kind: Deployment", "argoproj.io/v1alpha1, kind: Rollout", ""},
		{"targetPort: http", "targetPort: web", unnamed},
		{"targetPort: http", "targetPort: http, protocol: UDP", unnamed},
		{"targetPort: http", "targetPort: 81", ""},
	})
}

const autoscaler = `apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
	spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 5}`

func TestBudgets(t *testing.T) {
	const budget = `apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web},
		spec: {selector: {matchLabels: {app: web}}, minAvailable: 1}`
	const blocked, limit = "blocked-drain PodDisruptionBudget/web spec", "minAvailable: 1"
	kindstest.Rules(t, []string{deployment, budget}, withoutBase, [][3]string{
		{"replicas: 2", "replicas: 1", blocked + ".minAvailable"},
		{"replicas: 2", "replicas: 0", ""},
		{limit, "minAvailable: 50%", ""},
		{limit, "minAvailable: 51%", blocked + ".minAvailable"},
		{limit, "maxUnavailable: 1%", ""},
		{limit, "maxUnavailable: 0", blocked + ".maxUnavailable"},
		{limit, "", blocked},
		{"web}}, " + limit, "operated}}, maxUnavailable: 0", ""},
	})
	scaled := kindstest.Edited(t, []string{deployment, budget, autoscaler}, "replicas: 2,", "")
	kindstest.Rules(t, scaled, withoutBase, [][3]string{{limit, "minAvailable: 5", blocked + ".minAvailable"}})
}

func TestReplicasBesideAnAutoscaler(t *testing.T) {
	const conflict = "replicas-conflict Deployment/web spec.replicas"
	sound := kindstest.Edited(t, []string{deployment, autoscaler}, "replicas: 2", "paused: false")
	kindstest.Rules(t, sound, withoutBase, [][3]string{
		{"paused: false", "replicas: 2", conflict},
		{"paused: false", "replicas: 0", ""},
	})
}

func TestRoutes(t *testing.T) {
	const version = "apiVersion: gateway.networking.k8s.io/v1, "
	const refused = "unattached-route HTTPRoute/web spec.parentRefs[0]"
	sound := []string{
		version + `kind: Gateway, metadata: {name: edge, namespace: edge}, spec: {listeners: [{name: ssh, protocol: TCP},
			{name: https, port: 443, protocol: HTTPS, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}]}`,
		version + `kind: HTTPRoute, metadata: {name: web},
			spec: {hostnames: [a.b.example.com], parentRefs: [{sectionName: https, name: edge, namespace: edge}]}`,
	}
	kindstest.Rules(t, sound, withoutBase, [][3]string{
		{"a.b.example.com", "example.com", refused},
		{"a.b.example.com", `example.org, "*.com"`, ""},
		{"a.b.example.com", `"a.${DOMAIN}"`, ""},
		{"sectionName: https", "sectionName: http", refused},
		{"sectionName: https", "sectionName: ssh", refused},
		{"sectionName: https", "port: 80", refused},
		{"sectionName: https", "port: 443", ""},
		{"sectionName: https, name: edge", "sectionName: http, name: outside-git", ""},
		{"from: All", "from: Same", refused},
		{"from: All", "from: Selector", ""},
		{"{from: All}", "{from: All}, kinds: [{kind: GRPCRoute}]", refused},
	})
}

func TestAReferenceThatMissedItsHash(t *testing.T) {
	sound := []string{deployment, "apiVersion: v1, kind: ConfigMap, metadata: {name: env}"}
	kindstest.Rules(t, sound, withoutBase, [][3]string{
		{"metadata: {name: env}", "metadata: {name: env-5k9f4tgh2m}",
			"dangling-reference Deployment/web spec.template.spec.containers[0].envFrom[0].configMapRef.name"},
		{"metadata: {name: env}", "metadata: {name: env-production}", ""},
	})
}

func TestPrunedImagesAndValues(t *testing.T) {
	sound := []string{
		`apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackMachineTemplate, metadata: {name: a},
			spec: {template: {spec: {image: {imageRef: {name: node}}}}}`,
		"apiVersion: openstack.k-orc.cloud/v1alpha1, kind: Image, metadata: {name: node}",
		`apiVersion: addons.stackhpc.com/v1alpha1, kind: HelmRelease, metadata: {name: a},
			spec: {valuesSources: [{secret: {name: values}}, {configMap: {name: outside-git}}]}`,
		`apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: b},
			spec: {valuesFrom: [{kind: Secret, name: values, optional: true}, {kind: Secret, name: values}]}`,
		"apiVersion: v1, kind: Secret, metadata: {name: values}",
	}
	kindstest.Rules(t, sound, Between, [][3]string{
		{sound[1], "", "dangling-reference OpenStackMachineTemplate/a spec.template.spec.image.imageRef.name"},
		{sound[4], "", "dangling-reference HelmRelease/a spec.valuesSources[0].secret.name\n" +
			"dangling-reference HelmRelease/b spec.valuesFrom[1].name"},
	})
}
