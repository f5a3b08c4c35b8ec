package openstack

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const (
	ownVersion = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, "
	soundSpec  = `identityRef: {name: cloud, cloudName: main}, tags: [lab],
		managedSubnets: [{cidr: 10.8.0.0/24, dnsNameservers: [192.0.2.53],
			allocationPools: [{start: 10.8.0.10, end: 10.8.0.19}]}],
		apiServerFloatingIP: 192.0.2.1, apiServerPort: 6443,
		apiServerLoadBalancer: {enabled: true, provider: amphora, allowedCIDRs: [192.0.2.0/24], additionalPorts: [22]},
		managedSecurityGroups: {workerNodesSecurityGroupRules: [{name: web, direction: ingress, etherType: IPv4,
			protocol: tcp, portRangeMin: 80, portRangeMax: 443, remoteIPPrefix: 198.51.100.0/24}]}`
	soundMachine = ownVersion + `kind: OpenStackMachineTemplate, metadata: {name: node}, spec: {template: {spec: {
		flavor: small, image: {filter: {name: ubuntu-24.04-kube-v1.33.2}},
		additionalBlockDevices: [{name: etcd, storage: {type: Volume, volume: {type: fast}}}],
		ports: [{nameSuffix: main}, {network: {id: storage}, fixedIPs: [{subnet: {id: storage}}]}]}}}`
)

func soundSite() []string {
	return []string{
		ownVersion + "kind: OpenStackCluster, metadata: {name: lab}, spec: {" + soundSpec + "}",
		soundMachine,
		`apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: lab}, spec: {
			infrastructureRef: {` + ownVersion + `kind: OpenStackCluster, name: lab},
			controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: lab}}`,
		`apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, metadata: {name: lab},
			spec: {replicas: 3, version: v1.33.2,
			machineTemplate: {infrastructureRef: {` + ownVersion + `kind: OpenStackMachineTemplate, name: node}}}`,
	}
}

func asNew(_, after *kinds.Set) []finding.Finding { return kindstest.WithOwner(Owner())(nil, after) }

const (
	never    = "never-works OpenStackCluster/lab spec."
	ignored  = "ignored-field OpenStackCluster/lab spec."
	conflict = "address-conflict OpenStackCluster/lab spec."
)

func TestNetworksAndEndpoints(t *testing.T) {
	const pools, more = "managedSubnets[0].allocationPools", "tags: [lab],"
	kindstest.Rules(t, soundSite(), asNew, [][3]string{
		{"provider: amphora", "provider: ovn", ignored + "apiServerLoadBalancer.allowedCIDRs"},
		{"enabled: true", "enabled: false", ignored + "apiServerLoadBalancer.allowedCIDRs"},
		{"provider: amphora", "subnets: [{id: a}]", ignored + "apiServerLoadBalancer.subnets"},
		{"provider: amphora", "network: {id: a}, subnets: [{id: a}]", ""},
		{"provider: amphora", "network: {id: a}, subnets: [{filter: {name: a}}]", never + "apiServerLoadBalancer.subnets[0]"},
		{"[22]", "[0]", never + "apiServerLoadBalancer.additionalPorts[0]"},
		{more, "disableAPIServerFloatingIP: true,", ignored + "apiServerFloatingIP"},
		{more, "apiServerFixedIP: 10.8.0.5,", ""},
		{more, "apiServerFixedIP: 10.9.0.5,", never + "apiServerFixedIP"},
		{"apiServerLoadBalancer:", "apiServerFixedIP: 10.8.0.5, other:", ignored + "apiServerFixedIP"},
		{more, "controlPlaneEndpoint: {host: 192.0.2.1, port: 6443},", ""},
		{more, "controlPlaneEndpoint: {host: 192.0.2.1, port: 443},", ignored + "apiServerPort"},
		{more, "controlPlaneEndpoint: {host: 192.0.2.2, port: 6443},", never + "controlPlaneEndpoint.host"},
		{"apiServerFloatingIP: 192.0.2.1, apiServerPort: 6443,\n\t\tapiServerLoadBalancer:",
			"disableAPIServerFloatingIP: true, other:", never + "disableAPIServerFloatingIP"},
		{more, "network: {id: a}, subnets: [{id: a}],", ignored + "network\n" + ignored + "subnets"},
		{"managedSubnets:", "network: {id: a}, other:", ""},
		{"managedSubnets:", "network: {id: a}, networkMTU: 9000, externalRouterIPs: [{subnet: {id: a}}], other:",
			ignored + "networkMTU\n" + ignored + "externalRouterIPs"},
		{"managedSubnets:", "other:", never + "managedSubnets"},
		{"managedSubnets:", `managedSubnets: [{cidr: "fd00::/64"}], other:`, never + "managedSubnets[0].cidr"},
		{"[192.0.2.53]", "[192.0.2.53, 192.0.2.53]", never + "managedSubnets[0].dnsNameservers[1]"},
		{"start: 10.8.0.10", "start: 10.8.0.1", never + pools + "[0]"},
		{"10.8.0.19}", "10.8.0.19}, {start: 10.8.0.40, end: 10.8.0.30}", never + pools + "[1]"},
		{"10.8.0.19}", "10.8.0.19}, {start: 10.8.0.19, end: 10.8.0.30}", never + pools + "[1]"},
		{"replicas: 3", "replicas: 9", ""},
		{"replicas: 3", "replicas: 10", conflict + "managedSubnets[0].cidr"},
		{"managedSubnets:", "managedSubnets: [{cidr: 10.8.0.0/29}], other:", ""},
		{"managedSubnets:", "managedSubnets: [{cidr: 10.8.0.0/30}], other:", conflict + "managedSubnets[0].cidr"},
		{more, "bastion: {floatingIP: 192.0.2.2},", ""},
		{more, "bastion: {floatingIP: 192.0.2.1},", conflict + "bastion.floatingIP"},
		{more, "bastion: {spec: {tags: [a/b]}},", never + "bastion.spec.tags[0]"},
		{more, "tags: [a/b],", never + "tags[0]"},
	})
}

