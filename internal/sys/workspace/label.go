package workspace

// SetLabel makes messages put a label before the names, as for Labelled. Call it before the workspace is shared.
func (w *Workspace) SetLabel(label string) { w.label = label }
