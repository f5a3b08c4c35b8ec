package validate

import (
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
)

// withSeverities makes each fault an error or a warning, or drops it, by what the sync would do.
// docs/codes.md gives the same as a table.
func (s *subject) withSeverities(faults []finding.Finding) []finding.Finding {
	var kept []finding.Finding
	for _, f := range faults {
		if f.Severity = s.severity(f); f.Severity != "" {
			kept = append(kept, f)
		}
	}
	return kept
}

// severity is empty for a fault that is not worth reporting.
func (s *subject) severity(f finding.Finding) finding.Severity {
	way, forSync := s.opts.Policy.Way(s.Object), s.opts.ForSync
	switch {
	case f.Severity == finding.Warning:
		return finding.Warning
	case f.Refusal == finding.Never && forSync:
		return ""
	case f.Refusal == finding.ClientSide && way != apply.ClientSide && way != apply.Unknown:
		return ""
	case f.Refusal == finding.Always && (!forSync || !apply.OnlyOnDeletion(s.Object)):
		return finding.Error
	case forSync:
		return finding.Warning
	case f.Refusal == finding.AsNew,
		f.Refusal == finding.ClientSide && way == apply.ClientSide,
		f.Refusal == finding.ServerSide && way == apply.ServerSide && !s.mayBeNewField(f):
		return finding.Error
	}
	return finding.Warning
}

// mayBeNewField tells whether a field that the linked types lack may be one that the cluster has.
func (s *subject) mayBeNewField(f finding.Finding) bool {
	return f.Code == finding.UnknownField && s.kind.isKubernetes() && kubernetes.IsNewerThanLinked(s.kind.release)
}
