package clusterapi

import (
	"fmt"
	"testing"
)

func TestMachinesOf(t *testing.T) {
	for want, found := range map[string][]Machines{
		"3-3+1 5-5+2 ": MachinesOf(set(t, plainCluster(), "strategy: {}", "strategy: {rollingUpdate: {maxSurge: 25%}}")),
		"3-3+1 2-9+0 ": MachinesOf(set(t, plainCluster(), "strategy: {}", "strategy: {type: OnDelete}",
			"replicas: 5, ", "", "annotations: {}", autoscaled("2", "9"))),
		"3-3+1 5-5+1 ": MachinesOf(set(t, classCluster())),
	} {
		got := ""
		for _, g := range found[0].Groups {
			got += fmt.Sprintf("%d-%d+%d ", g.Min, g.Max, g.Surge)
			if (g.Template == nil) == (g.Unknown == "") {
				t.Errorf("%s: the template is %v, and the reason %q", g.Name, g.Template, g.Unknown)
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
