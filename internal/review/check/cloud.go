package check

import "github.com/argocdcmp/argocd-cmp/internal/report"

// Clouds are the cloud files of a run.
type Clouds struct{}

// checkCloud holds each cluster against its cloud.
func (r *run) checkCloud() {}

// reportCloud adds the totals of each cloud.
func (r *run) reportCloud(*report.Report) {}
