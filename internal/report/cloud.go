package report

// Cloud is what a change needs of one OpenStack project.
type Cloud struct{}

// Lines says it in sentences.
func (c Cloud) Lines() []string { return nil }
