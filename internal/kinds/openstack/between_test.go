package openstack

import (
	"slices"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const provider = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, "

func labCluster() []string {
	return []string{
		`apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: lab}, spec: {
			clusterNetwork: {pods: {cidrBlocks: [172.20.0.0/16]}},
			infrastructureRef: {` + provider + `kind: OpenStackCluster, name: lab}}`,
		provider + `kind: OpenStackCluster, metadata: {name: lab}, spec: {
			identityRef: {name: cloud, cloudName: east}, apiServerLoadBalancer: {allowedCIDRs: [192.0.2.0/24, 192.0.2.7]},
			managedSubnets: [{cidr: 10.8.0.0/24, dnsNameservers: [192.0.2.53], allocationPools: [{start: 10.8.0.9}]}]}`,
		`apiVersion: v1, kind: Secret, metadata: {name: cloud}, stringData: {clouds.yaml: "clouds: {east: {}}"}`,
		provider + `kind: OpenStackClusterIdentity, metadata: {name: shared},
			spec: {secretRef: {name: cloud, namespace: lab}}`,
	}
}

func TestBetween(t *testing.T) {
	const (
		network  = "network-overlap OpenStackCluster/lab spec."
		dangling = "dangling-reference OpenStackCluster/lab spec.identityRef."
	)
	for _, test := range []struct{ from, to, want string }{
		{"lab", "lab", ""},
		{"172.20.0.0/16", "10.0.0.0/8", network + "managedSubnets[0].cidr"},
		{"10.8.0.0/24", "10.8.0.0", network + "managedSubnets[0].cidr"},
		{"192.0.2.53", "dns.example", network + "managedSubnets[0].dnsNameservers[0]"},
		{"10.8.0.9", "10.9.0.9", network + "managedSubnets[0].allocationPools[0].start"},
		{"192.0.2.7", `"192.0.2.7,192.0.2.8"`, network + "apiServerLoadBalancer.allowedCIDRs[1]"},
		{"192.0.2.7", `"2001:db8::/32"`, network + "apiServerLoadBalancer.allowedCIDRs[1]"},
		{"cloudName: east", "cloudName: west", dangling + "cloudName"},
		{"name: cloud, cloudName: east", "type: ClusterIdentity, name: shared, cloudName: west", dangling + "cloudName"},
		{`stringData: {clouds.yaml: "clouds: {east: {}}"}`, "data: {clouds.yaml: Y2xvdWRzOiB7d2VzdDoge319}",
			dangling + "cloudName"},
		{"clouds.yaml:", "cloud.yaml:", dangling + "name"},
		{"clouds: {east: {}}", "<path:vault/clouds>", ""},
		{"name: cloud, cloudName", "name: elsewhere, cloudName", ""},
	} {
		set := kindstest.Set(t, kindstest.Edited(t, labCluster(), test.from, test.to)...)
		if got := kindstest.Findings(between(nil, set)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.to, got, test.want)
		}
	}
}

func TestRivalFlavors(t *testing.T) {
	flavor := func(name, cloud string) string {
		return "apiVersion: neutron.understack.rackspace.net/v1alpha1, kind: NeutronRouterFlavor, metadata: {name: " + name +
			"}, spec: {name: fast, cloudCredentialsRef: {secretName: cloud, cloudName: " + cloud + "}}"
	}
	secret := `apiVersion: v1, kind: Secret, metadata: {name: cloud}, stringData: {clouds.yaml: "clouds: {
		east: {auth: {auth_url: 'https://east.example'}}, admin: {auth: {auth_url: 'https://east.example/'}}, west: {}}"}`
	const rivals = "duplicate-object NeutronRouterFlavor/b spec.name"
	for cloud, want := range map[string]string{"east": rivals, "admin": rivals, "west": ""} {
		set := kindstest.Set(t, flavor("a", "east"), flavor("b", cloud), secret)
		if got := kindstest.Findings(between(nil, set)); got != want {
			t.Errorf("%s: got %q, want %q", cloud, got, want)
		}
	}
}

func TestAnOpenStackClusterStandsInForItsCluster(t *testing.T) {
	whole, cluster := kindstest.Set(t, labCluster()...), kindstest.Set(t, labCluster()[0])
	if found := clusterEffects(whole, nil); found != nil {
		t.Errorf("the Cluster goes too, but got %s", kindstest.Describe(found))
	}
	found := slices.Concat(clusterEffects(whole, cluster), clusterEffects(cluster, whole))
	if len(found) != 2 || found[0].Action != kinds.DeleteCluster || found[1].Action != kinds.CreateCluster {
		t.Errorf("got %s", kindstest.Describe(found))
	}
}

func TestAClusterTemplateCannotChange(t *testing.T) {
	const template = provider + "kind: OpenStackClusterTemplate"
	before := kindstest.Object(t, template, "spec: {template: {spec: {identityRef: {name: a}}}}")
	after := kindstest.Object(t, template, "spec: {template: {spec: {identityRef: {name: b}}}}")
	if got := kindstest.Paths(update(before, after, kinds.Server{}), ""); got != "spec.template.spec.identityRef.name" {
		t.Errorf("got %q", got)
	}
}
