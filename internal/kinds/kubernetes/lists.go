package kubernetes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// RepeatedKeys finds the items of a list that have the key of an earlier one. mergeKey is the patchMergeKey of the
// list's Go field, if it has one. Server-side apply refuses such a list, and client-side apply may lose an item.
func RepeatedKeys(mergeKey string, items []any, at manifest.Path) []finding.Finding {
	keyOf, message := keying(mergeKey, at)
	if keyOf == nil {
		return nil
	}
	var faults []finding.Finding
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		key := keyOf(item)
		if seen[key] && key != "" {
			faults = append(faults, finding.Finding{
				Code: finding.DuplicateItem, Path: at.Index(i), Message: message,
				Hint: "server-side apply refuses that, so keep one of them", Refusal: finding.ServerSide,
			})
		}
		seen[key] = true
	}
	return faults
}

// keying returns what tells a list's items apart, or nil if they may be alike. The Go types state that only in
// comments, which say more than the merge key for the lists that are named here.
func keying(mergeKey string, at manifest.Path) (keyOf func(item any) string, message string) {
	second := ""
	switch mergeKey {
	case "":
		name := at[len(at)-1].Key
		isSet := name == "volumeLifecycleModes" || name == "finalizers" && at[0].Key == "metadata" ||
			name == "addresses" && at[0].Key == "endpoints"
		if !isSet {
			return nil, ""
		}
		return func(item any) string { return tree.Text(item) }, "repeats an earlier item"
	case "port", "containerPort":
		second = "protocol"
	case "topologyKey":
		second = "whenUnsatisfiable"
	}
	keyOf = func(item any) string {
		if tree.Get(item, mergeKey) == nil {
			return ""
		}
		return fmt.Sprint(tree.Get(item, mergeKey), " ", cmp.Or(tree.Text(item, second), "TCP"))
	}
	return keyOf, "has the same " + strings.TrimSuffix(mergeKey+" and "+second, " and ") + " as an earlier item"
}
