package clusterapi

import (
	"fmt"
	"testing"
)

func TestGroups(t *testing.T) {
	for want, found := range map[string][]*Cluster{
		"3-3+1 5-5+2 ": Clusters(set(t, plainCluster(), "strategy: {}", "strategy: {rollingUpdate: {maxSurge: 25%}}")),
		"3-3+1 2-9+0 ": Clusters(set(t, plainCluster(), "strategy: {}", "strategy: {type: OnDelete}",
			"replicas: 5, ", "", "annotations: {}", autoscaled("2", "9"))),
		"3-3+1 5-5+1 ": Clusters(set(t, classCluster())),
	} {
		got := ""
		for _, g := range found[0].Groups() {
			got += fmt.Sprintf("%d-%d+%d ", g.Min, g.Max, g.Surge())
			if template, unknown := g.Template(); (template == nil) == (unknown == "") {
				t.Errorf("%s: the template is %v, and the reason %q", g.Name, template, unknown)
			}
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
