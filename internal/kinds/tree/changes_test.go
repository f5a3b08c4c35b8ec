package tree_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestChanges(t *testing.T) {
	for name, test := range map[string]struct{ before, after, want string }{
		"a field":          {"a: {b: 1, c: 2}", "a: {b: 1, c: 3}", "a.c 2 3"},
		"a type":           {"a: 1", "a: '1'", "a 1 1"},
		"a key with a dot": {"a: {b.c: 1}", "a: {b.c: 2}", `a["b.c"] 1 2`},
		"new labels":       {"x: 1", "x: 1, labels: {a: 1, b: 2}", "labels.a <nil> 1; labels.b <nil> 2"},
		"a new block":      {"x: 1", "x: 1, a: {b: {c: 1, d: 2}}", "a.b <nil> map[c:1 d:2]"},
		"an empty block":   {"x: 1", "x: 1, a: {}", "a <nil> map[]"},
		"an item in front of a changed one": {"l: [{name: b, v: 1}]", "l: [{name: a}, {name: b, v: 2}]",
			"l[name=a] <nil> map[name:a]; l[name=b].v 1 2"},
		"an item that goes": {"l: [{name: a}, {name: b}]", "l: [{name: b}]", "l[name=a] map[name:a] <nil>"},
		"another order": {"l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]",
			"l [name=a name=b] [name=b name=a]"},
		"a name that repeats": {"l: [{name: a, mountPath: x}, {name: a, mountPath: z}]",
			"l: [{name: a, mountPath: z, v: 1}]",
			"l[mountPath=x] map[mountPath:x name:a] <nil>; l[mountPath=z].v <nil> 1"},
		"a new address":      {"l: [{cidr: a}]", "l: [{cidr: b}]", "l[0].cidr a b"},
		"words":              {"l: [a, b, c, d]", "l: [x, a, b, e, d]", "l[0] <nil> x; l[3] c e"},
		"items with no keys": {"l: [{a: 1}, {a: 2}]", "l: [{a: 1}, {a: 3}]", "l[1].a 2 3"},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			before, after := kindstest.Object(t, test.before), kindstest.Object(t, test.after)
			for _, change := range tree.Changes(nil, before.Data, after.Data) {
				got = append(got, fmt.Sprintf("%s %v %v", change.Name, change.From, change.To))
			}
			if text := strings.Join(got, "; "); text != test.want {
				t.Errorf("got %s, want %s", text, test.want)
			}
		})
	}
}

func TestNoChangeIsLostOrMisplaced(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		from, to := map[string]any{"x": someValue(random, 3)}, map[string]any{"x": someValue(random, 3)}
		found := tree.Changes(nil, from, to)
		if (len(found) == 0) != reflect.DeepEqual(from, to) {
			t.Fatalf("%v to %v gave %v", from, to, found)
		}
		for _, change := range found {
			if change.To != nil && !change.Reordered && !reflect.DeepEqual(tree.At(to, change.Path), change.To) {
				t.Fatalf("%v to %v gave %v", from, to, change)
			}
		}
	}
}

// someValue draws from so few values that two draws have much in common.
func someValue(random *rand.Rand, depth int) any {
	switch shape := random.IntN(4); {
	case depth == 0 || shape == 0:
		return []any{"a", "1", int64(1)}[random.IntN(3)]
	case shape == 1:
		return map[string]any{"name": someValue(random, 0), "v": someValue(random, depth-1)}
	}
	items := make([]any, random.IntN(4))
	for i := range items {
		items[i] = someValue(random, depth-1)
	}
	return items
}
