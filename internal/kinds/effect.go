package kinds

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

// Action is what a change does to a cluster.
type Action string

// The actions. `make generate` copies their comments into the manual.
const (
	// A Cluster, OpenStackCluster or ClusterTemplateInstance is deleted.
	DeleteCluster Action = "delete-cluster"
	// A control plane, MachineDeployment or MachinePool shrinks or goes, or a bastion goes.
	DeleteMachines Action = "delete-machines"
	// A claim, namespace, ORC volume or OpenSearch data pool goes, or a StatefulSet with its claims.
	// An unknown custom resource "may" hold data, since its operator may delete a database with it.
	DeleteData Action = "delete-data"
	// A Helm release is uninstalled.
	DeleteAddon Action = "delete-addon"
	// A running cluster's pod network, service network or name servers change.
	ChangeNetwork Action = "change-network"
	// The API allowlist, security group rules, credentials or a floating IP change.
	ChangeAccess Action = "change-access"
	// Machines are rolled out, or the bastion is rebuilt.
	ReplaceMachines Action = "replace-machines"
	// Something costly stays, and nothing manages it.
	Orphan Action = "orphan"
	// A cluster is added.
	CreateCluster Action = "create-cluster"
	// Machines are added.
	AddMachines Action = "add-machines"
	// Only future machines get the change.
	NoRollout Action = "no-rollout"
	// An addon's chart or values change, or it is installed a second time.
	UpgradeAddon Action = "upgrade-addon"
	// A workload's pods or OpenSearch's nodes restart.
	RestartPods Action = "restart-pods"
	// Another resource in OpenStack changes.
	ChangeOpenStack Action = "change-openstack"
	// Any other object is deleted, such as a route, a policy or a certificate.
	DeleteObject Action = "delete-object"
)

// Destroy is the word that stands for all actions of which [Action.Deletes] is true.
const Destroy = "destroy"

// Actions returns all actions, the gravest first.
func Actions() []Action {
	return []Action{
		DeleteCluster, DeleteMachines, DeleteData, DeleteAddon, ChangeNetwork, ChangeAccess, ReplaceMachines, Orphan,
		CreateCluster, AddMachines, NoRollout, UpgradeAddon, RestartPods, ChangeOpenStack, DeleteObject,
	}
}

// Deletes tells whether the action always destroys something.
func (a Action) Deletes() bool {
	return a == DeleteCluster || a == DeleteMachines || a == DeleteData || a == DeleteAddon
}

// MessagePruned is that of the finding for an object whose deletion has an effect.
const MessagePruned = "is no longer rendered, so Argo CD would prune it"

// Effect is one consequence of a change.
type Effect struct {
	Action Action
	Object manifest.Ref
	// Member is that object in the set after the change or, if it is gone, in the set before.
	Member *Member
	// Group names the group of machines. It is empty for a control plane.
	Group string
	// Machines is nil where Git cannot tell how many.
	Machines *int
	Reasons  []Reason
	// Summary says it in words, such as "replaces 5 machines of md-0".
	Summary string
	// Note gives the pace, or what cannot be known.
	Note string
	// Uncertain is set if Git cannot tell whether it happens.
	Uncertain bool
}

// Reason is a field whose change causes an effect. From and To are decoded YAML, and nil for an absent field.
type Reason struct {
	// Label is a short name for the field, such as "flavor". Without one, the path is shown.
	Label string
	// Object holds the field. It may be a template that the effect's object refers to.
	Object manifest.Ref
	Path   manifest.Path
	From   any
	To     any
}

// NewEffect returns an effect on a member.
func NewEffect(action Action, member *Member, summary string) Effect {
	return Effect{Action: action, Object: member.Ref(), Member: member, Summary: summary}
}
