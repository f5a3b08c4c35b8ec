package clusterapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// authored returns where an object has the field that v1beta2 has at a path.
func authored(object manifest.Object, hubPath manifest.Path) manifest.Path {
	ref := object.Ref()
	if ref.Version() != v1beta1 {
		return hubPath
	}
	var best rename
	pattern := tree.Pattern(hubPath)
	for _, r := range renames(ref.Kind) {
		if tree.IsWithin(pattern, r.v1beta2) && len(r.v1beta2) > len(best.v1beta2) {
			best = r
		}
	}
	if best.v1beta2 == "" {
		return hubPath
	}
	length := len(tree.Path(best.v1beta2))
	return slices.Concat(withIndexesOf(hubPath[:length], tree.Path(best.v1beta1)), hubPath[length:])
}

// withIndexesOf fills the indexes of one path into another that goes through as many lists.
func withIndexesOf(source, target manifest.Path) manifest.Path {
	indexes := slices.DeleteFunc(slices.Clone(source), func(step manifest.Step) bool { return !step.IsIndex })
	for i, step := range target {
		if step.IsIndex && len(indexes) > 0 {
			target[i], indexes = indexes[0], indexes[1:]
		}
	}
	return target
}

// asWritten returns what an object has in the field that v1beta2 has at a path.
func asWritten(object manifest.Object, hubPath string) any {
	return tree.At(object.Data, authored(object, tree.Path(hubPath)))
}

// renamed explains an unknown field, or a wrong type, that would be right in the other version.
func renamed(object manifest.Object, fault finding.Finding) (hint string, meant manifest.Path) {
	version, written := object.Ref().Version(), tree.Pattern(fault.Path)
	value := tree.At(object.Data, fault.Path)
	if fault.Code == finding.WrongType {
		return argumentsHint(version, written, value), nil
	}
	if version == v1beta2 && strings.HasSuffix(written, "Ref.apiVersion") {
		return "in v1beta2 a reference gives apiGroup, without the version", fault.Path[:len(fault.Path)-1].Key("apiGroup")
	}
	for _, r := range renames(object.Ref().Kind) {
		from, to := r.v1beta1, r.v1beta2
		if version == v1beta1 {
			from, to = to, from
		}
		// The unknown field may be a new level, such as rollout, above the one that has moved.
		rest, found := strings.CutPrefix(from, written+".")
		if from != written && (!found || tree.At(value, tree.Path(rest)) == nil) {
			continue
		}
		hint = "in " + version + " " + cmp.Or(strings.TrimPrefix(rest, from), "this") + " is " + to
		if strings.HasSuffix(to, "Seconds") && !strings.HasSuffix(from, "Seconds") {
			hint += ", a number"
		}
		return hint, withIndexesOf(fault.Path, tree.Path(to))
	}
	return "", nil
}

func argumentsHint(version, written string, value any) string {
	switch {
	case !strings.HasSuffix(written, ".extraArgs") && !strings.HasSuffix(written, ".kubeletExtraArgs"):
		return ""
	case version == v1beta2 && tree.Map(value) != nil:
		return "in v1beta2 this is a list, each item with a name and a value"
	case version == v1beta1 && tree.List(value) != nil:
		return "in v1beta1 this is a map from each name to its value"
	}
	return ""
}
