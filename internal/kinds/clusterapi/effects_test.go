package clusterapi

import (
	"fmt"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

type effectCase struct {
	name string
	// both is replaced in both revisions, and edit after that in the new one.
	both, edit []string
	want       string
}

func testEffects(t *testing.T, objects []string, cases []effectCase) {
	for _, test := range cases {
		base := kindstest.Edited(t, objects, test.both...)
		if got := kindstest.Describe(effects(set(t, base), set(t, base, test.edit...))); got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", test.name, got, test.want)
		}
	}
}

func pairs(texts ...string) []string { return texts }

const (
	future = " (the machines that exist keep what they have)"
	scaled = " (the autoscaler chooses the count)"
)

func autoscaled(low, high string) string {
	const prefix = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-"
	return fmt.Sprintf("annotations: {%smin-size: %q, %smax-size: %q}", prefix, low, prefix, high)
}

func TestWorkersAreReplaced(t *testing.T) {
	version := pairs("v1.32.3", "v1.32.4")
	const replaces = "replace-machines: replaces 5 machines of md-0 "
	testEffects(t, plainCluster(), []effectCase{
		{"a renamed template shows as its fields", nil, pairs("server-a", "server-b", "small", "large", "name: old",
			"name: new"),
			replaces + "[flavor small large] [image old new]"},
		{"a new name is enough", nil, pairs("server-a", "server-b"), replaces + "[machine template server-a server-b]"},
		{"an edit under the same name", nil, pairs("[one]", "[one, two]"),
			"no-rollout: changes only future machines of md-0 [preKubeadmCommands[1] <nil> two]" + future},
		{"a Secret that machines read at boot", nil, pairs("hunter2", "hunter3"),
			"no-rollout: changes only future machines of md-0 [key token of Secret token <nil> <nil>]" + future},
		{"a v that the webhook would add", nil, pairs("v1.32.3", "1.32.3"), ""},
		{"a field that changes in place", nil, pairs("strategy: {}", "minReadySeconds: 9"), ""},
		{"the pace", pairs("strategy: {}", "strategy: {rollingUpdate: {maxSurge: 25%}}"), version,
			replaces + "[version v1.32.3 v1.32.4] (with up to 25% extra and 0 unavailable at a time)"},
		{"OnDelete", pairs("strategy: {}", "strategy: {type: OnDelete}"), version,
			"no-rollout: changes only future machines of md-0 [version v1.32.3 v1.32.4] " +
				"(its strategy is OnDelete, so delete each machine to replace it)"},
		{"paused", pairs("strategy: {}", "paused: true"), version,
			replaces + "[version v1.32.3 v1.32.4] (not before MachineDeployment/lab-md-0 is unpaused)"},
		{"a time for a rollout", nil, pairs("strategy: {}", "rolloutAfter: 2030-01-01T00:00:00Z"),
			replaces + "[rollout after <nil> 2030-01-01T00:00:00Z] " +
				"(once that time has come, and only machines that were made before it)"},
		{"autoscaled", pairs("replicas: 5, ", "", "annotations: {}", autoscaled("2", "9")), version,
			"replace-machines: replaces 2 to 9 machines of md-0 [version v1.32.3 v1.32.4]" + scaled},
		{"without a count", pairs("replicas: 5, ", ""), version,
			"replace-machines: replaces the machines of md-0 [version v1.32.3 v1.32.4] (Git gives no count)"},
		{"an object that the cluster refuses", nil, pairs("replicas: 5", "replicas: five"), ""},
	})
}

func TestGroupsAreResized(t *testing.T) {
	ranged := pairs("replicas: 5, ", "", "annotations: {}", autoscaled("2", "4"))
	testEffects(t, plainCluster(), []effectCase{
		{"up", nil, pairs("replicas: 3", "replicas: 5"), "add-machines: adds 2 control plane machines [replicas 3 5]"},
		{"down, with a rollout", nil, pairs("replicas: 5", "replicas: 4", "v1.32.3", "v1.32.4"),
			"delete-machines: deletes 1 machine of md-0 [replicas 5 4]\n" +
				"replace-machines: replaces 4 machines of md-0 [version v1.32.3 v1.32.4]"},
		{"renamed", nil, pairs("lab-md-0", "lab-md-1"),
			"delete-machines: deletes 5 machines of md-0\nadd-machines: adds 5 machines of md-1"},
		{"the count is taken away", nil, pairs("replicas: 5, ", ""),
			"delete-machines: deletes 4 machines of md-0 [replicas 5 <nil>]"},
		{"handed to the autoscaler, above its range", nil, ranged,
			"delete-machines: deletes 1 machine of md-0 [replicas 5 <nil>] [minimum <nil> 2] [maximum <nil> 4]"},
		{"handed to the autoscaler, within its range", nil, pairs("replicas: 5, ", "", "annotations: {}", autoscaled("1",
			"9")), ""},
		{"taken from the autoscaler, without a count", ranged, pairs(autoscaled("2", "4"), "annotations: {}"), ""},
		{"a wider range", ranged, pairs(`"4"`, `"8"`), "add-machines: may add machines of md-0 [maximum 4 8]" + scaled},
		{"a higher range", ranged, pairs(`"4"`, `"8"`, `"2"`, `"6"`),
			"add-machines: adds 2 to 6 machines of md-0 [minimum 2 6] [maximum 4 8]" + scaled},
	})
}

