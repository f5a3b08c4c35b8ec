package clusterapi

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// group is a set of machines that Cluster API keeps alike: a control plane, or one group of workers.
type group struct {
	// member is the KubeadmControlPlane, MachineDeployment or MachinePool, or the Cluster whose topology has the group.
	member *kinds.Member
	// name is empty for a control plane.
	name string
	pool bool
	// title is how a summary names the group. It is empty for a control plane that needs no name.
	title string
	// unreadable is set if the object does not decode, or names two groups alike. The cluster
	// refuses it then, so it has no effects.
	unreadable bool

	size size
	// sizeFields give the size, and fields are those whose change replaces the machines.
	sizeFields, fields []field
	rolloutAfter       field
	templates          []machineTemplate
	// kubeadm is set for a control plane that kubeadm runs.
	kubeadm *kubeadmConfig
	// secrets are the keys of Secrets that a new machine reads.
	secrets []field

	// unknown says why the templates of a topology cannot be worked out. inputs are all that they are made from.
	unknown string
	inputs  []field

	// onDelete is set if Cluster API replaces a machine only when someone deletes it.
	onDelete bool
	maxSurge *intstr.IntOrString
	// pace and hold are for an effect's note: how fast machines are replaced, and what keeps Cluster API waiting.
	pace, hold string
}

// field is one value in Git that bears on a group. Two revisions of it have the same label.
type field struct {
	label  string
	member *kinds.Member
	path   manifest.Path
	value  any
}

// newField takes a path in the names of v1beta2. An empty string is an absent value.
func newField[T any](label string, member *kinds.Member, path manifest.Path, value T) field {
	f := field{label: label, member: member, path: authored(member.Object, path), value: plain(value)}
	if f.value == "" {
		f.value = nil
	}
	return f
}

// machineTemplate is a template that the machines of a group are made from.
type machineTemplate struct {
	// reference gives the template's name. Its label tells the template's role.
	reference field
	// id is zero in a topology, where Cluster API copies the template, and only its content counts.
	id manifest.ID
	// member is nil if the set lacks the template.
	member *kinds.Member
}

const (
	infrastructureRole = "machine template"
	bootstrapRole      = "bootstrap template"
)

// groupsOf returns a set's groups, apart from those of the objects to leave out.
func groupsOf(set *kinds.Set, leaveOut map[manifest.ID]bool) []*group {
	var groups []*group
	for _, member := range set.OfKind(controlPlaneGroup, controlPlaneKind) {
		if !leaveOut[member.ID] {
			groups = append(groups, controlPlaneGroupOf(set, member))
		}
	}
	for _, member := range set.OfKind(coreGroup, clusterKind) {
		groups = append(groups, topologyGroups(set, member)...)
	}
	for _, member := range set.OfKind(coreGroup, deploymentKind) {
		if !leaveOut[member.ID] {
			groups = append(groups, deploymentGroupOf(set, member))
		}
	}
	for _, member := range set.OfKind(coreGroup, poolKind) {
		if !leaveOut[member.ID] {
			groups = append(groups, poolGroupOf(set, member))
		}
	}
	return groups
}

func controlPlaneGroupOf(set *kinds.Set, member *kinds.Member) *group {
	g := &group{member: member}
	plane := asControlPlane(member.Object)
	if g.unreadable = plane == nil; g.unreadable {
		return g
	}
	spec, path := &plane.Spec, manifest.Keys("spec")
	if sharesApp(set, member) {
		g.title = member.ID.Name
	}
	g.setSize(path, spec.Replicas, nil, nil)
	g.fields = []field{newField("version", member, path.Key("version"), withV(spec.Version))}
	g.rolloutAfter = newField("rollout after", member, at(path, "rollout.after"), spec.Rollout.After)
	infrastructure := spec.MachineTemplate.Spec.InfrastructureRef
	g.addTemplate(set, infrastructureRole, at(path, "machineTemplate.spec.infrastructureRef"), infrastructure)
	g.kubeadm = &kubeadmConfig{
		member: member, path: path.Key("kubeadmConfigSpec"), spec: &spec.KubeadmConfigSpec, version: spec.Version,
	}
	g.addSecrets(set)
	g.pace, g.maxSurge = controlPlanePace(spec.Rollout.Strategy), spec.Rollout.Strategy.RollingUpdate.MaxSurge
	g.hold = pause(member, ClusterOf(set, member))
	return g
}

