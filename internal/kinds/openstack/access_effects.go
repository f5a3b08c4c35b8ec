package openstack

import (
	"cmp"
	"net/netip"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// clusterEffects returns the OpenStackClusters that come or go, unless their Cluster does so too and stands for them.
func clusterEffects(before, after *kinds.Set) []kinds.Effect {
	var effects []kinds.Effect
	add := func(set, other *kinds.Set, outcome kinds.Outcome) {
		for _, member := range set.OfKind(providerGroup, clusterKind) {
			cluster := clusterapi.ClusterOf(set, member)
			if other.Get(member.ID) == nil && (cluster == nil || other.Get(cluster.ID) != nil) {
				effects = append(effects, outcome.On(member, nil))
			}
		}
	}
	add(before, after, kinds.Outcome{
		Action: kinds.DeleteCluster, Summary: "deletes the infrastructure of the cluster NAME",
		Note: "the provider would then delete the cluster's network, load balancer and security groups",
	})
	add(after, before, kinds.Outcome{
		Action: kinds.CreateCluster, Summary: "creates the infrastructure of the cluster NAME",
	})
	return effects
}

// runningEffects returns what a change does to the OpenStackClusters that stay, and to those that topologies make.
func runningEffects(before, after *kinds.Set) []kinds.Effect {
	var effects []kinds.Effect
	for _, member := range after.OfKind(providerGroup, clusterKind) {
		if old := before.Get(member.ID); old != nil {
			effects = slices.Concat(effects, allowlistEffects(old, member), bastionEffects(old, member))
		}
	}
	for _, s := range sitesOf(after) {
		effects = slices.Concat(effects, s.derivedEffects(before), s.addressEffects(before))
	}
	return append(effects, credentialEffects(before, after)...)
}

// derivedEffects returns those of a topology's OpenStackCluster, as effects on the Cluster.
func (s site) derivedEffects(before *kinds.Set) []kinds.Effect {
	template := s.oldTemplate(before)
	if template == nil || reflect.DeepEqual(template.Data, s.Infrastructure.Data) {
		return nil
	}
	old, member := clusterapi.Find(before, s.Member).Derived(), s.Derived()
	effects := slices.Concat(
		clusterDeclaration().Effects(old, member), allowlistEffects(old, member), bastionEffects(old, member))
	for i, effect := range effects {
		effects[i].Member, effects[i].Object = s.Member, s.Ref()
		for j, reason := range effect.Reasons {
			effect.Reasons[j].Object, effect.Reasons[j].Path = s.Infrastructure.Ref(), clusterapi.InTemplate(reason.Path)
		}
	}
	return effects
}

func hasSameIdentity(old, member *kinds.Member) bool {
	identity := func(s spec) [4]string {
		kind := cmp.Or(s.text("identityRef.type"), "Secret")
		return [4]string{kind, s.text("identityRef.name"), s.text("identityRef.cloudName"), s.text("identityRef.region")}
	}
	return identity(specOf(old.Object)) == identity(specOf(member.Object))
}

// allowlist returns who may reach the API server. The provider drops all but IPv4, and an empty list lets anyone in.
func (s spec) allowlist() []netip.Prefix {
	entries := s.root.Each(allowlistEntries)
	if entries == nil || !s.enables(balancerField) {
		return []netip.Prefix{everyone()}
	}
	var allowed []netip.Prefix
	for _, entry := range entries {
		for _, text := range []string{tree.Text(entry.Value), tree.Text(entry.Value) + "/32"} {
			if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Addr().Is4() {
				allowed = append(allowed, prefix)
			}
		}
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
	s := specOf(member.Object)
	from, to := specOf(old.Object).allowlist(), s.allowlist()
	outcome := kinds.Outcome{Action: kinds.ChangeAccess}
	switch {
	case !s.enables(balancerField) || covers(from, to) && covers(to, from):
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
	had, has := specOf(old.Object).enables("bastion"), specOf(member.Object).enables("bastion")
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
		if reasons = kinds.ChangedFields(old, member, bastionFields); !hasSameIdentity(old, member) {
			reasons = append(reasons, kinds.ChangedFields(old, member, identityFields)...)
		}
		if len(reasons) == 0 {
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

// addressEffects tells whether the provider deletes the API server's floating IP with the machine that has it.
func (s site) addressEffects(before *kinds.Set) []kinds.Effect {
	if s.spec.enables(balancerField) || s.spec.has(floatingIPField) ||
		s.spec.isOn(noFloatingField) || s.spec.isOn("disableExternalNetwork") {
		return nil
	}
	loss, found := s.ControlPlaneLoss(before)
	if !found {
		return nil
	}
	effect := kinds.NewEffect(kinds.ChangeAccess, loss.Member, "releases the floating IP of the API server of "+s.ID.Name)
	effect.Reasons = loss.Reasons
	effect.Note = "with no load balancer it goes with its machine, and only an administrator can get it back"
	return []kinds.Effect{effect}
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
				effect.Note = "no machine that was made with it can then be deleted or replaced, so keep it until they are gone"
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
		for _, g := range cluster.Groups() {
			template, _ := g.Template()
			tell(cluster.Member, template)
		}
	}
	return effects
}
