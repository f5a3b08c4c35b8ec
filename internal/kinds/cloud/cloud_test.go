package cloud_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/cloud"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const record = `
version: 1
taken: 2020-01-02T07:00:00Z
project: {id: own}
flavors:
  - {id: f1, name: small, vcpus: 2, ramMiB: 4096, diskGiB: 20}
  - {id: f2, name: large, vcpus: 7, ramMiB: 2048, diskGiB: 10}
  - {id: f3, name: diskless, vcpus: 2, ramMiB: 4096, diskGiB: 0}
images:
  - {id: i1, name: node, status: active, tags: [k8s, new]}
  - {id: i2, name: twice, status: active, tags: [k8s]}
  - {id: i3, name: twice, status: queued}
  - {id: i4, name: hidden, status: active, unlisted: true}
  - {id: i5, name: hungry, status: active, minRamMiB: 4096, minDiskGiB: 20}
  - {id: i6, name: heavy, status: active, sizeBytes: 10737418241}
networks:
  - {id: n1, name: outside, external: true}
  - {id: n2, name: outside}
  - {id: n3, name: nodes, tags: [a]}
  - {id: n4, name: other, external: true}
subnets:
  - {id: s1, name: main, networkID: n3, cidr: 10.0.0.0/24, ipVersion: 4}
  - {id: s2, name: main, networkID: n2, cidr: 10.1.0.0/24, ipVersion: 4}
routers: []
securityGroups: [{id: g1, name: web, projectID: own}, {id: g2, name: web}, {id: g3, name: shared, projectID: theirs}]
serverGroups: [{id: sg, name: spread, members: 9}]
zones: [{name: a, status: active}, {name: b, status: unavailable}]
volumeTypes: [{id: t1, name: ssd}]
floatingIPs: [{id: p1, name: 192.0.2.1}]
quota:
  serverGroupMembers: {limit: 10, used: 0}
  cores: {limit: 10, used: 12}
  ramMiB: {limit: -1, used: 12}
