package check

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// topologies validates what the patches of a ClusterClass make of its templates, by the built-in schemas.
func topologies(set *kinds.Set) (findings []finding.Finding) {
	for _, cluster := range clusterapi.Clusters(set) {
		findings = append(findings, kinds.Distinct(cluster.AttachAll(cluster.PatchFaults(templateFaults)))...)
	}
	return findings
}

func templateFaults(template manifest.Object) []finding.Finding {
	found, _ := validate.Inspect([]manifest.Object{{Data: template.Data}}, validate.Options{}) // Built-ins never fail.
	// The owners apply their own rules to these templates.
	faults := slices.DeleteFunc(found.Findings, func(f finding.Finding) bool { return f.Schema == "" })
	for i, f := range faults {
		faults[i].Message = "is wrong: " + f.Message
		// The cluster may run a later release, with more fields and values.
		if faults[i].Refusal = finding.AsNew; f.Code == finding.UnknownField || f.Code == finding.UnsupportedValue {
			faults[i].Refusal = finding.Never
		}
	}
	manifest.Walk(template.Data, func(at manifest.Path, value any) {
		if text, _ := value.(string); strings.Contains(text, "<no value>") {
			faults = append(faults, finding.Finding{Code: finding.SuspiciousValue, Path: at, Refusal: finding.Never,
				Message: "holds <no value>, since a patch prints a variable that is not set"})
		}
	})
	return faults
}
