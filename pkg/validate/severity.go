package validate

import (
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
)

// weigh makes each fault an error or a warning, or drops it, by what the sync would do.
// docs/validation.md gives the same as a table.
func (s *subject) weigh(faults []fault) []fault {
	var kept []fault
	for _, f := range faults {
		if severity := s.severity(f); severity != "" {
			f.warning = severity == finding.Warning
			kept = append(kept, f)
		}
	}
	return kept
}

// severity is empty for a fault that is not worth reporting.
func (s *subject) severity(f fault) finding.Severity {
	way, forSync := s.opts.Policy.Way(s.Object), s.opts.ForSync
	switch {
	case f.warning:
		return finding.Warning
	case f.refusal == finding.Never && forSync:
		return ""
	case f.refusal == finding.ClientSide && (way == apply.ServerSide || way == apply.Replace):
		return ""
	case f.refusal == finding.Always && (!forSync || !apply.OnlyOnDeletion(s.Object)):
		return finding.Error
	case forSync:
		return finding.Warning
	case f.refusal == finding.AsNew,
		f.refusal == finding.ClientSide && way == apply.ClientSide,
		f.refusal == finding.ServerSide && way == apply.ServerSide && !s.mayBeNewField(f):
		return finding.Error
	}
	return finding.Warning
}

// mayBeNewField tells whether a field that the linked types lack may be one that the cluster has.
func (s *subject) mayBeNewField(f fault) bool {
	return f.code == finding.UnknownField && s.kind.isKubernetes() && kubernetes.IsNewerThanLinked(s.kind.release)
}
