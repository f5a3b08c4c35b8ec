package apply

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// jqPatience is how long Argo CD lets one jq expression run.
const jqPatience = time.Second

// Ignored is one entry of an Application's ignoreDifferences. Its managedFieldsManagers are left out, because only
// the cluster knows which fields a manager owns.
type Ignored struct {
	Group             string   `json:"group,omitempty"`
	Kind              string   `json:"kind,omitempty"`
	Name              string   `json:"name,omitempty"`
	Namespace         string   `json:"namespace,omitempty"`
	JSONPointers      []string `json:"jsonPointers,omitempty"`
	JQPathExpressions []string `json:"jqPathExpressions,omitempty"`
}

// Applied returns after as Argo CD would send it to a cluster that holds before. With RespectIgnoreDifferences=true,
// the ignored fields keep the values that they had. Without it they are sent like any other.
func (p *Policy) Applied(before, after manifest.Object) manifest.Object {
	if p == nil || !slices.Contains(p.SyncOptions, "RespectIgnoreDifferences=true") {
		return after
	}
	paths := slices.Concat(p.IgnoredPaths(before), p.IgnoredPaths(after))
	if len(paths) == 0 {
		return after
	}
	after.Data = runtime.DeepCopyJSON(after.Data)
	for _, at := range paths {
		restore(after.Data, before.Data, at)
	}
	return after
}

// restore gives data the value that old has at a path. A list item that only one of them has stays as it is.
func restore(data, old map[string]any, at manifest.Path) {
	was, existed := at.Get(old)
	parent, _ := at[:len(at)-1].Get(data)
	last := at[len(at)-1]
	switch parent := parent.(type) {
	case map[string]any:
		delete(parent, last.Key)
		if existed {
			parent[last.Key] = runtime.DeepCopyJSONValue(was)
		}
	case []any:
		if existed && last.IsIndex && last.Index < len(parent) {
			parent[last.Index] = runtime.DeepCopyJSONValue(was)
		}
	case nil:
		if existed && len(at) > 1 {
			restore(data, old, at[:len(at)-1])
		}
	}
}

// IgnoredPaths returns the object's fields that the Application leaves out when it compares Git with the cluster.
func (p *Policy) IgnoredPaths(object manifest.Object) []manifest.Path {
	if p == nil {
		return nil
	}
	ref := object.Ref()
	ref.Namespace = cmp.Or(ref.Namespace, p.Namespace)
	var paths []manifest.Path
	for _, entry := range p.IgnoreDifferences {
		if !entry.covers(ref) {
			continue
		}
		for _, pointer := range entry.JSONPointers {
			paths = append(paths, pointerPath(object.Data, pointer))
		}
		for _, expression := range entry.JQPathExpressions {
			paths = append(paths, jqPaths(object.Data, expression)...)
		}
	}
	return slices.DeleteFunc(paths, func(at manifest.Path) bool {
		_, found := at.Get(object.Data)
		return !found || len(at) == 0
	})
}

func (entry Ignored) covers(ref manifest.Ref) bool {
	// A malformed pattern matches nothing, as in Argo CD.
	group, _ := path.Match(entry.Group, ref.Group())
	kind, _ := path.Match(entry.Kind, ref.Kind)
	return group && kind && cmp.Or(entry.Name, ref.Name) == ref.Name &&
		cmp.Or(entry.Namespace, ref.Namespace) == ref.Namespace
}

// pointerPath reads a JSON pointer. Only the data can tell whether a number in it is an index or a key.
func pointerPath(data map[string]any, pointer string) manifest.Path {
	var at manifest.Path
	for _, word := range strings.Split(pointer, "/")[1:] {
		parent, _ := at.Get(data)
		_, isList := parent.([]any)
		if index, err := strconv.Atoi(word); isList && err == nil && index >= 0 {
			at = at.Index(index)
		} else {
			at = at.Key(strings.NewReplacer("~1", "/", "~0", "~").Replace(word))
		}
	}
	return at
}

// jqPaths returns the fields that a jq expression selects. Like Argo CD, it ignores nothing if the expression fails.
func jqPaths(data map[string]any, expression string) []manifest.Path {
	query, err := gojq.Parse("path(" + expression + ")")
	if err != nil {
		return nil
	}
	// The library wants the numbers that encoding/json gives.
	var input any
	if text, err := json.Marshal(data); err != nil || json.Unmarshal(text, &input) != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), jqPatience)
	defer cancel()
	var paths []manifest.Path
	for results := query.RunWithContext(ctx, input); ; {
		result, more := results.Next()
		if !more {
			return paths
		}
		steps, isPath := result.([]any)
		if !isPath {
			return nil
		}
		paths = append(paths, pathOfSteps(steps))
	}
}

// pathOfSteps returns nil for a path through a slice of a list, or from a list's end.
func pathOfSteps(steps []any) manifest.Path {
	var at manifest.Path
	for _, step := range steps {
		if key, isKey := step.(string); isKey {
			at = at.Key(key)
		} else if index, isIndex := step.(int); isIndex && index >= 0 {
			at = at.Index(index)
		} else {
			return nil
		}
	}
	return at
}
