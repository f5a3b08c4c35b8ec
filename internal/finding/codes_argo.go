package finding

// argoCodes are for what Argo CD itself refuses, or never syncs.
func argoCodes() []Entry { return nil }
