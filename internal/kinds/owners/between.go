package owners

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/gateway"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/workloads"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Between returns what is wrong among the objects bound for one cluster. Each finding is on a member of after.
// before is the same cluster at the base revision, or nil if there is none.
func Between(before, after *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	for _, member := range after.All() {
		referencesOf := Of(member.ID.Group).References
		if referencesOf == nil {
			continue
		}
		for _, reference := range referencesOf(member) {
			if fault, dangles := dangling(member, reference, before, after); dangles {
				findings = append(findings, member.Attach(fault))
			}
		}
	}
	for _, owner := range All() {
		if owner.Between != nil {
			findings = append(findings, owner.Between(before, after)...)
		}
	}
	return slices.Concat(findings, workloads.Between(before, after), gateway.Between(after))
}

func dangling(from *kinds.Member, reference kinds.Reference, before, after *kinds.Set) (finding.Finding, bool) {
	to := reference.To
	if to.Name == "" || after.Resolve(to) != nil {
		return finding.Finding{}, false
	}
	fault := finding.Finding{Code: finding.DanglingReference, Path: reference.Path, Refusal: finding.Never, Target: &to}
	if generated := withHash(from, to, after); generated != nil {
		fault.Message = "names " + to.String() + ", but this app generates it as " + generated.ID.Name
		fault.Hint = "kustomize adds the hash only to references that it knows, in the generator's namespace; " +
			"give both one namespace, or set disableNameSuffixHash"
		return fault, true
	}
	fault.Hint = nearby(to, after)
	if before.Resolve(to) != nil {
		fault.Message = "names " + to.String() + ", which this change stops rendering"
		if fault.Hint == "" {
			fault.Hint = "keep that object, or name another"
		}
		return fault, true
	}
	fault.Message = "names " + to.String() + ", which no checked app renders for this cluster"
	return fault, !reference.External
}

// withHash returns the ConfigMap or Secret of the same app that a reference would name, but for kustomize's hash.
func withHash(from *kinds.Member, to manifest.ID, set *kinds.Set) *kinds.Member {
	if to.Group != "" || to.Kind != "ConfigMap" && to.Kind != "Secret" {
		return nil
	}
	const hashLength, hashLetters = 10, "2456789bcdfghkmt"
	for _, member := range set.OfKind(to.Group, to.Kind) {
		hash, isLonger := strings.CutPrefix(member.ID.Name, to.Name)
		if isLonger && len(hash) == 1+hashLength && strings.TrimRight(hash, hashLetters) == "-" &&
			member.App == from.App && member.ID.Namespace == to.Namespace {
			return member
		}
	}
	return nil
}

// nearby points to a member that the reference may have been meant for.
func nearby(to manifest.ID, set *kinds.Set) string {
	var names []string
	for _, member := range set.OfKind(to.Group, to.Kind) {
		switch {
		case member.ID.Namespace == to.Namespace || member.ID.Namespace == "" || to.Namespace == "":
			names = append(names, member.ID.Name)
		case member.ID.Name == to.Name:
			return "it is in the namespace " + member.ID.Namespace + ", and not in " + to.Namespace
		}
	}
	// kustomize's namePrefix and nameSuffix rename an object, but not the references of a custom resource.
	affixed := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !strings.HasSuffix(name, to.Name) && !strings.HasPrefix(name, to.Name)
	})
	if len(affixed) == 1 {
		return "did you mean " + affixed[0] + "?"
	}
	return kinds.DidYouMean(to.Name, names)
}
