package check

// checkValuesFiles checks values files as files.
func (r *run) checkValuesFiles() {}
