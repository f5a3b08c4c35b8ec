package openstack

import (
	"reflect"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

// edit is an update to test. before and after are the insides of YAML flow mappings, and want is the
// refused paths, separated by spaces.
type edit struct{ before, after, want string }

// checkedUpdate calls update, and checks what must hold for every call.
func checkedUpdate(t *testing.T, before, after manifest.Object) []finding.Finding {
	t.Helper()
	beforeCopy, afterCopy := runtime.DeepCopyJSON(before.Data), runtime.DeepCopyJSON(after.Data)
	found := update(before, after, kinds.Server{})
	if !reflect.DeepEqual(before.Data, beforeCopy) || !reflect.DeepEqual(after.Data, afterCopy) {
		t.Error("update changed its arguments")
	}
	for _, fault := range found {
		if fault.Code != "immutable-field" || fault.Message == "" || fault.Hint == "" {
			t.Errorf("incomplete fault: %+v", fault)
		}
	}
	return found
}

func providerObject(t *testing.T, kind, version, spec string) manifest.Object {
	t.Helper()
	if kind == machineTemplateKind {
		spec = "template: {spec: {" + spec + "}}"
	}
	return kindstest.Object(t, "apiVersion: "+providerGroup+"/"+version+", kind: "+kind+", spec: {"+spec+"}")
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
		{clusterKind, v1beta1, rules("allNodesSecurityGroupRules",
			"remoteGroupID: a, remoteIPPrefix: b, remoteManagedGroups: [worker]"),
			remotes, "managedSecurityGroups.allNodesSecurityGroupRules[1]"},
		{clusterKind, v1beta1, rules("allNodesSecurityGroupRules", `remoteIPPrefix: "", remoteManagedGroups: []`),
			remotes, "managedSecurityGroups.allNodesSecurityGroupRules[1]"},
		{clusterKind, v1beta1, rules("allNodesSecurityGroupRules", "remoteIPPrefix: b, remoteGroupID: null"), "", ""},
		{clusterKind, v1beta1, rules("workerNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b"), "", ""},
		{clusterKind, v1beta2, rules("workerNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b"),
			remotes, "managedSecurityGroups.workerNodesSecurityGroupRules[1]"},
		{clusterKind, v1beta2, rules("controlPlaneNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b"),
			remotes, "managedSecurityGroups.controlPlaneNodesSecurityGroupRules[1]"},
		{clusterKind, v1beta2, rules("clusterNodesSecurityGroupRules", "remoteGroupID: a, remoteIPPrefix: b"),
			remotes, "managedSecurityGroups.clusterNodesSecurityGroupRules[1]"},
		{clusterKind, v1alpha7, "managedSecurityGroups: true", "", ""},
		{machineTemplateKind, v1alpha7, "providerID: a", providerID, "providerID"},
		{machineTemplateKind, v1beta1, `providerID: ""`, providerID, "providerID"},
		{machineTemplateKind, v1beta2, "providerID: a", providerID, "providerID"},
		{machineTemplateKind, v1beta2, "sshKeyName: a", "", ""},
		{machineTemplateKind, "v9", "providerID: a", "", ""},
	} {
		data := providerObject(t, test.kind, test.version, test.spec)
		found := slices.DeleteFunc(create(data, kinds.Server{}), func(f finding.Finding) bool {
			return f.Refusal == finding.Never
		})
		if got := kindstest.Paths(found, specPrefix(test.kind)); got != test.want || got != "" && string(found[0].Code) != test.code {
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
			{"controlPlaneEndpoint: {host: a, port: 1}", "controlPlaneEndpoint: {host: b, port: 2}",
				"controlPlaneEndpoint.host controlPlaneEndpoint.port"},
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
			{private + "apiServerFixedIP: a, apiServerPort: 1", private + "apiServerFixedIP: b, apiServerPort: 2",
				"apiServerFixedIP apiServerPort"},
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
			{"managedSubnets: [{cidr: a}]", "managedSubnets: [{cidr: a, allocationPools: [{start: a, end: b}]}]",
				"managedSubnets[0].allocationPools"},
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
			{"",
				`tags: [], network: {name: ""}, disablePortSecurity: false, networkMtu: 0, apiServerLoadBalancer: {enabled: false}`, ""},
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
			{"apiServer: {managedLoadBalancer: {}}",
				"apiServer: {floatingIP: a, managedLoadBalancer: {allowedCIDRs: [a], monitor: {delay: 1}}}", ""},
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
			{"imageUUID: a, image: a, identityRef: {kind: a, name: a}",
				"imageUUID: a, image: b, identityRef: {kind: b, name: a}, floatingIP: a, instanceID: a", ""},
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
				found := checkedUpdate(t, providerObject(t, group.kind, version, e.before), providerObject(t, group.kind, version, e.after))
				if got := kindstest.Paths(found, specPrefix(group.kind)); got != e.want {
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
		{clusterKind, v1alpha7, v1beta1, edit{"nodeCidr: a, cloudName: c, managedSecurityGroups: true",
			"managedSubnets: [{cidr: a}], identityRef: {cloudName: c}, managedSecurityGroups: {}", ""}},
		{clusterKind, v1alpha7, v1beta2, edit{"nodeCidr: a, networkMtu: 1",
			"managedSubnets: [{cidr: b}], managedNetwork: {mtu: 2}", "managedSubnets[0].cidr managedNetwork.mtu"}},
		{clusterKind, v1alpha7, v1beta1, edit{"network: {id: a, name: a}", "network: {id: a}", ""}},
		{clusterKind, v1beta1, v1beta2, edit{"disableExternalNetwork: true, apiServerPort: 1",
			"enableExternalNetwork: false, apiServer: {port: 1}", ""}},
		{clusterKind, v1beta1, v1beta2, edit{"bastion: {enabled: true}", "", "bastion"}},
		{clusterKind, "v1alpha6", v1alpha7, edit{"nodeCidr: a", "nodeCidr: b", ""}},
		{machineTemplateKind, v1beta1, v1beta2, edit{"flavor: a", "flavor: {filter: {name: a}}", ""}},
		{machineTemplateKind, v1beta1, v1beta2, edit{"flavor: a", "flavor: {filter: {name: b}}", "flavor.filter.name"}},
	} {
		found := checkedUpdate(t, providerObject(t, test.kind, test.from, test.before), providerObject(t, test.kind, test.to, test.after))
		if got := kindstest.Paths(found, specPrefix(test.kind)); got != test.want {
			t.Errorf("from %s {%s} to %s {%s}: got %q, want %q", test.from, test.before, test.to, test.after, got, test.want)
		}
	}
}

func TestRelease015JudgesV1beta1(t *testing.T) {
	server := kinds.Server{Versions: []string{v1beta1, v1beta2}}
	for kind, e := range map[string]edit{
		clusterKind:         {"", "primarySubnet: {id: a}, tags: [a]", "tags"},
		machineTemplateKind: {"ports: [{}]", "ports: [{allowedAddressPairs: [{ipAddress: a}]}], tags: [a]", "tags"},
	} {
		found := update(providerObject(t, kind, v1beta1, e.before), providerObject(t, kind, v1beta1, e.after), server)
		if got := kindstest.Paths(found, specPrefix(kind)); got != e.want {
			t.Errorf("%s: got %q, want %q", kind, got, e.want)
		}
	}
}

func TestWording(t *testing.T) {
	const undo = "; undo the change, or make it in a new cluster"
	for _, test := range []struct {
		from string
		edit
	}{
		{v1beta1, edit{"networkMTU: 1400", "networkMTU: 1500",
			"spec.networkMTU: cannot change once the object exists" + undo}},
		{v1beta1, edit{"", "tags: [a]", "spec.tags: cannot be added once the object exists" + undo}},
		{v1beta1, edit{"tags: []", "", "spec.tags: cannot be removed once the object exists: " +
			"the cluster tells an empty, false or zero value from an absent one" + undo}},
		{v1beta1, edit{"bastion: {enabled: true}", "",
			"spec.bastion: cannot be removed while it is enabled; set enabled: false and sync, then remove it"}},
		{v1alpha7, edit{"nodeCidr: a", "managedSubnets: [{cidr: b}]", "spec.managedSubnets[0].cidr: " +
			"cannot change once the object exists, and differs from spec.nodeCidr in v1alpha7" + undo}},
	} {
		before := providerObject(t, clusterKind, test.from, test.before)
		got := ""
		for _, fault := range checkedUpdate(t, before, providerObject(t, clusterKind, v1beta1, test.after)) {
			got += fault.Path.String() + ": " + fault.Message + "; " + fault.Hint
		}
		if got != test.want {
			t.Errorf("got  %q\nwant %q", got, test.want)
		}
	}
}

func TestAnyShape(t *testing.T) {
	for _, group := range providerEdits() {
		for _, e := range group.edits {
			sound := providerObject(t, group.kind, group.versions[0], e.after)
			kindstest.Misshapen(sound, func(odd manifest.Object) {
				create(odd, kinds.Server{})
				update(sound, odd, kinds.Server{})
				update(odd, sound, kinds.Server{})
				if found := update(odd, odd, kinds.Server{}); len(found) > 0 {
					t.Fatalf("%v differs from itself: %v", odd.Data, found)
				}
			})
		}
	}
}
