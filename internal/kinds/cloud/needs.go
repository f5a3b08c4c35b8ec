package cloud

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Need is how much more of a resource one part of a cluster takes at the peak of a change.
type Need struct {
	// Member is the group's object, or the OpenStackCluster.
	Member *kinds.Member
	// Count is the field with the group's size, if that grows.
	Count    manifest.Path
	Resource cloudfile.Resource
	// Least and Most differ if that depends on how many machines an autoscaler runs at present.
	Least, Most int
}

// cost is what something takes of each resource.
type cost map[cloudfile.Resource]int

// Needs returns what a change takes beyond what the cluster has. The parts of a change happen in no fixed order, so
// their needs add up, and what one part frees serves no other.
func (p *Project) Needs(change Change) (needs []Need) {
	for _, g := range change.After.Groups() {
		needs = append(needs, p.groupNeeds(change, g)...)
	}
	// A bastion is deleted before its successor is made.
	before, after := p.infrastructureCost(change.Before), p.infrastructureCost(change.After)
	for _, resource := range slices.Sorted(maps.Keys(after)) {
		if more := after[resource] - before[resource]; more > 0 {
			needs = append(needs, Need{change.After.Infrastructure, nil, resource, more, more})
		}
	}
	return needs
}

func (p *Project) groupNeeds(change Change, g *clusterapi.Group) (needs []Need) {
	earlier := change.Before.counterpart(g)
	isReplaced, old, size, surge := false, clusterapi.Size{}, g.Size, g.Surge()
	if earlier != nil {
		isReplaced, old = change.Replaces(g), earlier.Size
	}
	m, isKnown := change.After.machineOf(g)
	// The faults of a machine that is not known are noted as unchecked.
	if !isKnown || earlier != nil && !isReplaced && !grows(old, size) {
		return nil
	}
	each := p.machineCost(m)
	oldEach := each
	if isReplaced {
		oldEach = p.oldCost(change.Before, earlier, each)
	}
	var count manifest.Path
	if !change.After.HasCount(g) || earlier != nil && !change.Before.HasCount(earlier) {
		// Only the first machine of a new group, and the surge of a rollout, are certain.
		p.Skip("the count of " + cmp.Or(g.Name, "a control plane") + " (not in Git)")
		size, surge = clusterapi.Size{Min: 1, Max: 1}, min(surge, 1)
		if earlier != nil {
			old = size
		}
	} else if grows(old, size) {
		count = g.CountAt()
	}
	for _, resource := range slices.Sorted(maps.Keys(each)) {
		// extra is the need if the group runs that many machines at present.
		extra := func(running int) int {
			wanted := min(max(running, size.Min), size.Max)
			if size.Max > old.Max {
				wanted = size.Max
			}
			if !isReplaced {
				return max(0, wanted-running) * each[resource]
			}
			return peak(running, wanted, surge, oldEach[resource], each[resource]) - running*oldEach[resource]
		}
		// Between these counts the need changes at a steady rate.
		clamp := func(count int) int { return min(max(count, old.Min), old.Max) }
		amounts := []int{
			extra(old.Min), extra(old.Max), extra(clamp(size.Min)), extra(clamp(size.Max)), extra(clamp(surge)),
		}
		if most := slices.Max(amounts); most > 0 {
			needs = append(needs, Need{g.Member, count, resource, slices.Min(amounts), most})
		}
	}
	return needs
}

// oldCost is that of a machine which is replaced. If its flavor is not known, only the surge of the new one is counted.
func (p *Project) oldCost(c *Cluster, old *clusterapi.Group, successor cost) cost {
	if m, isKnown := c.machineOf(old); isKnown {
		if own := p.machineCost(m); own[cloudfile.Cores] > 0 {
			return own
		}
	}
	p.Skip("the size of the machines that " + c.ID.Name + " replaces")
	return successor
}

// peak is the most that a group takes while old machines give way to new ones. Cluster API makes no machine while it
// has wanted+surge. So the peak comes with the most old machines, or with all the new ones.
func peak(running, wanted, surge, oldEach, newEach int) int {
	atFirst := running*oldEach + min(wanted, max(0, wanted+surge-running))*newEach
	atLast := min(running, surge)*oldEach + wanted*newEach
	return max(atFirst, atLast)
}

