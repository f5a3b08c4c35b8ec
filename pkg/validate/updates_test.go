package validate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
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
		"a new object":                  {"", gadget("", "region: b"), ""},
		"an object that is made afresh": {gadget("", "region: a"), gadget(", annotations: {argocd.argoproj.io/hook: Sync}", "region: b"), ""},
		"an object that is off":         {gadget("", "region: a"), gadget(", annotations: {cmp-ytt/validation: 'off'}", "region: b"), ""},
		"a fault that create has too":   {gadget("", "seal: one"), gadget("", "seal: broken"), ""},
		"a default": {gadget("", "tier: gold"), gadget("", "size: 1"),
			"after:4 error immutable-field spec.tier: change: no downgrade; undo the change, or replace the object (CRD in gadget.yaml)\n"},
		"allowed CIDRs": {openStackCluster, cluster("10.0.0.0/8", "10.1.0.0/16"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			opts := validate.Options{Files: open(t, "testdata"), Schemas: []string{"gadget.yaml"}, Namespace: "apps"}
			result, err := updates(parse(t, "before", test.before), parse(t, "after", test.after), opts)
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
		result, err := updates(parse(t, "before", openStackCluster), parse(t, "after", after), validate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		place, path, _ := strings.Cut(want, " ")
		if got := lines(result.Findings); len(result.Findings) != 1 || !strings.HasPrefix(got, place+" error immutable-field "+path) {
			t.Errorf("changing %s gave\n%s", change[0], got)
		}
	}
}

// updates returns what a change adds to the findings about after. The objects are paired by their places.
func updates(before, after []manifest.Object, opts validate.Options) (validate.Result, error) {
	alone, err := validate.Objects(after, opts)
	if err != nil {
		return alone, err
	}
	opts.Before = before
	result, err := validate.Objects(after, opts)
	if result.Summary != alone.Summary {
		return result, fmt.Errorf("the change turned the summary %+v into %+v", alone.Summary, result.Summary)
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool {
		return slices.ContainsFunc(alone.Findings, f.Equal)
	})
	_, result.Failed = finding.ApplyLevels(result.Findings, opts.Levels())
	return result, err
}
