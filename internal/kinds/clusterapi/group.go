package clusterapi

import (
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Group is a set of machines that Cluster API keeps alike: a control plane, a MachineDeployment or a MachinePool, be it
// an object or a part of a topology.
type Group struct {
	// Member is that object, or the Cluster whose topology has the group.
	Member *kinds.Member
	// Name is the object's, or the one in the topology. A topology's control plane has none.
	Name               string
	ControlPlane, pool bool
	Size
	// Path leads to the block of Member that places a group of workers, with its failureDomain.
	Path manifest.Path

	set *kinds.Set
	// cluster is nil if the set lacks it.
	cluster *kinds.Member
	// sources are all that the group is made from, whether the set has them or not.
	sources []manifest.ID
	// unreadable is set if the object does not decode, or names two groups alike. The cluster
	// refuses it then, so it has no effects.
	unreadable bool

	sizeFaults []finding.Finding
	// sizeFields give the size. A change of the version, or of one of the fields, replaces the machines.
	sizeFields, fields    []field
	version, rolloutAfter field
	templates             []machineTemplate
	// kubeadm is set for a control plane that kubeadm runs.
	kubeadm *kubeadmConfig
	// secrets are the keys of Secrets that a new machine reads.
	secrets []field

	// unknown says why the templates of a topology cannot be worked out. inputs are all that they are made from.
	unknown string
	inputs  []field
	copies  []templateCopy

	strategy tree.Node
	// hold says what keeps Cluster API waiting, for an effect's note. rolloutHold does not stop scaling.
	hold, rolloutHold string
}

// field is one value in Git that bears on a group. Two revisions of it have the same label.
type field struct {
	label  string
	member *kinds.Member
	path   manifest.Path
	value  any
}

// newField takes a node of the member's hub.
func newField(label string, member *kinds.Member, node tree.Node) field {
	return field{label, member, authored(member.Object, node.Path), node.Value}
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

// Version returns that of Kubernetes, or "".
func (g *Group) Version() string { return tree.Text(g.version.value) }

// Template returns the infrastructure template, or in a topology the copy with its patches applied. A MachinePool
// object names its provider's pool in place of a template. If there is none, unknown says why.
func (g *Group) Template() (template *kinds.Member, unknown string) {
	switch {
	case g.unreadable:
		return nil, g.Member.ID.String() + " is not valid"
	case g.unknown != "":
		return nil, g.unknown
	case g.templates[0].member == nil:
		return nil, "the machine template " + tree.Text(g.templates[0].reference.value) + " is not among the objects"
	}
	return g.templates[0].member, ""
}

// groupHolders returns the members that may have groups.
func groupHolders(set *kinds.Set) []*kinds.Member {
	return slices.Concat(set.OfKind(controlPlaneGroup, controlPlaneKind), set.OfKind(coreGroup, clusterKind),
		set.OfKind(coreGroup, deploymentKind), set.OfKind(coreGroup, poolKind))
}

func groupsOf(set *kinds.Set) []*Group {
	return kinds.Cached(set, nil, func() (groups []*Group) {
		for _, member := range groupHolders(set) {
			groups = append(groups, groupsIn(set, member)...)
		}
		return groups
	})
}

func groupsIn(set *kinds.Set, member *kinds.Member) []*Group {
	return kinds.Cached(set, member, func() []*Group {
		if member.ID.Kind == clusterKind {
			return Find(set, member).topologyGroups()
		}
		return []*Group{objectGroup(set, member)}
	})
}

func newGroup(set *kinds.Set, member *kinds.Member) *Group {
	g := &Group{Member: member, set: set, cluster: ClusterOf(set, member), sources: []manifest.ID{member.ID}}
	g.hold = pause(member, g.cluster)
	if member.ID.Kind == deploymentKind && tree.Get(member.Data, "spec", "paused") == true {
		g.rolloutHold = untilUnpaused(member)
	}
	return g
}

// objectGroup reads a KubeadmControlPlane, a MachineDeployment or a MachinePool.
func objectGroup(set *kinds.Set, member *kinds.Member) *Group {
	g, root := newGroup(set, member), hub(member.Object)
	g.Name, g.ControlPlane, g.pool = member.ID.Name, member.ID.Kind == controlPlaneKind, member.ID.Kind == poolKind
	if g.unreadable = root.Value == nil; g.unreadable {
		return g
	}
	spec := root.At("spec")
	g.setSize(spec.At("replicas"), root)
	g.rolloutAfter, g.strategy = newField("rollout after", member, spec.At("rollout.after")), spec.At("rollout.strategy")
	if g.ControlPlane {
		g.setVersion(spec.At("version"))
		g.addTemplate(infrastructureRole, spec.At("machineTemplate.spec.infrastructureRef"))
		g.kubeadm = &kubeadmConfig{member, spec, g.Version()}
	} else {
		machine := spec.At("template.spec")
		g.setVersion(machine.At("version"))
		g.Path, g.fields = machine.Path, []field{
			newField("failure domains", member, spec.At("failureDomains")),
			newField("failure domain", member, machine.At("failureDomain")),
			newField("bootstrap data", member, machine.At("bootstrap.dataSecretName")),
		}
		g.addTemplate(infrastructureRole, machine.At("infrastructureRef"))
		g.addTemplate(bootstrapRole, machine.At("bootstrap.configRef"))
	}
	g.addSecrets()
	return g
}

func (g *Group) setVersion(version tree.Node) {
	version.Value = withV(version.Value)
	g.version = newField("version", g.Member, version)
}

// withV adds the v that the webhooks add to a version, if there is one.
func withV(version any) any {
	if version == nil {
		return nil
	}
	return "v" + strings.TrimPrefix(tree.Text(version), "v")
}

// resolve returns one of the group's sources, or nil.
func (g *Group) resolve(id manifest.ID) *kinds.Member {
	g.sources = append(g.sources, id)
	return g.set.Resolve(id)
}

func (g *Group) addTemplate(role string, ref tree.Node) {
	id := target(ref.Value, g.Member.ID.Namespace)
	g.templates = append(g.templates, machineTemplate{newField(role, g.Member, ref.At("name")), id, g.resolve(id)})
}

// configs returns the objects that hold the group's kubeadm config.
func (g *Group) configs() []*kinds.Member {
	var configs []*kinds.Member
	if g.kubeadm != nil {
		configs = append(configs, g.kubeadm.member)
	}
	for _, t := range g.templates {
		if t.member != nil && t.member.ID.Group == bootstrapGroup {
			configs = append(configs, t.member)
		}
	}
	return configs
}

// addSecrets notes the keys of Secrets that the group's kubeadm config reads, as far as the set has them.
func (g *Group) addSecrets() {
	for _, config := range g.configs() {
		for _, source := range inKubeadm(config.Object, secretSources) {
			name, key := source.Text("name"), source.Text("key")
			secret := g.resolve(g.Member.Beside("", "Secret", name))
			if secret == nil {
				continue
			}
			if path, value := kinds.SecretValue(secret.Object, key); path != nil {
				g.secrets = append(g.secrets, field{"key " + key + " of Secret " + name, secret, path, value})
			}
		}
	}
}

// pause says which of the objects keeps Cluster API from acting, if any. An object may be nil.
func pause(members ...*kinds.Member) string {
	for _, member := range members {
		if member == nil {
			continue
		}
		_, annotated := tree.Map(member.Data, "metadata", "annotations")[clusterv1.PausedAnnotation]
		if annotated || member.ID.Kind == clusterKind && tree.Get(member.Data, "spec", "paused") == true {
			return untilUnpaused(member)
		}
	}
	return ""
}

func untilUnpaused(member *kinds.Member) string {
	return "not before " + member.ID.String() + " is unpaused"
}
