package check

// checkArgoCD finds what Argo CD itself refuses, or never syncs.
func (r *run) checkArgoCD() {}