`

func newProject(t *testing.T) *cloud.Project {
	t.Helper()
	file, err := cloudfile.Parse("cloud.yaml", []byte(record))
	if err != nil {
		t.Fatal(err)
	}
	return &cloud.Project{File: file, Name: "cloud.yaml"}
}

// lab is a cluster with one group. Its fields are the insides of YAML flow mappings.
type lab struct{ version, infrastructure, machine, group, metadata, placement string }

func (l lab) cluster(t *testing.T, hidden ...string) *cloud.Cluster {
	t.Helper()
	const provider = "infrastructure.cluster.x-k8s.io"
	api := "apiVersion: " + provider + "/" + cmp.Or(l.version, "v1beta1")
	if !strings.Contains(l.infrastructure, "xternalNetwork") {
		l.infrastructure = "externalNetwork: {id: n1}, " + l.infrastructure
	}
	if !strings.Contains(l.machine, "flavor") {
		l.machine = "flavor: small, " + l.machine
	}
	if !strings.Contains(l.machine, "image") {
		l.machine = "image: {id: i1}, " + l.machine
	}
	set := kindstest.Set(t,
		`apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: lab},
		spec: {infrastructureRef: {apiGroup: `+provider+`, kind: OpenStackCluster, name: lab}}`,
		api+`, kind: OpenStackCluster, metadata: {name: lab}, spec: {`+l.infrastructure+`}`,
		api+`, kind: OpenStackMachineTemplate, metadata: {name: a}, spec: {template: {spec: {`+l.machine+`}}}`,
		`apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDeployment, metadata: {name: workers, `+l.metadata+`},
		spec: {clusterName: lab, template: {spec: {
			infrastructureRef: {apiGroup: `+provider+`, kind: OpenStackMachineTemplate, name: a}, `+l.placement+`
		}}, `+l.group+`}`)
	return cloud.ClustersOf(set, func(_ *kinds.Member, path manifest.Path) bool {
		return slices.Contains(hidden, path.String())
	})[0]
}

func TestFaults(t *testing.T) {
	for l, want := range map[lab]string{
		{}:                                      "",
		{machine: "flavor: smal"}:               `flavor: cloud.yaml has no flavor "smal"; did you mean small?`,
		{machine: "flavor: none, flavorID: f1"}: "",
		{machine: "flavorID: small"}:            `flavorID: cloud.yaml has no flavor with the ID "small"`,

		{version: "v1beta2", machine: "flavor: {filter: {name: smal}}"}:    `flavor.filter.name: cloud.yaml has no flavor`,
		{version: "v1alpha7", machine: "image: nod"}:                       `has no image "nod"; did you mean node?`,
		{version: "v1alpha7", machine: "image: nod, imageUUID: i1"}:        "",
		{version: "v1alpha7", infrastructure: `network: {tags: "a,b"}`}:    "has no network that fits this filter",
		{version: "v1alpha7", infrastructure: `network: {tagsAny: "a,b"}`}: "",

		{machine: "image: {filter: {name: twice}}"}:              `more than one image "twice": i2, i3`,
		{machine: "image: {filter: {name: twice, tags: [k8s]}}"}: "",
		{machine: "image: {filter: {tags: [k8s, new]}}"}:         "",
		{machine: "image: {id: i3}"}:                             `is queued in cloud.yaml`,
		{machine: "image: {filter: {name: hidden}}"}:             "so give its ID, i4",
		{machine: "image: {id: i4}"}:                             "",
		{machine: "image: {imageRef: {name: later}}"}:            "",

		{machine: "image: {id: i5}"}: "",
		{machine: "image: {id: i5}, flavor: large, rootVolume: {sizeGiB: 20}"}: `needs 4096 MiB of RAM, and the flavor "large"`,
		{machine: "image: {id: i5}, rootVolume: {sizeGiB: 19}"}:                "needs a disk of 20 GiB, and this volume has 19",
		{machine: "image: {id: i6}, flavor: large"}:                            `a disk of 11 GiB, and the flavor "large" has 10`,
		{machine: "flavor: diskless"}:                                          "has no disk",
		{machine: "flavor: diskless, rootVolume: {sizeGiB: 5, type: t1}"}:      "",
		{machine: "rootVolume: {sizeGiB: 5, type: sd}"}:                        `no volume type "sd"`,

		{machine: "sshKeyName: absent, securityGroups: [{filter: {name: web}}]"}:       "",
		{machine: "securityGroups: [{filter: {name: shared}}]"}:                        `no security group "shared"`,
		{machine: "securityGroups: [{filter: {name: shared, projectID: theirs}}]"}:     "",
		{machine: "securityGroups: [{filter: {name: k8s-cluster-a-secgroup-worker}}]"}: "",
		{machine: "serverGroup: {filter: {name: sprad}}"}:                              "did you mean spread?",
		{machine: "ports: [{}, {network: {filter: {name: outside}}}]"}:                 "ports[1].network.filter.name: cloud.yaml has more",
		{placement: "failureDomain: b"}:                                                `zone "b" is unavailable`,

		{infrastructure: "externalNetwork: {filter: {name: outside}}"}:             "",
		{infrastructure: "externalNetwork: {filter: {name: nodes}}"}:               `"nodes" among the external ones`,
		{infrastructure: "disableExternalNetwork: false"}:                          "names no external network",
		{infrastructure: "disableExternalNetwork: true"}:                           "",
		{infrastructure: "subnets: [{filter: {name: main}}]"}:                      "more than one subnet",
		{infrastructure: "subnets: [{filter: {cidr: 10.1.0.0/24, ipVersion: 4}}]"}: "",
		{infrastructure: "network: {id: n3}, subnets: [{filter: {name: main}}]"}:   "",
		{infrastructure: "network: {id: n1}, subnets: [{filter: {name: main}}]"}:   "in that network",
		{infrastructure: "router: {id: r}"}:                                        "no router",
		{infrastructure: "controlPlaneAvailabilityZones: [a, c]"}:                  `Zones[1]: cloud.yaml has no availability zone "c"`,
		{infrastructure: "apiServerFloatingIP: 192.0.2.2"}:                         `no floating IP "192.0.2.2"; if it is newer`,
		{infrastructure: "bastion: {spec: {flavor: smal, image: {id: i1}}}"}:       "bastion.spec.flavor",
		{infrastructure: "bastion: {enabled: false, spec: {flavor: smal}}"}:        "",
	} {
		faults, got := newProject(t).Faults(cloud.Change{After: l.cluster(t)}), ""
		for _, f := range faults {
			got += fmt.Sprintf("%s: %s; %s\n", f.Path, f.Message, f.Hint)
		}
		if len(faults) != min(1, len(want)) || !strings.Contains(got, want) {
			t.Errorf("%+v: got %q, want %q", l, got, want)
		}
	}
}

func TestWhatIsNotKnownIsNamed(t *testing.T) {
	project := newProject(t)
	delete(project.Sections, cloudfile.Images)
	after := lab{machine: "flavor: smal", group: "replicas: 500"}.cluster(t, "spec.template.spec.flavor", "spec.replicas")
	faults, needs := project.Faults(cloud.Change{After: after}), project.Needs(cloud.Change{After: after})
	want := []string{"encrypted values", "images (not in the file)", "the count of workers (not in Git)"}
	if len(faults) > 0 || !slices.Equal(project.Unchecked, want) || slices.ContainsFunc(needs, func(n cloud.Need) bool { return n.Most > 1 }) {
		t.Errorf("got %v, %v and %q", faults, needs, project.Unchecked)
	}
	if got := after.ServerOf(after.Groups()[0], project).Flavor; got != "***" {
		t.Errorf("the flavor is shown as %q", got)
	}
}

func totals(needs []cloud.Need) map[cloudfile.Resource]int {
	sums := map[cloudfile.Resource]int{}
	for _, need := range needs {
		sums[need.Resource] += need.Most
	}
	return sums
}

func TestALoadBalancerIsCountedByItsVersionsDefault(t *testing.T) {
	for l, want := range map[lab]int{
		{infrastructure: "apiServerLoadBalancer: {}"}:                                   1,
		{infrastructure: "apiServerLoadBalancer: {provider: ovn}", version: "v1alpha7"}: 0,
	} {
		if got := totals(newProject(t).Needs(cloud.Change{After: l.cluster(t)}))[cloudfile.LoadBalancers]; got != want {
			t.Errorf("%+v: got %d, want %d", l, got, want)
		}
	}
}

func TestANewCluster(t *testing.T) {
	project := newProject(t)
	after := lab{
		infrastructure: `managedSubnets: [{cidr: 10.6.0.0/24}], apiServerLoadBalancer: {enabled: true, additionalPorts: [1]},
			managedSecurityGroups: {allNodesSecurityGroupRules: [{remoteManagedGroups: [controlplane, worker]}]},
			bastion: {spec: {flavor: large, image: {id: i1}}}`,
		machine: `rootVolume: {sizeGiB: 30, type: ssd}, ports: [{}, {}], serverGroup: {id: sg},
			additionalBlockDevices: [{sizeGiB: 5, storage: {type: Volume}}, {sizeGiB: 9, storage: {type: Local}}]`,
		group: "replicas: 3",
	}.cluster(t)
	got := fmt.Sprint(totals(project.Needs(cloud.Change{After: after})))
	want := "map[cores:13 floatingIPs:2 instances:4 loadBalancers:1 networks:1 ports:9 ramMiB:14336 routers:1 " +
		"securityGroupRules:26 securityGroups:3 serverGroupMembers/sg:3 subnets:1 " +
		"volumeGiB:105 volumeGiB/ssd:90 volumes:6 volumes/ssd:3]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	unchanged := cloud.Change{Before: after, After: after, Replaces: func(*clusterapi.Group) bool { return false }}
	if needs := project.Needs(unchanged); needs != nil {
		t.Errorf("no change needs %v", needs)
	}
	for resource, want := range map[cloudfile.Resource]string{
		"serverGroupMembers/sg": "1 true", "cores": "0 true", "ramMiB": "0 false", "ports": "0 false",
	} {
		if got := fmt.Sprint(project.Free(resource)); got != want {
			t.Errorf("%s: %s are free, want %s", resource, got, want)
		}
	}
}

// TestThePeakIsThatOfTheWorstOrder tries every state that a rollout can be in.
func TestThePeakIsThatOfTheWorstOrder(t *testing.T) {
	random, cores := rand.New(rand.NewPCG(1, 1)), map[string]int{"small": 2, "large": 7}
	for range 200 {
		pick := func() (string, int) { return []string{"small", "large"}[random.IntN(2)], 1 + random.IntN(6) }
		oldFlavor, running := pick()
		flavor, wanted := pick()
		surge, want := random.IntN(4), 0
		for old := range running + 1 {
			for made := range wanted + 1 {
				if old+made <= wanted+surge {
					want = max(want, (old-running)*cores[oldFlavor]+made*cores[flavor])
				}
			}
		}
		group := fmt.Sprintf("replicas: %d, rollout: {strategy: {rollingUpdate: {maxSurge: %d}}}", wanted, surge)
		got := totals(newProject(t).Needs(cloud.Change{
			Before:   lab{machine: "flavor: " + oldFlavor, group: fmt.Sprint("replicas: ", running)}.cluster(t),
			After:    lab{machine: "flavor: " + flavor, group: group}.cluster(t),
			Replaces: func(*clusterapi.Group) bool { return true },
		}))[cloudfile.Cores]
		if got != want {
			t.Errorf("%d %s to %d %s with a surge of %d: got %d, want %d", running, oldFlavor, wanted, flavor, surge, got, want)
		}
	}
}

func TestAnyShapeIsTolerated(t *testing.T) {
	sound := lab{
		infrastructure: "bastion: {spec: {flavor: small}}, subnets: [{filter: {tags: [a]}}], managedSecurityGroups: {}",
		machine:        "rootVolume: {sizeGiB: 1, type: ssd}, ports: [{network: {id: n1}}], serverGroup: {id: sg}",
	}.cluster(t)
	project := newProject(t)
	template, _ := sound.Groups()[0].Template()
	for _, member := range []*kinds.Member{sound.Infrastructure, template} {
		kindstest.Misshapen(member.Object, func(odd manifest.Object) {
			member.Data = odd.Data
			project.Faults(cloud.Change{After: sound})
			for _, need := range project.Needs(cloud.Change{After: sound}) {
				if project.Free(need.Resource); need.Least > need.Most {
					t.Errorf("%v gives %+v", odd.Data, need)
				}
			}
		})
	}
}