func deploymentGroupOf(set *kinds.Set, member *kinds.Member) *group {
	g := &group{member: member, name: member.ID.Name}
	deployment := asDeployment(member.Object)
	if g.unreadable = deployment == nil; g.unreadable {
		return g
	}
	spec, machine := &deployment.Spec, &deployment.Spec.Template.Spec
	path, machinePath := manifest.Keys("spec"), manifest.Keys("spec", "template", "spec")
	g.setTitle(set, spec.ClusterName)
	g.setSize(path, spec.Replicas, manifest.Keys("metadata"), deployment.Annotations)
	g.fields = []field{
		newField("version", member, machinePath.Key("version"), withV(machine.Version)),
		newField("failure domain", member, machinePath.Key("failureDomain"), machine.FailureDomain),
		newField("bootstrap data", member, at(machinePath, "bootstrap.dataSecretName"), machine.Bootstrap.DataSecretName),
	}
	g.rolloutAfter = newField("rollout after", member, at(path, "rollout.after"), spec.Rollout.After)
	g.addTemplate(set, infrastructureRole, machinePath.Key("infrastructureRef"), machine.InfrastructureRef)
	g.addTemplate(set, bootstrapRole, at(machinePath, "bootstrap.configRef"), machine.Bootstrap.ConfigRef)
	g.addSecrets(set)
	g.setStrategy(plain(spec.Rollout.Strategy))
	g.hold = pause(member, ClusterOf(set, member))
	return g
}

func (g *group) setTitle(set *kinds.Set, cluster string) {
	if g.title = g.name; !sharesApp(set, g.member) {
		g.title = strings.TrimPrefix(g.name, cluster+"-")
	}
}

// sharesApp tells whether a member's app has several clusters, so that a short name would not tell their groups apart.
func sharesApp(set *kinds.Set, member *kinds.Member) bool {
	count := 0
	for _, cluster := range set.OfKind(coreGroup, clusterKind) {
		if cluster.App == member.App {
			count++
		}
	}
	return count > 1
}

func (g *group) addTemplate(
	set *kinds.Set, role string, path manifest.Path, ref clusterv1.ContractVersionedObjectReference,
) {
	id := target(g.member, ref)
	reference := newField(role, g.member, path.Key("name"), ref.Name)
	g.templates = append(g.templates, machineTemplate{reference: reference, id: id, member: set.Resolve(id)})
}

// addSecrets notes the keys of Secrets that the group's kubeadm config reads, as far as the set has them.
func (g *group) addSecrets(set *kinds.Set) {
	var configs []any
	if g.kubeadm != nil {
		configs = append(configs, tree.At(g.kubeadm.member.Data, g.kubeadm.path))
	}
	for _, t := range g.templates {
		if t.member != nil && t.member.Is(bootstrapGroup, configTemplateKind) {
			configs = append(configs, tree.Get(t.member.Data, "spec", "template", "spec"))
		}
	}
	for _, pattern := range secretSources() {
		for _, source := range tree.Match(map[string]any{"configs": configs}, "configs[]."+pattern) {
			name, key := tree.Text(source, "name"), tree.Text(source, "key")
			secret := set.Resolve(manifest.ID{Kind: "Secret", Namespace: g.member.ID.Namespace, Name: name})
			if secret == nil {
				continue
			}
			if path, value := kinds.SecretValue(secret.Object, key); path != nil {
				g.secrets = append(g.secrets, field{"key " + key + " of Secret " + name, secret, path, value})
			}
		}
	}
}

// setStrategy takes the strategy of a group of workers. The note gives no pace that the strategy does not state.
func (g *group) setStrategy(strategy any) {
	g.onDelete = tree.Text(strategy, "type") == "OnDelete"
	rolling := tree.Map(strategy, "rollingUpdate")
	surge, unavailable := rolling["maxSurge"], rolling["maxUnavailable"]
	if g.onDelete || surge == nil && unavailable == nil {
		return
	}
	surge, unavailable = cmp.Or(surge, any(int64(1))), cmp.Or(unavailable, any(int64(0)))
	g.maxSurge = new(intstr.Parse(fmt.Sprint(surge)))
	switch none, one := any(int64(0)), any(int64(1)); {
	case surge == one && unavailable == none:
		g.pace = newFirst
	case surge == none && unavailable == one:
		g.pace = oldFirst
	default:
		g.pace = fmt.Sprintf("with up to %v extra and %v unavailable at a time", surge, unavailable)
	}
}

const (
	newFirst = "one at a time, each after its successor is ready"
	oldFirst = "one at a time, each before its successor is made"
)

func controlPlanePace(strategy controlplanev1.KubeadmControlPlaneRolloutStrategy) string {
	switch surge := strategy.RollingUpdate.MaxSurge; {
	case surge == nil:
		return ""
	case surge.IntValue() == 0:
		return oldFirst
	}
	return newFirst
}

// pause says which of the objects keeps Cluster API from acting, if any. An object may be nil.
func pause(members ...*kinds.Member) string {
	for _, member := range members {
		if member == nil {
			continue
		}
		_, annotated := tree.Map(member.Data, "metadata", "annotations")[clusterv1.PausedAnnotation]
		if annotated || tree.Get(member.Data, "spec", "paused") == true {
			return "not before " + member.ID.String() + " is unpaused"
		}
	}
	return ""
}
