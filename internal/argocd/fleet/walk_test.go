package fleet

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// application returns one that is written in a file, and is bound for the cluster of that name.
func application(file, name, cluster string) Found {
	at := manifest.Position{File: file, Line: len(name)}
	data := map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": map[string]any{"name": name},
		"spec": map[string]any{
			"source":      map[string]any{"repoURL": "https://git.example.com/r.git", "path": file},
			"destination": map[string]any{"name": cluster},
		},
	}
	return Found{Object: manifest.Object{Data: data, Origin: at}, At: at, File: "/" + file}
}

func follow(t *testing.T, deploys func(*Node) []Found, roots ...Found) *Fleet {
	t.Helper()
	walk := Walk{Follow: func(node *Node, _ Instance) Output { return Output{Deploys: deploys(node)} }}
	fleet, err := walk.Run(roots)
	if err != nil {
		t.Fatal(err)
	}
	return fleet
}

func leaf(*Node) []Found { return nil }

func described(fleet *Fleet) []string {
	var lines []string
	for _, node := range fleet.Nodes {
		lines = append(lines, node.Name+" -> "+node.Cluster)
	}
	return lines
}

func want(t *testing.T, fleet *Fleet, lines ...string) {
	t.Helper()
	if got := described(fleet); !slices.Equal(got, lines) {
		t.Errorf("got %q, want %q", got, lines)
	}
}

func TestATreeThatDoublesEndsAtTheLimitAndSparesTheOthers(t *testing.T) {
	fleet := follow(t, func(node *Node) []Found {
		name := node.OwnName()
		switch name {
		case "calm":
			return []Found{application("calm/child.yaml", "child", InCluster)}
		case "child":
			return nil
		}
		return []Found{application("x/a.yaml", name+"a", InCluster), application("x/b.yaml", name+"b", InCluster)}
	}, application("x.yaml", "x", InCluster), application("calm.yaml", "calm", InCluster))

	last := fleet.Nodes[len(fleet.Nodes)-1]
	if len(fleet.Nodes) > MaxApps || !strings.Contains(fmt.Sprint(last.Limit), "more than 20000 apps") {
		t.Errorf("%d nodes, and the last has the limit %v", len(fleet.Nodes), last.Limit)
	}
	if calm := fleet.Roots[1]; calm.Limit != nil || len(calm.Children) != 1 {
		t.Errorf("the other root has %d children and the limit %v", len(calm.Children), calm.Limit)
	}
}

func TestInstancesAreDividedAtTheDirectoryThatHoldsTheClash(t *testing.T) {
	fleet := follow(t, leaf,
		application("apps/dev/other.yaml", "other", InCluster),
		application("apps/prod/dns/app.yaml", "dns", InCluster),
		application("apps/prod/web/app.yaml", "web", "far"),
		application("apps/test/dns/app.yaml", "dns", InCluster),
		application("common.yaml", "common", InCluster))
	want(t, fleet,
		"other -> in-cluster of apps/dev",
		"dns (apps/prod) -> in-cluster of apps/prod",
		"web -> far from in-cluster of apps/prod",
		"dns (apps/test) -> in-cluster of apps/test",
		"common -> in-cluster")
}

func TestAnAppKeepsItsIDWhenASecondInstanceArrives(t *testing.T) {
	first := application("prod/dns.yaml", "dns", InCluster)
	base, now := follow(t, leaf, first), follow(t, leaf, first, application("test/dns.yaml", "dns", InCluster))
	Settle(now, base)
	if base.Nodes[0].ID != now.Nodes[0].ID || base.Nodes[0].ID == now.Nodes[1].ID {
		t.Errorf("%q became %q, beside %q", base.Nodes[0].ID, now.Nodes[0].ID, now.Nodes[1].ID)
	}
	want(t, base, "dns (prod) -> in-cluster of prod")
}

func TestAChildOnAnotherClusterBelongsToTheInstanceThere(t *testing.T) {
	fleet := follow(t, func(node *Node) []Found {
		if node.Parent != nil {
			return nil
		}
		return []Found{application("site/dns.yaml", "dns", InCluster)}
	}, application("roots.yaml", "a", "east"), application("roots.yaml", "bb", "west"))
	want(t, fleet, "a -> east", "bb -> west", "dns (east) -> east", "dns (west) -> west")
}

func TestARootThatDeploysItselfLiesAtItsDestination(t *testing.T) {
	root := application("root.yaml", "root", "hub")
	fleet := follow(t, func(node *Node) []Found {
		if node.Parent != nil {
			return nil
		}
		return []Found{root, application("a.yaml", "named", "hub"), application("b.yaml", "own", InCluster)}
	}, root)
	want(t, fleet, "root -> in-cluster", "named -> in-cluster", "own -> in-cluster")
}