func TestSecurityGroupRules(t *testing.T) {
	const list = "managedSecurityGroups.workerNodesSecurityGroupRules"
	const rule, ports = never + list + "[0].", "protocol: tcp, portRangeMin: 80, portRangeMax: 443"
	const twin = "[{name: a, etherType: IPv6}, {name: b, etherType: IPv6, description: b}, {name: web"
	kindstest.Rules(t, soundSite(), asNew, [][3]string{
		{"etherType: IPv4,", "", rule + "etherType"},
		{"IPv4", "IPv6", rule + "remoteIPPrefix"},
		{"tcp", "TCP", ""},
		{"tcp", `"17"`, ""},
		{"tcp", "tpc", rule + "protocol"},
		{"tcp", "gre", rule + "protocol"},
		{"protocol: tcp,", "", rule + "protocol"},
		{ports, "protocol: ipv6-icmp", rule + "protocol"},
		{ports, "protocol: icmp, portRangeMin: 8, portRangeMax: 0", ""},
		{"tcp", "icmp", rule + "portRangeMin"},
		{"Min: 80", "Min: 0", rule + "portRangeMin"},
		{"Min: 80", "Min: 444", rule + "portRangeMin"},
		{"portRangeMax: 443,", "", rule + "portRangeMax"},
		{"remoteIPPrefix: 198.51.100.0/24", "remoteManagedGroups: [worker, bastion]", rule + "remoteManagedGroups[1]"},
		{"name: web", "name: web, remoteGroupID: a",
			"webhook-security-group-remote OpenStackCluster/lab spec." + list + "[0]"},
		{"[{name: web", twin, never + list + "[1]"},
	})
}

func TestMachines(t *testing.T) {
	const at = " OpenStackMachineTemplate/node spec.template.spec."
	const broken, first, second = "never-works" + at, "nameSuffix: main", "{subnet: {id: storage}}"
	const skew = "version-skew" + at + "image.filter.name"
	kindstest.Rules(t, soundSite(), asNew, [][3]string{
		{"flavor: small", "flavor: small, flavorID: a", "ignored-field" + at + "flavor"},
		{"name: etcd", "name: root", broken + "additionalBlockDevices[0].name"},
		{"name: etcd", "name: a/b", broken + "additionalBlockDevices[0].name"},
		{"type: Volume", "type: volume", broken + "additionalBlockDevices[0].storage.type"},
		{"type: Volume", "type: Local", "ignored-field" + at + "additionalBlockDevices[0].storage.volume"},
		{first, first + "}, {" + first, broken + "ports[1].nameSuffix"},
		{first, "disablePortSecurity: true", ""},
		{first, "disablePortSecurity: true, securityGroups: [{id: a}]", broken + "ports[0].securityGroups"},
		{"tags: [lab]", "disablePortSecurity: true", broken + "ports[0]"},
		{first, "allowedAddressPairs: [{ipAddress: 10.0.0.0/8}, {ipAddress: all}]",
			broken + "ports[0].allowedAddressPairs[1].ipAddress"},
		{first, "fixedIPs: [" + second + "]", "ignored-field" + at + "ports[0].fixedIPs"},
		{first, `macAddress: "fa:16:3e:00:00:01"`, "address-conflict" + at + "ports[0].macAddress"},
		{second, "{ipAddress: 10.9.0.5}", "address-conflict" + at + "ports[1].fixedIPs[0].ipAddress"},
		{"kube-v1.33.2", "kube-v1.34.2", skew},
		{"kube-v1.33.2", "kube-v1.33.20", skew},
		{"kube-v1.33.2", "k8s-1.32", skew},
		{"kube-v1.33.2", "k8s-1.33", ""},
		{"kube-v1.33.2", "v1.2.3", ""},
	})
	alone := kindstest.Edited(t, soundSite(), "replicas: 3", "replicas: 1", second, "{ipAddress: 10.9.0.5}")
	kindstest.Rules(t, alone, asNew, [][3]string{
		{"10.9.0.5", "10.9.0", broken + "ports[1].fixedIPs[0].ipAddress"},
		{first, "macAddress: none", broken + "ports[0].macAddress"},
	})
}

