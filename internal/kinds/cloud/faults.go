package cloud

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
)

// resolver looks names up as the provider does, and gathers what is wrong with them.
type resolver struct {
	*Project
	faults []finding.Finding
}

func (r *resolver) warn(at block, hint, format string, args ...any) {
	r.faults = append(r.faults, at.member.Attach(finding.Finding{
		Code: finding.CloudReference, Refusal: finding.Never, Path: at.Path,
		Message: fmt.Sprintf(format, args...), Hint: hint,
	}))
}

// scope narrows a search, as to the subnets of one network. The zero scope holds everything.
type scope struct {
	words string
	holds func(cloudfile.Item) bool
}

// resolve looks up each query, and returns the one item that the first picks, or nil.
func (r *resolver) resolve(within scope, queries ...query) (first *cloudfile.Item) {
	for _, q := range slices.Backward(queries) {
		first = r.resolveOne(within, q)
	}
	return first
}

func (r *resolver) resolveOne(within scope, q query) *cloudfile.Item {
	items, isKnown := r.find(q)
	if within.holds != nil && q.id == "" {
		items = slices.DeleteFunc(items, func(item cloudfile.Item) bool { return !within.holds(item) })
	}
	switch {
	case !isKnown:
	case len(items) == 0 && strings.HasPrefix(q.name(), "k8s-cluster"):
		r.Skip("names of what the provider itself creates")
	case len(items) == 0:
		r.warn(q.block, r.advise(q), "%s has no %s%s", r.Name, q, within.words)
	case len(items) > 1 && q.section != cloudfile.SecurityGroups:
		r.warn(q.block, "the provider needs exactly one, so give an ID or remove the others",
			"%s has more than one %s%s: %s", r.Name, q, within.words, idsOf(items))
	case cmp.Or(items[0].Status, cloudfile.Active) != cloudfile.Active:
		r.warn(q.block, "no server can be made with it", "the %s is %s in %s", q, items[0].Status, r.Name)
	default:
		return &items[0]
	}
	return nil
}

// advise gives the hint for a query that picks nothing.
func (r *resolver) advise(q query) string {
	var names []string
	for _, item := range r.Sections[q.section] {
		if item.Unlisted && q.name() != "" && item.Name == q.name() {
			return "a search by name omits hidden, community and unaccepted images, so give its ID, " + item.ID
		} else if !item.Unlisted {
			names = append(names, item.Name)
		}
	}
	if hint := kinds.DidYouMean(q.name(), names); hint != "" && q.section != cloudfile.FloatingIPs {
		return hint
	}
	return "if it is newer than the file, refresh that with `cmp cloud`"
}

func idsOf(items []cloudfile.Item) string {
	const shown = 3
	var ids []string
	for _, item := range items[:min(shown, len(items))] {
		ids = append(ids, item.ID)
	}
	if len(items) > shown {
		ids = append(ids, "...")
	}
	return strings.Join(ids, ", ")
}

// network resolves a block's network, and its subnets within that.
func (r *resolver) network(b block, subnetPatterns string) {
	var within scope
	if network := r.resolve(scope{}, b.queries(cloudfile.Networks, "network")...); network != nil {
		within = scope{" in that network", func(subnet cloudfile.Item) bool {
			return cmp.Or(subnet.NetworkID, network.ID) == network.ID
		}}
	}
	r.resolve(within, b.queries(cloudfile.Subnets, subnetPatterns)...)
}

func (p *Project) infrastructureFaults(c *Cluster) []finding.Finding {
	if c.Infrastructure == nil {
		p.Skip("the networks of clusters without an OpenStackCluster in Git")
		return nil
	}
	r, spec := &resolver{Project: p}, c.spec()
	r.network(spec, "subnet subnets[]")
	for _, balancer := range spec.each(balancers) {
		r.network(balancer, "subnets[]")
	}
	external := scope{" among the external ones", func(network cloudfile.Item) bool { return network.External }}
	if queries := spec.queries(cloudfile.Networks, "externalNetworkId externalNetwork"); queries != nil {
		r.resolve(external, queries...)
	} else if spec.hasExternalNetwork() {
		isInternal := func(network cloudfile.Item) bool { return !network.External }
		if all := slices.DeleteFunc(slices.Clone(p.Sections[cloudfile.Networks]), isInternal); len(all) > 1 {
			r.warn(spec, "the provider needs exactly one",
				"names no external network, and %s has several: %s", p.Name, idsOf(all))
		}
	}
	r.resolve(scope{}, slices.Concat(
		spec.queries(cloudfile.Routers, "router"),
		spec.queries(cloudfile.Zones, "controlPlaneAvailabilityZones[] bastion.availabilityZone"),
		spec.queries(cloudfile.FloatingIPs, "apiServerFloatingIP apiServer.floatingIP bastion.floatingIP"),
	)...)
	if bastion, isEnabled := spec.bastion(); isEnabled {
		r.machine(bastion)
	}
	return r.faults
}

