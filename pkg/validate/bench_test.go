package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func flavors(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `---
apiVersion: neutron.understack.rackspace.net/v1alpha1
kind: NeutronRouterFlavor
metadata:
  name: flavor-%d
  labels: {app.kubernetes.io/name: sync, app.kubernetes.io/component: flavors, app.kubernetes.io/part-of: site}
spec:
  cloudCredentialsRef: {secretName: admin, cloudName: site}
  name: flavor_%[1]d
  service_type: L3_ROUTER_NAT
  description: A flavor
  driver: site.routers.Vrf
  profile_description: A profile
  meta_info: {vni_alloc: auto}
`, i)
	}
	return text.String()
}

func clusterChart() string {
	text := `
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata: {name: demo}
spec:
  identityRef: {name: credentials, cloudName: openstack}
  managedSubnets: [{cidr: 192.168.3.0/24}]
  managedSecurityGroups: {allowAllInClusterTraffic: true}
  externalNetwork: {id: 0c1f4a52-6f0e-4d0b-9a57-3a1d2b7c9e10}
  apiServerLoadBalancer: {enabled: true, allowedCIDRs: [10.0.0.0/8]}
  disableAPIServerFloatingIP: false
  apiServerPort: 6443
`
	for i := range 3 {
		text += fmt.Sprintf(`---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: pool-%d}
spec:
  template:
    spec:
      identityRef: {name: credentials, cloudName: openstack}
      flavor: large
      image: {filter: {name: ubuntu}}
      rootVolume: {sizeGiB: 50}
`, i)
	}
	for i := range 8 {
		text += fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, metadata: {name: addon-%d}, stringData: {defaults: "a: b"}}
---
{apiVersion: addons.example.com/v1alpha1, kind: HelmRelease, metadata: {name: addon-%[1]d}, spec: {chart: a}}
---
{apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine%[1]dDeployment, metadata: {name: pool}, spec: {replicas: 1}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: addon-%[1]d}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 100m}}}]}
`, i)
	}
	return text
}

// BenchmarkObjects finds the built-in schemas compiled from its second turn on.
// For what a fresh process pays, run one workload with -benchtime 1x.
func BenchmarkObjects(b *testing.B) {
	for name, text := range map[string]func() string{
		"flavors-4":     func() string { return flavors(4) },
		"flavors-2000":  func() string { return flavors(2000) },
		"flavors-20000": func() string { return flavors(20000) },
		"cluster-36":    clusterChart,
	} {
		b.Run(name, func(b *testing.B) {
			objects := parse(b, "bench.yaml", text())
			b.ReportAllocs()
			for b.Loop() {
				if result := judge(b, objects, validate.Options{}); len(result.Findings) > 0 {
					b.Fatal(lines(result.Findings))
				}
			}
		})
	}
}