func TestControlPlaneMachinesAreReplaced(t *testing.T) {
	testEffects(t, plainCluster(), []effectCase{
		{"an argument", nil, pairs(`v: "1"`, `v: "2"`),
			"replace-machines: replaces 3 control plane machines [clusterConfiguration.apiServer.extraArgs.v 1 2]"},
		{"CoreDNS changes in place", nil, pairs("v1.11.1", "v1.11.3"), ""},
		{"an absent template", nil, pairs("plane-a", "plane-b"),
			"replace-machines: replaces 3 control plane machines [machine template plane-a plane-b]"},
		{"only how machines join", nil, pairs("[later]", "[other]"),
			"replace-machines: replaces 2 to 3 control plane machines [joinConfiguration.skipPhases[0] later other] " +
				"(all but the cluster's first machine, if that still exists)"},
	})
}

func TestTopologies(t *testing.T) {
	flavor := pairs("value: tiny", "value: huge")
	testEffects(t, classCluster(), []effectCase{
		{"a variable", nil, flavor, "replace-machines: replaces 5 machines of md-0 [flavor tiny huge]"},
		{"a template's name alone", nil, pairs("server-a", "server-b"), ""},
		{"a template's content, where no patch covers it", nil, pairs("flavor: small", "flavor: large"),
			"replace-machines: replaces 3 control plane machines [flavor small large]"},
		{"a group's name", nil, pairs("md-0", "md-1"),
			"delete-machines: deletes 5 machines of md-0\nadd-machines: adds 5 machines of md-1"},
	})
	const unknown = " [flavor tiny huge] (ClusterClass/standard is not among the objects, " +
		"so whether this reaches the machines cannot be known)"
	testEffects(t, []string{sampleTopology}, []effectCase{
		{"a variable without the class", nil, flavor, "replace-machines: may replace 3 control plane machines" + unknown +
			"\nreplace-machines: may replace 5 machines of md-0" + unknown},
		{"the version without the class", nil, pairs("v1.32.4", "v1.33.0"),
			"replace-machines: replaces 3 control plane machines [version v1.32.4 v1.33.0]\n" +
				"replace-machines: replaces 5 machines of md-0 [version v1.32.4 v1.33.0]"},
	})
}

func TestAPoolsProviderDecidesWhatIsReplaced(t *testing.T) {
	const mayReplace = "replace-machines: may replace 5 machines of md-0 "
	const note = " (a MachinePool's provider replaces its machines, so whether this reaches the machines cannot be known)"
	testEffects(t, poolCluster(), []effectCase{
		{"a variable", nil, pairs("value: tiny", "value: huge"), mayReplace + "[flavor tiny huge]" + note},
	})
	pool := pairs("MachineDeployment", "MachinePool", "strategy: {}, ", "", "OpenStackMachineTemplate", "OtherMachinePool",
		"template: {spec: {flavor: small, image: {filter: {name: old}}}}", "flavor: small")
	testEffects(t, plainCluster(), []effectCase{
		{"the provider's pool", pool, pairs("small", "large"), mayReplace + "[flavor small large]" + note},
		{"the version", pool, pairs("v1.32.3", "v1.32.4"),
			"replace-machines: replaces 5 machines of md-0 [version v1.32.3 v1.32.4]"},
	})
}

func TestACountIsGivenOnlyWhereItIsCertain(t *testing.T) {
	for want, found := range map[string][]kinds.Effect{
		"[<nil> 3 5]":   effects(nil, set(t, plainCluster())),
		"[<nil> <nil>]": effects(set(t, []string{sampleTopology}), set(t, []string{sampleTopology}, "tiny", "huge")),
		"[<nil> 3 <nil>]": effects(
			set(t, plainCluster(), "replicas: 5, ", "", "annotations: {}", autoscaled("2", "9")), nil),
	} {
		var counts []any
		for _, effect := range found {
			if counts = append(counts, nil); effect.Machines != nil {
				counts[len(counts)-1] = *effect.Machines
			}
		}
		if got := fmt.Sprint(counts); got != want {
			t.Errorf("got %s, want %s, for\n%s", got, want, kindstest.Describe(found))
		}
	}
}
