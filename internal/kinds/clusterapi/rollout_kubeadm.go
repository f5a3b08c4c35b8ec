package clusterapi

import (
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// kubeadmConfig is the kubeadm config of a control plane.
type kubeadmConfig struct {
	member *kinds.Member
	// plane is the spec of the control plane in the member's hub.
	plane   tree.Node
	version string
}

func (c *kubeadmConfig) config() tree.Node { return c.plane.At("kubeadmConfigSpec") }

// kubeadmChange is what a change to a control plane's kubeadm config outdates. The first machine of a cluster is set
// up by initConfiguration, and all later ones by joinConfiguration. Git cannot tell whether the first still exists.
type kubeadmChange struct {
	reasons       []kinds.Reason
	first, joined bool
}

func compareKubeadm(old, config *kubeadmConfig) kubeadmChange {
	if old == nil || config == nil {
		return kubeadmChange{}
	}
	from, to := old.normal(), config.normal()
	if reflect.DeepEqual(from, to) {
		return kubeadmChange{}
	}
	// The first machine is left alone if it matches the new config in either role.
	asJoined := forJoin(joinFromInit(from, to))
	return kubeadmChange{
		reasons: kubeadmReasons(old.member, config.member, config.config().Path, from, to),
		first:   !reflect.DeepEqual(forInit(from), forInit(to)) && !reflect.DeepEqual(asJoined, forJoin(to)),
		joined:  !reflect.DeepEqual(forJoin(from), forJoin(to)),
	}
}

// partialEffect is for a change that outdates the first machine or the later ones, but not both.
func (c kubeadmChange) partialEffect(g *Group, staying Size) kinds.Effect {
	outdated, which := Size{Min: 0, Max: 1}, "only the cluster's first machine, if it still exists"
	if c.joined {
		outdated = Size{Min: max(0, staying.Min-1), Max: staying.Max, absent: staying.absent}
		which = "all but the cluster's first machine, if that still exists"
	}
	effect := g.effect(kinds.ReplaceMachines, "replaces", outdated, c.reasons)
	effect.Note = notes(which, g.pace(), effect.Note)
	return effect
}

// normal returns the config with its defaults, and without what Cluster API changes on the running cluster.
func (c *kubeadmConfig) normal() map[string]any {
	config := withKubeadmDefaults(c.config())
	cluster := tree.Map(config, "clusterConfiguration")
	delete(cluster, "dns")
	delete(cluster, "controlPlaneEndpoint")
	// Cluster API turns this gate on for the versions that have it.
	const gate = "ControlPlaneKubeletLocalMode"
	gates, version := tree.Map(cluster, "featureGates"), parseVersion(c.version)
	if version != nil && version.Minor() >= 31 && version.Minor() < 36 && gates[gate] == true {
		delete(gates, gate)
	}
	return withoutEmpties(config)
}

// withoutEmpties returns a copy without empty lists and maps. An empty list of taints stays, since it turns off
// kubeadm's own taint.
func withoutEmpties(config any) map[string]any {
	return tree.Map(tree.Rewrite(nil, config, func(place tree.Place, value any) any {
		isEmpty := tree.Blank(value) && (tree.Map(value) != nil || tree.List(value) != nil)
		if isEmpty && place.Up(0) != "taints" {
			return nil
		}
		return value
	}))
}

func forInit(config map[string]any) map[string]any { return forRole(config, "joinConfiguration") }

func forJoin(config map[string]any) map[string]any { return forRole(config, "initConfiguration") }

// forRole drops the other role's block, and the fields that matter only while a machine is joining.
func forRole(config map[string]any, other string) map[string]any {
	return withoutEmpties(tree.Rewrite(nil, config, func(place tree.Place, value any) any {
		if len(place) == 1 && place[0] == other || place.Name() == "joinConfiguration.discovery" ||
			place.Name() == "timeouts."+healthCheckTimeout {
			return nil
		}
		return value
	}))
}

// joinFromInit returns the config that the first machine would have if it had joined. It takes the one field that
// initConfiguration lacks from the wanted config.
func joinFromInit(config, wanted map[string]any) map[string]any {
	first := tree.Map(config, "initConfiguration")
	join := map[string]any{
		"controlPlane": map[string]any{"localAPIEndpoint": first["localAPIEndpoint"]},
		"caCertPath":   tree.Get(wanted, "joinConfiguration", "caCertPath"),
	}
	for _, key := range []string{"nodeRegistration", "patches", "skipPhases", "timeouts"} {
		join[key] = first[key]
	}
	joined := maps.Clone(config)
	joined["joinConfiguration"] = join
	return joined
}

// kubeadmReasons returns the differences between two kubeadm configs in normal form, in the author's own terms where
// both are of one API version. path leads to the config in its object.
func kubeadmReasons(old, member *kinds.Member, path manifest.Path, from, to any) []kinds.Reason {
	var reasons []kinds.Reason
	var done manifest.Path
	for _, difference := range manifest.Differences(path, from, to) {
		whole := outsideLists(difference.Path)
		if slices.Equal(whole, done) {
			continue
		}
		done = whole
		own := authored(member.Object, whole)
		f := field{label: own[len(path):].String(), member: member, path: own, value: tree.At(member.Data, own)}
		found := f.since(tree.At(old.Data, own))
		if found == nil || old.Ref().APIVersion != member.Ref().APIVersion {
			f.value = tree.At(to, whole[len(path):])
			found = f.since(tree.At(from, whole[len(path):]))
		}
		for _, reason := range found {
			// One field of v1beta1 may stand for two of v1beta2.
			if !slices.ContainsFunc(reasons, func(r kinds.Reason) bool { return reflect.DeepEqual(r, reason) }) {
				reasons = append(reasons, reason)
			}
		}
	}
	return reasons
}

// outsideLists cuts a path where it first leads into a list.
func outsideLists(path manifest.Path) manifest.Path {
	if i := slices.IndexFunc(path, func(step manifest.Step) bool { return step.IsIndex }); i >= 0 {
		return path[:i]
	}
	return path
}
