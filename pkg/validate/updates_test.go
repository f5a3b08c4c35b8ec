package validate_test

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

const openStackCluster = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata: {name: demo}
spec:
  identityRef: {name: credentials, cloudName: openstack, region: north}
  managedSubnets:
    - cidr: 192.168.3.0/24
  apiServerLoadBalancer: {enabled: true, allowedCIDRs: [10.0.0.0/8]}
`

func TestUpdates(t *testing.T) {
	gadget := func(metadata, spec string) string {
		return "apiVersion: example.com/v1\nkind: Gadget\nmetadata: {name: g" + metadata + "}\nspec:\n  " + spec + "\n"
	}
	cluster := func(from, to string) string { return strings.Replace(openStackCluster, from, to, 1) }
	const region = "after:5 error immutable-field spec.region: change: region is immutable; undo the change, or replace the object (CRD in gadget.yaml)\n"
	for name, test := range map[string]struct{ before, after, want string }{
		"a transition rule":             {gadget("", "region: a"), gadget("", "region: b"), region},
		"the default namespace":         {gadget(", namespace: apps", "region: a"), gadget("", "region: b"), region},
		"another namespace":             {gadget(", namespace: other", "region: a"), gadget("", "region: b"), ""},
		"a new object":                  {"", gadget("", "region: b"), ""},
		"an object that is made afresh": {gadget("", "region: a"), gadget(", annotations: {argocd.argoproj.io/hook: Sync}", "region: b"), ""},
		"an object that is off":         {gadget("", "region: a"), gadget(", annotations: {cmp-ytt/validation: 'off'}", "region: b"), ""},
		"a fault that create has too":   {gadget("", "seal: one"), gadget("", "seal: broken"), ""},
		"a default": {gadget("", "tier: gold"), gadget("", "size: 1"),
			"after:4 error immutable-field spec.tier: change: no downgrade; undo the change, or replace the object (CRD in gadget.yaml)\n"},
		"allowed CIDRs": {openStackCluster, cluster("10.0.0.0/8", "10.1.0.0/16"), ""},
		"a pruned cluster": {openStackCluster, "",
			"before warning pruned-object : is no longer rendered, so Argo CD would prune it; the provider would then delete the cluster's network, load balancer and security groups\n"},
		"a pruned flavor": {flavors(2), flavors(1),
			"before warning pruned-object : is no longer rendered, so Argo CD would prune it; the sync operator may then delete what it made in OpenStack\n"},
		"a cluster that is never pruned": {cluster("demo}", "demo, annotations: {argocd.argoproj.io/sync-options: Prune=false}}"), "", ""},
		"another pruned kind":            {gadget("", "region: a"), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			opts := validate.Options{Files: open(t, "testdata"), Schemas: []string{"gadget.yaml"}, Namespace: "apps"}
			result, err := validate.Updates(parse(t, "before", test.before), parse(t, "after", test.after), opts)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, test.want, lines(result.Findings))
			equal(t, strings.Contains(test.want, " error "), result.Failed)
		})
	}
}

func TestUpdatesOfACluster(t *testing.T) {
	for change, want := range map[[2]string]string{
		{"192.168.3.0", "192.168.4.0"}: "after:7 spec.managedSubnets[0].cidr",
		{"north", "south"}:             "after:5 spec.identityRef",
	} {
		after := strings.Replace(openStackCluster, change[0], change[1], 1)
		result, err := validate.Updates(parse(t, "before", openStackCluster), parse(t, "after", after), validate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		place, path, _ := strings.Cut(want, " ")
		if got := lines(result.Findings); len(result.Findings) != 1 || !strings.HasPrefix(got, place+" error immutable-field "+path) {
			t.Errorf("changing %s gave\n%s", change[0], got)
		}
	}
}
