package admission

import "testing"

func providerObject(t *testing.T, kind, version, spec string) map[string]any {
	t.Helper()
	if kind == machineTemplateKind {
		spec = "template: {spec: {" + spec + "}}"
	}
	return build(t, "apiVersion: "+providerGroup+"/"+version+", kind: "+kind+", spec: {"+spec+"}")
}

func specPrefix(kind string) string {
	if kind == machineTemplateKind {
		return "spec.template.spec."
	}
	return "spec."
}

func TestCreate(t *testing.T) {
	rules := func(list, second string) string {
		return "managedSecurityGroups: {" + list + ": [{remoteGroupID: a}, {" + second + "}]}"
	}
	const remotes, providerID = "webhook-security-group-remote", "webhook-provider-id"
	for _, test := range []struct{ kind, version, spec, code, want string }{
		{clusterKind, v1beta1, rules("allNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b, remoteManagedGroups: [worker]"), remotes, "managedSecurityGroups.allNodesSecurityGroupRules[1]"},
		{clusterKind, v1beta1, rules("allNodesSecurityGroupRules", `remoteIPPrefix: "", remoteManagedGroups: []`), remotes, "managedSecurityGroups.allNodesSecurityGroupRules[1]"},
		{clusterKind, v1beta1, rules("allNodesSecurityGroupRules", "remoteIPPrefix: b, remoteGroupID: null"), "", ""},
		{clusterKind, v1beta1, rules("workerNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b"), "", ""},
		{clusterKind, v1beta2, rules("workerNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b"), remotes, "managedSecurityGroups.workerNodesSecurityGroupRules[1]"},
		{clusterKind, v1beta2, rules("controlPlaneNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b"), remotes, "managedSecurityGroups.controlPlaneNodesSecurityGroupRules[1]"},
		{clusterKind, v1beta2, rules("clusterNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b"), remotes, "managedSecurityGroups.clusterNodesSecurityGroupRules[1]"},
		{clusterKind, v1alpha7, "managedSecurityGroups: true", "", ""},
		{machineTemplateKind, v1alpha7, "providerID: a", providerID, "providerID"},
		{machineTemplateKind, v1beta1, `providerID: ""`, providerID, "providerID"},
		{machineTemplateKind, v1beta2, "providerID: a", providerID, "providerID"},
		{machineTemplateKind, v1beta2, "sshKeyName: a", "", ""},
		{machineTemplateKind, "v9", "providerID: a", "", ""},
	} {
		data := providerObject(t, test.kind, test.version, test.spec)
		found := Create(refOf(data), data)
		if got := paths(found, specPrefix(test.kind)); got != test.want || got != "" && found[0].Code != test.code {
			t.Errorf("%s %s: got %v, want %s at %q", test.version, test.spec, found, test.code, test.want)
		}
	}
}

type providerCases struct {
	kind     string
	versions []string
	edits    []edit
}

