package fleet

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
)

// followRenames takes an instance that only the base has for the most similar one that only the change has. A path
// tells instances apart, but Argo CD knows nothing of it.
func followRenames(now, base *Fleet) {
	type rename struct {
		from, to string
		likeness int
	}
	var renames []rename
	current, earlier := now.byInstance(), base.byInstance()
	for _, from := range slices.Sorted(maps.Keys(earlier)) {
		for _, to := range slices.Sorted(maps.Keys(current)) {
			if current[from] == nil && earlier[to] == nil {
				renames = append(renames, rename{from, to, likeness(earlier[from], current[to])})
			}
		}
	}
	slices.SortStableFunc(renames, func(a, b rename) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, r := range renames {
		if r.likeness > 0 && earlier[r.from] != nil && current[r.to] != nil {
			for _, node := range earlier[r.from] {
				node.Root().instance = r.to
			}
			earlier[r.from], current[r.to] = nil, nil
		}
	}
}

func (f *Fleet) byInstance() map[string][]*Node {
	nodes := map[string][]*Node{}
	for _, node := range f.Nodes {
		nodes[node.Root().instance] = append(nodes[node.Root().instance], node)
	}
	return nodes
}

// likeness counts the apps that two instances have in common, and the objects that are equal in those. It is 0 if they
// share no root, or if one name is bound for different clusters.
func likeness(earlier, current []*Node) (count int) {
	sharesRoot := false
	for _, old := range earlier {
		namesakes := lists.Filter(current, func(n *Node) bool { return n.IsApp() == old.IsApp() && n.key() == old.key() })
		if len(namesakes) == 0 {
			continue
		}
		i := slices.IndexFunc(namesakes, func(n *Node) bool { return sameDestination(n, old) })
		if i < 0 {
			return 0
		}
		count, sharesRoot = count+1, sharesRoot || old.Parent == nil
		objects := namesakes[i].output.Objects
		for j, object := range old.output.Objects {
			if j < len(objects) && reflect.DeepEqual(object.Data, objects[j].Data) {
				count++
			}
		}
	}
	if !sharesRoot {
		return 0
	}
	return count
}
