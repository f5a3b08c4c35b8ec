package openstack

import (
	"net/netip"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// runningEffects returns what a change does to the OpenStackClusters that stay, and to those that topologies make.
func runningEffects(before, after *kinds.Set) []kinds.Effect {
	var effects []kinds.Effect
	for _, member := range after.OfKind(providerGroup, clusterKind) {
		if old := before.Get(member.ID); old != nil {
			effects = slices.Concat(effects, allowlistEffects(old, member), bastionEffects(old, member))
		}
	}
	for _, topology := range clusterapi.Topologies(before, after) {
		old, member := topology.Before.Derived(), topology.After.Derived()
		if !member.Is(providerGroup, clusterKind) {
			continue
		}
		declared := clusterDeclaration().Effects(old, member)
		for _, effect := range slices.Concat(declared, allowlistEffects(old, member), bastionEffects(old, member)) {
			effect.Member, effect.Object = topology.After.Member, topology.After.Ref()
			for i, reason := range effect.Reasons {
				effect.Reasons[i].Object = topology.After.Infrastructure.Ref()
				effect.Reasons[i].Path = clusterapi.InTemplate(reason.Path)
			}
			effects = append(effects, effect)
		}
	}
	return slices.Concat(effects, addressEffects(before, after), credentialEffects(before, after))
}

// balancerOf returns the block of the API server's load balancer, or nil if the cluster has none.
func balancerOf(cluster *kinds.Member) map[string]any {
	version, block := cluster.Ref().Version(), tree.Map(cluster.Data, "spec", "apiServerLoadBalancer")
	if version == v1beta2 {
		block = tree.Map(cluster.Data, "spec", "apiServer", "managedLoadBalancer")
	}
	if !enabled(version, block) {
		return nil
	}
	return block
}

// allowlistOf returns who may reach the API server. The provider drops all but IPv4, and an empty list lets anyone in.
func allowlistOf(balancer map[string]any) []netip.Prefix {
	var allowed []netip.Prefix
	for _, entry := range slices.Concat(tree.List(balancer, "allowedCIDRs"), tree.List(balancer, "allowedCidrs")) {
		for _, text := range []string{tree.Text(entry), tree.Text(entry) + "/32"} {
			if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Addr().Is4() {
				allowed = append(allowed, prefix)
			}
		}
	}
	if len(tree.List(balancer, "allowedCIDRs"))+len(tree.List(balancer, "allowedCidrs")) == 0 {
		return []netip.Prefix{everyone()}
	}
	return allowed
}

func everyone() netip.Prefix { return netip.PrefixFrom(netip.IPv4Unspecified(), 0) }

// covers tells whether each of the inner networks lies within one of the outer.
func covers(outer, inner []netip.Prefix) bool {
	return !slices.ContainsFunc(inner, func(network netip.Prefix) bool {
		holds := func(p netip.Prefix) bool { return p.Bits() <= network.Bits() && p.Overlaps(network) }
		return !slices.ContainsFunc(outer, holds)
	})
}

func allowlistEffects(old, member *kinds.Member) []kinds.Effect {
	from, to := allowlistOf(balancerOf(old)), allowlistOf(balancerOf(member))
	outcome := kinds.Outcome{Action: kinds.ChangeAccess}
	switch {
	case balancerOf(member) == nil || covers(from, to) && covers(to, from):
		return nil
	case slices.Contains(to, everyone()):
		outcome.Summary = "opens the API server of NAME to everyone"
	case covers(to, from):
		outcome.Summary = "opens the API server of NAME to more addresses"
	default:
		outcome.Summary = "shuts some addresses out of the API server of NAME"
		outcome.Note = "Cluster API and Argo CD lose the cluster too, unless their addresses are listed"
	}
	return []kinds.Effect{outcome.On(member, kinds.ChangedFields(old, member, allowlistFields))}
}

func bastionEffects(old, member *kinds.Member) []kinds.Effect {
	had := enabled(old.Ref().Version(), tree.Map(old.Data, "spec", "bastion"))
	has := enabled(member.Ref().Version(), tree.Map(member.Data, "spec", "bastion"))
	reasons := kinds.ChangedFields(old, member, "bastion.enabled")
	outcome := kinds.Outcome{Action: kinds.DeleteMachines, Summary: "deletes the bastion of NAME"}
	switch {
	case !had && !has:
		return nil
	case !had:
		outcome.Action, outcome.Summary = kinds.ChangeAccess, "adds a bastion to NAME, through which SSH reaches its machines"
		return []kinds.Effect{outcome.On(member, reasons)}
	case has:
		// The cluster's credentials are part of the bastion's server.
		if reasons = kinds.ChangedFields(old, member, bastionFields+" "+identityFields); len(reasons) == 0 {
			return nil
		}
		outcome.Action, outcome.Summary = kinds.ReplaceMachines, "rebuilds the bastion of NAME"
	}
	if member.Text("spec", "bastion", "floatingIP") == "" {
		outcome.Note = "its floating IP is released"
	}
	effect := outcome.On(member, reasons)
	effect.Machines = new(1)
	return []kinds.Effect{effect}
}

// holdsAddressOnMachine tells whether the provider deletes the API server's floating IP with the machine that has it.
func holdsAddressOnMachine(cluster *kinds.Member) bool {
	spec := tree.Map(cluster.Data, "spec")
	return cluster.Is(providerGroup, clusterKind) && balancerOf(cluster) == nil &&
		spec["disableAPIServerFloatingIP"] != true && tree.Get(spec, "apiServer", "enableFloatingIP") != false &&
		spec["disableExternalNetwork"] != true && spec["enableExternalNetwork"] != false &&
		tree.Blank(spec["apiServerFloatingIP"]) && tree.Blank(tree.Get(spec, "apiServer", "floatingIP"))
}

func addressEffects(before, after *kinds.Set) []kinds.Effect {
	var effects []kinds.Effect
	losses := sync.OnceValue(func() map[*kinds.Member]kinds.Effect { return clusterapi.ControlPlaneLosses(before, after) })
	for _, cluster := range clusterapi.Clusters(after) {
		if !holdsAddressOnMachine(cluster.Derived()) {
			continue
		}
		if loss, found := losses()[cluster.Member]; found {
			effect := kinds.NewEffect(kinds.ChangeAccess, loss.Member,
				"releases the floating IP of the API server of "+cluster.ID.Name)
			effect.Reasons = loss.Reasons
			effect.Note = "with no load balancer it goes with its machine, and only an administrator can get it back"
			effects = append(effects, effect)
		}
	}
	return effects
}

// credentialEffects returns the credentials that are deleted while their cluster lives on. A machine's server keeps
// the name that it was made with, and its controller reads those credentials before anything else.
func credentialEffects(before, after *kinds.Set) []kinds.Effect {
	var effects []kinds.Effect
	told := map[*kinds.Member]bool{}
	tell := func(cluster, user *kinds.Member) {
		if user == nil || after.Get(cluster.ID) == nil {
			return
		}
		for _, identity := range identitiesOf(user) {
			for _, holder := range []*kinds.Member{before.Resolve(identity.holder.To), identity.secret(before)} {
				if holder == nil || after.Get(holder.ID) != nil || told[holder] {
					continue
				}
				told[holder] = true
				effect := kinds.NewEffect(kinds.ChangeAccess, holder,
					"deletes "+holder.ID.String()+", which the running machines of "+cluster.ID.Name+" still need")
				effect.Note = "without it none of them can be deleted or replaced, so keep it until they are gone"
				effects = append(effects, effect)
			}
		}
	}
	isGone := func(member *kinds.Member) bool { return after.Get(member.ID) == nil }
	holders := slices.Concat(before.OfKind("", "Secret"), before.OfKind(providerGroup, identityKind))
	if !slices.ContainsFunc(holders, isGone) {
		return nil
	}
	for _, cluster := range clusterapi.Clusters(before) {
		tell(cluster.Member, cluster.Infrastructure)
	}
	for _, machines := range clusterapi.MachinesOf(before) {
		for _, group := range machines.Groups {
			tell(machines.Cluster, group.Template)
		}
	}
	return effects
}
