package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// realSite is 40 values of a site for openstack-cluster of capi-helm-charts. A list counts as one.
const realSite = `kubernetesVersion: 1.30.6
machineImage: ubuntu-jammy-kube-v1.30.6
machineSSHKeyName: operators
cloudCredentialsSecretName: site-cloud
cloudName: site
machineMetadata: {owner: platform, tier: production}
clusterAnnotations: {example.com/site: east}
additionalPackages: [nfs-common]
oidc: {issuerUrl: "https://login.example.com", clientId: kubernetes, usernameClaim: email, groupsClaim: teams}
kubeNetwork:
  pods: {cidrBlocks: [10.128.0.0/14]}
  services: {cidrBlocks: [10.132.0.0/16]}
  serviceDomain: east.local
clusterNetworking:
  externalNetworkId: 6c1f5a0e-6f0b-4f6e-9a55-0d4e1c2b7a90
  allowAllInClusterTraffic: false
  internalNetwork: {nodeCidr: 192.168.40.0/24, dnsNameservers: [192.0.2.53]}
etcd:
  extraArgs: {heartbeat-interval: "250", election-timeout: "2500"}
apiServer: {loadBalancerProvider: amphora, floatingIP: 192.0.2.10, allowedCIDRs: [192.0.2.0/24], logLevel: 3}
controlPlane:
  machineFlavor: m1.large
  machineCount: 5
  machineRootVolume: {diskSize: 40, volumeType: ssd}
  nodeDrainTimeout: 10m0s
  remediationStrategy: {maxRetry: 5}
nodeGroupDefaults:
  machineRootVolume: {diskSize: 80}
  nodeLabels: {example.com/pool: general}
  nodeDrainTimeout: 15m0s
nodeGroups:
  - {name: md-0, machineFlavor: m1.xlarge, machineCount: 5}
addons:
  cni: {type: cilium}
  ingress: {enabled: true}
  monitoring: {enabled: true}
  kubernetesDashboard: {enabled: true}
`

// standInSite is 40 values for the benchmark's own chart.
func standInSite() string {
	var site strings.Builder
	site.WriteString("machine: {flavor: m1.small}\n")
	for part := range 10 {
		options := "option0: a, option1: b, option2: c"
		if part > 0 {
			options += ", option3: d"
		}
		fmt.Fprintf(&site, "part%d: {options: {%s}}\n", part, options)
	}
	return site.String()
}

// chart is a cluster's chart. Its dependencies lie beside it.
type chart struct {
	name string
	app
	// site is a file's worth of values. Changing flavor in it replaces machines.
	site, flavor string
}

// openChart copies the chart from a checkout of capi-helm-charts, or else writes the benchmark's own.
func (b bench) openChart(checkout string) chart {
	if checkout == "" {
		dir := b.repository("chart", clusterChart()) + "/cluster"
		return chart{"The benchmark's own chart", app{dir: dir}, standInSite(), "m1.small"}
	}
	root := b.repository("chart", tree{})
	check(os.CopyFS(root, os.DirFS(filepath.Join(checkout, "charts"))))
	return chart{"capi-helm-charts", app{root + "/openstack-cluster", "tests/values_base.yaml"}, realSite, "m1.xlarge"}
}

// fleet returns a committed repository of Applications, each a cluster from the chart. The first has a changed
// flavor in the work tree.
func (b bench) fleet(c chart, clusters int) string {
	root := filepath.Join(b.scratch, "fleet")
	check(os.CopyFS(root+"/charts", os.DirFS(filepath.Dir(c.dir))))
	check(os.RemoveAll(root + "/charts/.git"))
	files := tree{}
	for i := range clusters {
		files[fmt.Sprintf("sites/%d.yaml", i)] = c.site
		files[fmt.Sprintf("apps/%d.yaml", i)] = fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: site-%d, namespace: argocd}
spec:
  destination: {name: in-cluster, namespace: site-%[1]d}
  source:
    repoURL: https://git.example.com/fleet.git
    path: charts/%s
    helm: {valueFiles: [/sites/%[1]d.yaml]}
`, i, filepath.Base(c.dir))
	}
	b.commit(files.write(root), "https://git.example.com/fleet.git")
	return tree{"sites/0.yaml": strings.Replace(c.site, c.flavor, "m2.large", 1)}.write(root)
}

// commit makes a directory a repository with one commit.
func (b bench) commit(dir, url string) {
	for _, args := range [][]string{
		{"init"}, {"remote", "add", "origin", url}, {"add", "."},
		{"-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "Add the apps"},
	} {
		run(b.commandIn(dir, "git", args...))
	}
}
