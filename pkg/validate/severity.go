package validate

import (
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
)

// weigh makes each fault an error or a warning, or drops it, by what the sync would do.
// docs/validation.md gives the same as a table.
func (s *subject) weigh(faults []fault) []fault {
	var kept []fault
	for _, f := range faults {
		if severity := s.severity(f); severity != "" {
			f.warning = severity == Warning
			kept = append(kept, f)
		}
	}
	return kept
}

// severity is empty for a fault that is not worth reporting.
func (s *subject) severity(f fault) Severity {
	way, forSync := s.opts.Policy.Way(s.Object), s.opts.ForSync
	switch {
	case f.warning:
		return Warning
	case f.refusal == kinds.Never && forSync:
		return ""
	case f.refusal == kinds.ClientSide && (way == apply.ServerSide || way == apply.Replace):
		return ""
	case f.refusal == kinds.Always && (!forSync || !apply.OnlyOnDeletion(s.Object)):
		return Error
	case forSync:
		return Warning
	case f.refusal == kinds.AsNew,
		f.refusal == kinds.ClientSide && way == apply.ClientSide,
		f.refusal == kinds.ServerSide && way == apply.ServerSide && !s.mayBeNewField(f):
		return Error
	}
	return Warning
}

// mayBeNewField tells whether a field that the linked types lack may be one that the cluster has.
func (s *subject) mayBeNewField(f fault) bool {
	return f.code == codeUnknownField && s.kind.isKubernetes() && kubernetes.IsNewerThanLinked(s.kind.release)
}
