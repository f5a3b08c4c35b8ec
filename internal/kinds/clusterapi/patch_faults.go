package clusterapi

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// fieldsWithDefaults are all that the cluster may add to a template which [isStoredAsWritten].
const fieldsWithDefaults = "allowAllInClusterTraffic enabled from type format imagePullPolicy"

// isStoredAsWritten is false where a webhook or a conversion may add blocks, which a patch can then rely on.
func isStoredAsWritten(template *kinds.Member) bool {
	return strings.HasPrefix(template.ID.Kind, "OpenStack") ||
		strings.HasPrefix(template.ID.Kind, "Kubeadm") && template.Ref().Version() == v1beta2
}

// patchFault is an error only if Git shows all that the patch has met. A library's words may quote a value.
func (c *Cluster) patchFault(p clusterPart, failure, cause error, isExact bool) finding.Finding {
	why, isCertain := "one of its paths leads to a field that is not there", isExact
	if !errors.Is(cause, jsonpatch.ErrMissing) && !errors.Is(cause, jsonpatch.ErrInvalidIndex) {
		why, isCertain = "one of its values cannot be worked out from this Cluster's variables", true
	}
	fault := finding.Finding{
		Code: finding.NeverWorks, Path: c.topology.Path, Refusal: finding.AsNew,
		Message: failure.Error() + ": " + why, Hint: "Cluster API then does nothing more for this topology",
	}
	if !isCertain || c.class.isExtended || sops.IsStandIn(fmt.Sprint(c.given(p))) {
		fault.Refusal, fault.Hint = finding.Never, "unless the cluster supplies what Git does not show, "+fault.Hint
	}
	return fault
}

// PatchFaults returns the patches of the class that fail, and what the others add to the faults that check finds in
// the spec of a template.
func (c *Cluster) PatchFaults(check func(template manifest.Object) []finding.Finding) (faults []finding.Finding) {
	copies := []templateCopy{c.infrastructure}
	for _, g := range groupsIn(c.set, c.Member) {
		copies = append(copies, g.copies...)
	}
	isElsewhere := func(f finding.Finding) bool { return !f.Path.HasPrefix(InTemplate(manifest.Keys("spec"))) }
	for _, patched := range copies {
		switch {
		case patched.isConverted:
		case patched.member == nil:
			faults = append(faults, patched.faults...)
		default:
			if found := slices.DeleteFunc(check(patched.member.Object), isElsewhere); len(found) > 0 {
				faults = append(faults, OfDerived(patched.member, found, check(c.set.Get(patched.member.ID).Object))...)
			}
		}
	}
	return faults
}