func TestRulesFollowEachVersionsNames(t *testing.T) {
	const network = "network: {id: a}, "
	for _, test := range []struct{ kind, version, spec, want string }{
		{clusterKind, v1alpha7, "nodeCidr: 10.8.0.0/24", ""},
		{clusterKind, v1alpha7, network + "apiServerLoadBalancer: {enabled: true, provider: ovn, allowedCidrs: [a]}",
			"apiServerLoadBalancer.allowedCidrs"},
		{clusterKind, v1beta2, network + "apiServer: {managedLoadBalancer: {provider: ovn, allowedCIDRs: [a]}}",
			"apiServer.managedLoadBalancer.allowedCIDRs"},
		{clusterKind, v1beta2, network + "apiServer: {enableFloatingIP: true, floatingIP: a}", ""},
		{clusterKind, v1beta2, network + "apiServer: {enableFloatingIP: false, floatingIP: a}", "apiServer.floatingIP"},
		{machineTemplateKind, v1beta2, "ports: [{enablePortSecurity: false, securityGroups: [{id: a}]}]",
			"ports[0].securityGroups"},
		{machineKind, v1beta1, "tags: [a/b]", "tags[0]"},
	} {
		found := create(providerObject(t, test.kind, test.version, test.spec), kinds.Server{})
		if got := kindstest.Paths(found, specPrefix(test.kind)); got != test.want {
			t.Errorf("%s %s: got %q, want %q", test.version, test.spec, got, test.want)
		}
	}
}

func TestUpdatesThatGitDecides(t *testing.T) {
	const address, private = "apiServerFloatingIP: 192.0.2.1, ", "disableAPIServerFloatingIP: true"
	for _, test := range []struct {
		kind, version string
		edit
	}{
		{clusterKind, v1beta1, edit{address, address + "controlPlaneEndpoint: {host: 192.0.2.1, port: 6443}", ""}},
		{clusterKind, v1beta1, edit{address, address + "controlPlaneEndpoint: {host: a}", "controlPlaneEndpoint.host"}},
		{clusterKind, v1beta1,
			edit{address, address + "controlPlaneEndpoint: {host: 192.0.2.1, port: 443}", "controlPlaneEndpoint.port"}},
		{clusterKind, v1beta2, edit{private, "apiServer: {enableFloatingIP: false}", ""}},
		{clusterKind, v1beta2, edit{private, "apiServer: {enableFloatingIP: true}", "apiServer.enableFloatingIP"}},
		{machineKind, v1beta1, edit{"flavor: a", "flavor: a, identityRef: {name: b}", ""}},
		{machineKind, v1beta1, edit{"flavor: a", "flavor: b", "flavor"}},
	} {
		before := providerObject(t, test.kind, v1beta1, test.before)
		after := providerObject(t, test.kind, test.version, test.after)
		if got := kindstest.Paths(checkedUpdate(t, before, after), "spec."); got != test.want {
			t.Errorf("%s: got %q, want %q", test.after, got, test.want)
		}
	}
}