func (p *Project) machineCost(m machine) cost {
	c := cost{cloudfile.Instances: 1, cloudfile.Ports: max(1, len(m.each("ports[]")))}
	if flavors, isKnown := p.find(m.flavor()); len(flavors) > 0 {
		c[cloudfile.Cores], c[cloudfile.RAM] = flavors[0].VCPUs, flavors[0].RAMMiB
	} else if isKnown {
		p.Skip("the cores and RAM of the " + m.flavor().String())
	}
	if m.Get("floatingIPPoolRef") != nil {
		p.Skip("floating IPs from a pool")
	}
	for _, q := range m.serverGroups() {
		if groups, _ := p.find(q); len(groups) == 1 {
			c[cloudfile.ServerGroupMembers.Of(groups[0].ID)] = 1
		}
	}
	for _, v := range m.volumes() {
		if v.isHidden {
			p.Skip(encrypted)
			v.sizeGiB = 0
		}
		c[cloudfile.Volumes]++
		c[cloudfile.VolumeSize] += v.sizeGiB
		for _, q := range v.types {
			if types, _ := p.find(q); len(types) == 1 {
				c[cloudfile.Volumes.Of(types[0].Name)]++
				c[cloudfile.VolumeSize.Of(types[0].Name)] += v.sizeGiB
			}
		}
	}
	return c
}

// infrastructureCost is empty for a cluster that is nil, or has no OpenStackCluster.
func (p *Project) infrastructureCost(cluster *Cluster) cost {
	if cluster == nil || cluster.Infrastructure == nil {
		return nil
	}
	c, spec := cost{}, cluster.spec()
	lacks := func(patterns string) bool {
		return !slices.ContainsFunc(spec.each(patterns), func(b block) bool { return !tree.Blank(b.Value) })
	}
	bastion, hasBastion := spec.bastion()
	if hasBastion {
		c = p.machineCost(bastion)
		if spec.hasExternalNetwork() && lacks("bastion.floatingIP bastion.instance.floatingIP") {
			c[cloudfile.FloatingIPCount]++
		}
	}
	if !lacks("managedSubnets nodeCidr") {
		c[cloudfile.NetworkCount], c[cloudfile.SubnetCount] = 1, 1
		if spec.hasExternalNetwork() && lacks("router") {
			c[cloudfile.RouterCount]++
			c[cloudfile.Ports]++
		}
	}
	if spec.hasExternalNetwork() && spec.Get("apiServer.enableFloatingIP") != false &&
		lacks("disableAPIServerFloatingIP apiServerFloatingIP apiServer.floatingIP") {
		c[cloudfile.FloatingIPCount]++
	}
	if slices.ContainsFunc(spec.each(balancers), block.enables) {
		c[cloudfile.LoadBalancers]++
		c[cloudfile.Ports]++
	}
	if groups := spec.Get("managedSecurityGroups"); groups != nil && groups != false {
		c[cloudfile.SecurityGroupCount], c[cloudfile.SecurityGroupRules] = 2, securityGroupRules(spec)
		if hasBastion {
			c[cloudfile.SecurityGroupCount]++
			c[cloudfile.SecurityGroupRules] += 5
		}
	}
	return c
}

// securityGroupRules counts those of the nodes' two groups, for a cluster with one IPv4 subnet.
func securityGroupRules(spec block) int {
	const groups, allowAll = "managedSecurityGroups.", "allowAllInClusterTraffic"
	count := 16
	if spec.Get(groups+allowAll) == true || spec.Get(allowAll) == true {
		count = 15
	}
	count += len(spec.Each(kinds.Under(balancers, "additionalPorts[]")))
	lists := map[string]int{"allNodes": 2, "clusterNodes": 2, "controlPlaneNodes": 1, "workerNodes": 1}
	for list, copies := range lists {
		for _, rule := range spec.each(groups + list + "SecurityGroupRules[]") {
			count += copies * max(1, len(rule.each("remoteManagedGroups[]")))
		}
	}
	return count
}

// Free returns how much of a resource is free. It reports false if there is no limit, or if the file does not tell.
func (p *Project) Free(resource cloudfile.Resource) (free int, isLimited bool) {
	usage, isKnown := p.Quota[resource]
	whole, part := resource.Split()
	if whole == cloudfile.ServerGroupMembers {
		// The limit holds for each group by itself.
		usage, isKnown = p.Quota[whole]
		groups := p.Sections[cloudfile.ServerGroups]
		i := slices.IndexFunc(groups, func(group cloudfile.Item) bool { return group.ID == part })
		usage.Used = groups[i].Members
	}
	if _, hasWhole := p.Quota[whole]; !hasWhole {
		p.Skip("the quota of " + string(whole) + " (not in the file)")
	}
	return max(0, usage.Limit-usage.Used), isKnown && usage.Limit != cloudfile.NoLimit
}
