package kinds

import "github.com/argocdcmp/argocd-cmp/pkg/manifest"

// Action is what a change does to a cluster.
type Action string

// The actions.
const (
	AddMachines     Action = "add-machines"
	ReplaceMachines Action = "replace-machines"
	DeleteMachines  Action = "delete-machines"
	NoRollout       Action = "no-rollout"
	CreateCluster   Action = "create-cluster"
	DeleteCluster   Action = "delete-cluster"
	UpgradeAddon    Action = "upgrade-addon"
	RestartPods     Action = "restart-pods"
	ChangeOpenStack Action = "change-openstack"
	DeleteData      Action = "delete-data"
	Orphan          Action = "orphan"
	DeleteAddon     Action = "delete-addon"
	DeleteObject    Action = "delete-object"
	ChangeAccess    Action = "change-access"
	ChangeNetwork   Action = "change-network"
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