func providerEdits() []providerCases {
	const (
		balancer = "apiServerLoadBalancer: {enabled: true}, "
		private  = "disableAPIServerFloatingIP: true, "
		network  = "network: {id: net}, "
	)
	return []providerCases{
		{clusterKind, []string{v1alpha7, v1beta1, v1beta2}, []edit{
			{"identityRef: {name: a}", "identityRef: {name: b}", ""},
			{"controlPlaneAvailabilityZones: [a]", "controlPlaneOmitAvailabilityZone: true", ""},
			{"", "controlPlaneEndpoint: {host: a, port: 1}", ""},
			{"controlPlaneEndpoint: {host: a, port: 1}", "controlPlaneEndpoint: {host: b, port: 2}", "controlPlaneEndpoint.host controlPlaneEndpoint.port"},
			{"", "bastion: {enabled: true}", ""},
			{"bastion: {enabled: true}", "bastion: {enabled: false, availabilityZone: a}", ""},
			{"bastion: {enabled: false}", "", ""},
			{"bastion: {enabled: true}", "", "bastion"},
			{"tags: [a, b]", "tags: [a, c]", "tags[1]"},
			{"tags: [a, b]", "tags: [b]", "tags"},
			{"network: {id: a}", "network: {id: b}", "network.id"},
		}},
		{clusterKind, []string{v1alpha7, v1beta1}, []edit{
			{private, private + "apiServerFixedIP: a, apiServerPort: 1", ""},
			{private + "apiServerFixedIP: a, apiServerPort: 1", private + "apiServerFixedIP: b, apiServerPort: 2", "apiServerFixedIP apiServerPort"},
			{"", "apiServerFixedIP: a, apiServerPort: 1", "apiServerFixedIP apiServerPort"},
			{balancer, balancer + "apiServerFloatingIP: a", ""},
			{balancer + "apiServerFloatingIP: a", balancer + "apiServerFloatingIP: b", "apiServerFloatingIP"},
			{balancer + private + "apiServerFloatingIP: a", balancer + private, ""},
			{"", "apiServerFloatingIP: a", "apiServerFloatingIP"},
			{"", balancer, "apiServerLoadBalancer"},
		}},
		{clusterKind, []string{v1beta1, v1beta2}, []edit{
			{"managedSubnets: [{cidr: a}]", "managedSubnets: [{cidr: a, dnsNameservers: [b]}]", ""},
			{"managedSubnets: [{cidr: a}]", "managedSubnets: [{cidr: b, dnsNameservers: [b]}]", "managedSubnets[0].cidr"},
			{"managedSubnets: [{cidr: a}]", "managedSubnets: [{cidr: a, allocationPools: [{start: a, end: b}]}]", "managedSubnets[0].allocationPools"},
			{"", "managedSecurityGroups: {allowAllInClusterTraffic: true, workerNodesSecurityGroupRules: [{name: a}]}", ""},
			{"managedSecurityGroups: {}", "", "managedSecurityGroups"},
			{"network: {filter: {name: a}}, subnets: [{filter: {name: a}}]", "network: {id: a}, subnets: [{id: a}]", ""},
			{network + "subnets: [{filter: {name: a}}]", network + "subnets: [{filter: {name: a, cidr: b}}]", ""},
			{network + "subnets: [{filter: {name: a}}]", network + "subnets: [{filter: {name: b}}]", "subnets[0].filter.name"},
			{network + "subnets: [{id: a}]", network + "subnets: [{filter: {name: a}}]", "subnets[0].filter subnets[0].id"},
			{"subnets: [{filter: {name: a}}]", "subnets: [{id: a}]", "subnets[0].filter subnets[0].id"},
			{"router: {filter: {name: a}}", `router: {filter: {name: a, description: ""}}`, ""},
			{"", "tags: []", "tags"},
			{network, network + "subnets: []", ""},
		}},
		{clusterKind, []string{v1alpha7}, []edit{
			{"nodeCidr: a", "nodeCidr: b", "nodeCidr"},
			{"nodeCidr: a", "nodeCidr: a, dnsNameservers: [b]", "dnsNameservers"},
			{"", "dnsNameservers: [b], cloudName: a, allowAllInClusterTraffic: true, managedSecurityGroups: true", ""},
			{"managedSecurityGroups: true", "managedSecurityGroups: false", "managedSecurityGroups"},
			{"", `tags: [], network: {name: ""}, disablePortSecurity: false, networkMtu: 0, apiServerLoadBalancer: {enabled: false}`, ""},
			{balancer, "apiServerLoadBalancer: {enabled: true, allowedCidrs: [a]}", ""},
			{"router: {id: a, name: a}", "router: {id: a, name: b}", ""},
			{`router: {tags: "a,b"}`, `router: {tags: "a,,b,"}`, ""},
			{"network: {name: a}, subnet: {name: a}", "network: {id: a}, subnet: {id: a}", ""},
			{"bastion: {}", "", ""},
			{"apiServerLoadBalancer: {enabled: false}", balancer, "apiServerLoadBalancer.enabled"},
		}},
		{clusterKind, []string{v1beta1}, []edit{
			{balancer, "apiServerLoadBalancer: {enabled: true, allowedCIDRs: [a], monitor: {delay: 1}}", ""},
			{balancer, "apiServerLoadBalancer: {enabled: true, provider: ovn}", "apiServerLoadBalancer.provider"},
			{balancer, balancer + `apiServerFloatingIP: ""`, "apiServerFloatingIP"},
			{"", "disablePortSecurity: false", "disablePortSecurity"},
		}},
		{clusterKind, []string{v1beta2}, []edit{
			{"", "primarySubnet: {id: a}", ""},
			{"apiServer: {managedLoadBalancer: {}}", "apiServer: {floatingIP: a, managedLoadBalancer: {allowedCIDRs: [a], monitor: {delay: 1}}}", ""},
			{"apiServer: {enableFloatingIP: false}", "apiServer: {enableFloatingIP: false, fixedIP: a, port: 1}", ""},
			{"apiServer: {enableFloatingIP: true}", "apiServer: {enableFloatingIP: true, fixedIP: a}", "apiServer.fixedIP"},
		}},
		{machineTemplateKind, []string{v1alpha7, v1beta1, v1beta2}, []edit{
			{"sshKeyName: a", "sshKeyName: b", "sshKeyName"},
			{"", `sshKeyName: "", trunk: false`, ""},
			{"ports: [{}]", "ports: [{trunk: false}]", "ports[0].trunk"},
			{"", "configDrive: false", "configDrive"},
		}},
		{machineTemplateKind, []string{v1alpha7, v1beta1}, []edit{
			{"ports: [{}]", "ports: [{allowedAddressPairs: [{ipAddress: a}]}]", "ports[0].allowedAddressPairs"},
		}},
		{machineTemplateKind, []string{v1alpha7}, []edit{
			{"imageUUID: a, image: a, identityRef: {kind: a, name: a}", "imageUUID: a, image: b, identityRef: {kind: b, name: a}, floatingIP: a, instanceID: a", ""},
			{"serverMetadata: {a: b}", `serverMetadata: {a: b, c: ""}`, "serverMetadata.c"},
		}},
		{machineTemplateKind, []string{v1beta2}, []edit{
			{"ports: [{}]", "ports: [{allowedAddressPairs: [{ipAddress: a}]}]", ""},
			{"flavor: {filter: {name: a}}", "flavor: {filter: {name: b}}", "flavor.filter.name"},
		}},
	}
}

