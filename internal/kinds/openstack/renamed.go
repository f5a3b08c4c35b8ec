package openstack

import (
	"fmt"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// renamed explains an unknown field, or a wrong type, that would be right in another version.
func renamed(object manifest.Object, fault finding.Finding) (hint string, meant manifest.Path) {
	s, written := specOf(object), tree.Pattern(fault.Path)
	if !s.isKnown() {
		return "", nil
	}
	for _, bastion := range s.root.Each("bastion.spec bastion.instance") {
		if strings.HasPrefix(written, bastion.Path.String()+".") {
			s = s.within(bastion, machineFields())
		}
	}
	version, base := s.version(), s.root.Path.String()+"."
	value := tree.At(object.Data, fault.Path)
	flag, isBool := value.(bool)
	if _, isText := value.(string); fault.Code == finding.WrongType && !isText {
		if isBool && version != v1alpha7 && written == base+"managedSecurityGroups" {
			return "in " + version + " write {} for true, and leave it out for false", nil
		}
		return "", nil
	}
	for _, f := range s.fields {
		to, ownInverse := strings.CutPrefix(f.name(version), "!")
		for _, other := range versions() {
			from, inverse := strings.CutPrefix(f.name(other), "!")
			if base+from != written || from == to {
				continue
			}
			meant = manifest.Keys(strings.Split(base+to, ".")...)
			switch {
			case to == "":
				return fmt.Sprintf("%s has this field, but %s does not", other, version), nil
			case inverse != ownInverse && isBool:
				return fmt.Sprintf("in %s write %s%s: %t", version, base, to, !flag), meant
			case inverse != ownInverse:
				return fmt.Sprintf("in %s this is %s%s, with the opposite meaning", version, base, to), meant
			}
			return fmt.Sprintf("in %s this is %s%s", version, base, to), meant
		}
	}
	return "", nil
}