func (p *Project) groupFaults(c *Cluster, g *clusterapi.Group) []finding.Finding {
	r := &resolver{Project: p}
	if m, isKnown := c.machineOf(g); isKnown {
		r.preflight(g, m, r.machine(m))
	} else {
		_, unknown := g.Template()
		p.Skip(fmt.Sprintf("machines of %s (%s)", c.ID.Name, cmp.Or(unknown, "no "+templateKind)))
	}
	r.resolve(scope{}, c.blockOf(g.Member, g.Path).queries(cloudfile.Zones, "failureDomain")...)
	return r.faults
}

// machine returns the flavor, or nil if that is not known.
func (r *resolver) machine(m machine) *cloudfile.Item {
	flavor, image := r.resolve(scope{}, m.flavor()), r.resolve(scope{}, m.image())
	r.fit(m, flavor, image)
	r.resolve(scope{}, m.serverGroups()...)
	r.resolve(scope{}, m.queries(cloudfile.SecurityGroups,
		"securityGroups[] ports[].securityGroups[] ports[].securityGroupFilters[]")...)
	for _, port := range m.each("ports[]") {
		r.network(port, "fixedIPs[].subnet")
	}
	for _, v := range m.volumes() {
		r.resolve(scope{}, v.types...)
	}
	return flavor
}

// preflight applies kubeadm's minimum for a control plane. A size of 0 is one that the file does not tell.
func (r *resolver) preflight(g *clusterapi.Group, m machine, flavor *cloudfile.Item) {
	if flavor == nil {
		return
	}
	require := func(check, unit string, least, has int) {
		if has > 0 && has < least && g.MustPass(check) {
			r.warn(m.flavor().block, "choose a larger flavor, or list "+check+" under ignorePreflightErrors",
				"kubeadm needs %d %s for a control plane, and the flavor %q has %d", least, unit, flavor.Name, has)
		}
	}
	require("NumCPU", "CPUs", 2, flavor.VCPUs)
	require("Mem", "MiB of RAM", 1700, flavor.RAMMiB)
}

// fit applies Nova's and Cinder's rules for an image on a flavor or a root volume. Either item may be nil.
func (r *resolver) fit(m machine, flavor, image *cloudfile.Item) {
	const gib, refused = 1 << 30, "OpenStack refuses such a server, and the provider does not try it again"
	image = cmp.Or(image, &cloudfile.Item{})
	needsGiB := max(image.MinDiskGiB, int((image.SizeBytes+gib-1)/gib))
	root := m.rootVolume()
	if !root.isHidden && root.sizeGiB > 0 && root.sizeGiB < needsGiB {
		r.warn(m.at("rootVolume"), refused,
			"the image %q needs a disk of %d GiB, and this volume has %d", image.Name, needsGiB, root.sizeGiB)
	}
	if flavor == nil {
		return
	}
	at := m.flavor().block
	if flavor.RAMMiB < image.MinRAMMiB {
		r.warn(at, refused, "the image %q needs %d MiB of RAM, and the flavor %q has %d",
			image.Name, image.MinRAMMiB, flavor.Name, flavor.RAMMiB)
	}
	switch {
	case root.isHidden || root.sizeGiB > 0 || flavor.DiskGiB == nil:
	case *flavor.DiskGiB == 0:
		r.warn(at, "by default Nova refuses that, so add a rootVolume",
			"the flavor %q has no disk, and the machine has no root volume", flavor.Name)
	case *flavor.DiskGiB < needsGiB:
		r.warn(at, refused, "the image %q needs a disk of %d GiB, and the flavor %q has %d",
			image.Name, needsGiB, flavor.Name, *flavor.DiskGiB)
	}
}

const balancers = "apiServerLoadBalancer apiServer.managedLoadBalancer"

func (b block) hasExternalNetwork() bool {
	return tree.Blank(b.Get("disableExternalNetwork")) && b.Get("enableExternalNetwork") != false
}