func TestProviderUpdates(t *testing.T) {
	for _, group := range providerEdits() {
		for _, version := range group.versions {
			for _, e := range group.edits {
				found := update(t, providerObject(t, group.kind, version, e.before), providerObject(t, group.kind, version, e.after))
				if got := paths(found, specPrefix(group.kind)); got != e.want {
					t.Errorf("%s %s, from {%s} to {%s}: got %q, want %q", group.kind, version, e.before, e.after, got, e.want)
				}
			}
		}
	}
}

func TestProviderUpdatesAcrossVersions(t *testing.T) {
	for _, test := range []struct {
		kind, from, to string
		edit
	}{
		{clusterKind, v1alpha7, v1beta1, edit{"nodeCidr: a, cloudName: c, managedSecurityGroups: true", "managedSubnets: [{cidr: a}], identityRef: {cloudName: c}, managedSecurityGroups: {}", ""}},
		{clusterKind, v1alpha7, v1beta2, edit{"nodeCidr: a, networkMtu: 1", "managedSubnets: [{cidr: b}], managedNetwork: {mtu: 2}", "managedSubnets[0].cidr managedNetwork.mtu"}},
		{clusterKind, v1alpha7, v1beta1, edit{"network: {id: a, name: a}", "network: {id: a}", ""}},
		{clusterKind, v1beta1, v1beta2, edit{"disableExternalNetwork: true, apiServerPort: 1", "enableExternalNetwork: false, apiServer: {port: 1}", ""}},
		{clusterKind, v1beta1, v1beta2, edit{"bastion: {enabled: true}", "", "bastion"}},
		{clusterKind, "v1alpha6", v1alpha7, edit{"nodeCidr: a", "nodeCidr: b", ""}},
		{machineTemplateKind, v1beta1, v1beta2, edit{"flavor: a", "flavor: {filter: {name: a}}", ""}},
		{machineTemplateKind, v1beta1, v1beta2, edit{"flavor: a", "flavor: {filter: {name: b}}", "flavor.filter.name"}},
	} {
		found := update(t, providerObject(t, test.kind, test.from, test.before), providerObject(t, test.kind, test.to, test.after))
		if got := paths(found, specPrefix(test.kind)); got != test.want {
			t.Errorf("from %s {%s} to %s {%s}: got %q, want %q", test.from, test.before, test.to, test.after, got, test.want)
		}
	}
}
