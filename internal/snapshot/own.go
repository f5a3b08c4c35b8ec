package snapshot

import "github.com/argocdcmp/argocd-cmp/internal/sys/workspace"

// RootOf returns where this revision has the files of one of an app's reads. It reports false for a read outside the
// user's own checkouts, such as one in a chart that was downloaded.
func (s *Snapshot) RootOf(app *App, read workspace.Read) (workspace.Root, bool) {
	if app.from == nil {
		return workspace.Root{}, false
	}
	if i := app.from.checkoutAt(read.Root); i >= 0 {
		return s.checkouts[i].Root, true
	}
	return app.dir.outside, read.Root == app.dir.outside.Dir
}
