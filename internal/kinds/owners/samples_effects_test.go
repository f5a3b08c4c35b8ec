package owners_test

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/owners"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const (
	openStack = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackCluster, metadata: {name: lab}, "
	cluster   = "apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: lab}, spec: {" +
		"infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackCluster, name: lab}, " +
		"controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: lab}}"
	plane = "apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, metadata: {name: lab}, " +
		"spec: {replicas: 1, version: v1.32.4}"
	addon = "apiVersion: addons.stackhpc.com/v1alpha1, kind: HelmRelease, metadata: {name: cni}, spec: {" +
		"clusterName: lab, targetNamespace: net, valuesSources: [{secret: {name: values}}]}"
	values = "apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {values.yaml: 'mtu: 1450'}"
	search = "apiVersion: opensearch.org/v1, kind: OpenSearchCluster, metadata: {name: logs}, spec: {" +
		"general: {version: 2.19.0}, nodePools: [{component: hot, replicas: 3, roles: [data]}]}"
	volume = "apiVersion: openstack.k-orc.cloud/v1alpha1, kind: Volume, metadata: {name: v}, spec: {resource: {size: 1}}"
	quota  = "apiVersion: clustertemplate.openshift.io/v1alpha1, kind: ClusterTemplateQuota, metadata: {name: q}, " +
		"spec: {allowedTemplates: [{name: t, deleteAfter: 12h}]}"
	workers = "apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, metadata: {name: md, annotations: {" +
		"cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: '2', " +
		"cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: '9'}}, spec: {replicas: 8}"
	pool = "apiVersion: cluster.x-k8s.io/v1beta1, kind: MachinePool, metadata: {name: p}, " +
		"spec: {replicas: 4, failureDomains: [a]}"
	stateful = "apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 3, " +
		"volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}"
)

func TestEffectsOfEdits(t *testing.T) {
	const allowlist = openStack + "spec: {apiServerLoadBalancer: {allowedCIDRs: [10.0.0.0/8, 192.0.2.1]}}"
	const bastion = openStack + "spec: {identityRef: {name: one}, bastion: {enabled: true, spec: {flavor: small}}}"
	const credentials = "apiVersion: v1, kind: Secret, metadata: {name: one}"
	list := func(texts ...string) []string { return texts }
	for name, test := range map[string]struct {
		objects, edit []string
		// want has the start of each effect.
		want []string
	}{
		"a wider allowlist":   {list(allowlist), list("/8", "/7"), list("change-access: opens the API server of lab to more")},
		"a narrower one":      {list(allowlist), list(", 192.0.2.1", ""), list("change-access: shuts some addresses out")},
		"none":                {list(allowlist), list("10.0.0.0/8, 192.0.2.1", ""), list("change-access: opens the API")},
		"the same one":        {list(allowlist), list("192.0.2.1", "192.0.2.1/32, 10.1.0.0/16"), nil},
		"a bastion's flavor":  {list(bastion), list("small", "large"), list("replace-machines: rebuilds the bastion")},
		"no bastion":          {list(bastion), list("true", "false"), list("delete-machines: deletes the bastion")},
		"another API version": {list(bastion), list("v1beta1", "v1beta2", "small", "{filter: {name: small}}"), nil},
		"renamed credentials": {list(cluster, openStack+"spec: {identityRef: {name: one}}", credentials), list("one}", "two}"),
			list("change-access: deletes Secret/one, which the running", "change-access: gives the cluster lab other")},
		"a rollout without a load balancer": {list(cluster, plane, openStack+"spec: {}"), list("32.4", "32.5"),
			list("replace-machines", "change-access: releases the floating IP")},
		"and with one": {list(cluster, plane, allowlist), list("32.4", "32.5"), list("replace-machines")},
		"a count beside the autoscaler": {list(workers), list("replicas: 8", "replicas: 0"),
			list("delete-machines: deletes 8 machines")},
		"a smaller pool": {list(pool), list("4", "1"), list("delete-machines: deletes 3 machines of p")},
		"a pool's zones": {list(pool), list("[a]", "[b]"), list("replace-machines: may replace 4 machines of p")},
		"an addon's values": {list(addon, values), list("1450", "1400"),
			list("upgrade-addon: upgrades addon cni [values.yaml of Secret/values <nil> <nil>]")},
		"a comment in them": {list(addon, values), list("1450", "1450 # bytes"), nil},
		"an addon's labels": {list(addon, values), list("name: cni", "name: cni, labels: {a: b}"), nil},
		"an addon's namespace": {list(addon), list("net,", "other,"),
			list("orphan", "upgrade-addon: installs addon cni a second time")},
		"an addon's name":     {list(addon), list("cni", "other"), list("delete-addon: uninstalls addon cni")},
		"a smaller data pool": {list(search), list("replicas: 3", "replicas: 2"), list("delete-data: shrinks the pool hot")},
		"which is drained": {list(search), list("replicas: 3", "replicas: 2", "general:", "confMgmt: {}, general:"),
			list("delete-object: shrinks the pool hot")},
		"a version":       {list(search), list("2.19.0", "3.0.0"), list("restart-pods: restarts every node")},
		"a volume's name": {list(volume), list("name: v", "name: w"), list("delete-data", "change-openstack: creates")},
		"one that detaches": {list(strings.Replace(volume, "resource:", "managedOptions: {onDelete: detach}, resource:", 1)),
			list("name: v", "name: w"), list("change-openstack: creates")},
		"a shorter life": {list(quota), list("12h", "1h"), list("delete-cluster: may delete clusters")},
		"a longer one":   {list(quota), list("12h", "24h"), nil},
		"fewer pods":     {list(stateful), list("3", "2"), list("delete-data: deletes the claims")},
		"more pods":      {list(stateful), list("3", "4"), nil},
	} {
		before, after := kindstest.Set(t, test.objects...), kindstest.Set(t, kindstest.Edited(t, test.objects, test.edit...)...)
		effects := owners.Effects(before, after)
		for i := range effects {
			if got := kindstest.Describe(effects[i : i+1]); i >= len(test.want) || !strings.HasPrefix(got, test.want[i]) {
				t.Errorf("%s: got %q, want %q", name, got, test.want)
			}
		}
		if len(effects) < len(test.want) {
			t.Errorf("%s: got only %q", name, kindstest.Describe(effects))
		}
	}
}