func TestOneFloatingIPInTwoClusters(t *testing.T) {
	cluster := func(name, cloud, address string) string {
		return ownVersion + "kind: OpenStackCluster, metadata: {name: " + name + "}, spec: {network: {id: a}, " +
			"identityRef: {name: cloud, cloudName: " + cloud + "}, apiServerFloatingIP: " + address + "}"
	}
	sound := []string{
		cluster("a", "east", "10.0.0.1"), cluster("b", "west", "192.0.2.1"), cluster("lab", "east", "10.0.0.2"),
	}
	kindstest.Rules(t, sound, asNew, [][3]string{
		{"10.0.0.2", "10.0.0.1", conflict + "apiServerFloatingIP"},
		{"10.0.0.2", "192.0.2.1", conflict + "apiServerFloatingIP"},
		{"192.0.2.1", "10.0.0.1", ""},
	})
}

func soundTopology() []string {
	return []string{
		ownVersion + "kind: OpenStackClusterTemplate, metadata: {name: first}, spec: {template: {spec: {" + soundSpec + "}}}",
		soundMachine,
		`apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: class}, spec: {
			infrastructure: {templateRef: {` + ownVersion + `kind: OpenStackClusterTemplate, name: first}},
			controlPlane: {machineInfrastructure: {templateRef: {` + ownVersion + `kind: OpenStackMachineTemplate, name: node}},
				templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: plane}},
			patches: [{name: a, definitions: [
				{selector: {` + ownVersion + `kind: OpenStackClusterTemplate, matchResources: {infrastructureCluster: true}},
					jsonPatches: [{op: add, path: /spec/template/spec/apiServerLoadBalancer/allowedCIDRs, value: [203.0.113.0/24]},
						{op: add, path: /spec/template/spec/managedSubnets/0/cidr, value: 10.8.0.0/23},
						{op: add, path: /spec/template/spec/bastion, value: {spec: {tags: [jump]}}}]},
				{selector: {` + ownVersion + `kind: OpenStackMachineTemplate, matchResources: {controlPlane: true}},
					jsonPatches: [{op: add, path: /spec/template/spec/tags, value: [plane]}]}]}]}`,
		"apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, metadata: {name: plane}",
		`apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: lab},
			spec: {topology: {classRef: {name: class}, version: v1.33.2, controlPlane: {replicas: 3}}}`,
	}
}

func TestTopologiesGetTheSameRules(t *testing.T) {
	const at = " Cluster/lab spec.topology"
	kindstest.Rules(t, soundTopology(), kindstest.WithOwner(Owner()), [][3]string{
		{"name: first", "name: second", ""},
		{"203.0.113.0/24", "203.0.113.0/25", ""},
		{"203.0.113.0/24", "203.0.113.0/99", "network-overlap" + at},
		{"[jump]", "[a/b]", "never-works" + at},
		{"[plane]", "[a/b]", "never-works" + at},
		{"replicas: 3", "replicas: 11", "address-conflict" + at},
		{"version: v1.33.2", "version: v1.34.0", "version-skew" + at},
	})
}

func TestAChangeThatStopsATopologyIsAnError(t *testing.T) {
	after := kindstest.Set(t, kindstest.Edited(t, soundTopology(), "10.8.0.0/23", "10.8.0.0/22")...)
	found := between(kindstest.Set(t, soundTopology()...), after)
	const want = "immutable-field Cluster/lab spec.topology.classRef.name"
	if got := kindstest.Findings(found); got != want || found[0].Severity != finding.Error {
		t.Errorf("got %+v", found)
	}
}

func TestANewNameIsAdvisedOnlyIfItHelps(t *testing.T) {
	template := soundTopology()[:1]
	for from, isHelped := range map[string]bool{"192.0.2.0/24": true, "10.8.0.0/24": false} {
		changed := kindstest.Edited(t, template, from, "10.0.0.0/8")
		found := checkedUpdate(t, kindstest.Object(t, template...), kindstest.Object(t, changed...))
		if len(found) != 1 || strings.Contains(found[0].Hint, "a new name") != isHelped {
			t.Errorf("%s: got %v", from, found)
		}
	}
}

func TestRulesTakeAnyShape(t *testing.T) {
	var objects []manifest.Object
	for _, text := range soundSite() {
		objects = append(objects, kindstest.Object(t, text))
	}
	for i, sound := range objects[:2] {
		kindstest.Misshapen(sound, func(odd manifest.Object) {
			objects[i] = odd
			for _, f := range asNew(nil, kinds.NewSet(kinds.Scopes{}, kinds.App{Objects: objects})) {
				if f.Message == "" || len(f.Path) == 0 {
					t.Errorf("incomplete finding: %+v", f)
				}
			}
		})
		objects[i] = sound
	}
}
