package snapshot

import (
	"context"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/fleet"
	"github.com/argocdcmp/argocd-cmp/internal/snapshot/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func init() { worker.Register[installTask]() }

// InstanceIn returns what is known about the Argo CD in a cluster. It is only for a snapshot of Applications.
func (s *Snapshot) InstanceIn(cluster string) fleet.Instance { return s.fleet.InstanceIn(cluster) }

// installTask reads what files say about the Argo CD that an Application installs or, if that has no Data, a
// kustomization does.
type installTask struct {
	Repositories argocd.Repositories
	Application  manifest.Object
	Root         workspace.Root
	Dir          string
}

func (t installTask) Run(_ context.Context, s *worker.Session, config *argocd.Config) error {
	defer s.Watch()()
	s.Stage("reading the settings of Argo CD")
	if t.Application.Data != nil {
		application, _ := argocd.NewApplication(t.Application) // The walk follows no broken one.
		*config = t.Repositories.Installs(application)
		return nil
	}
	files, err := t.Root.Open()
	if err != nil {
		return err
	}
	defer files.Close()
	*config = argocd.InstalledBy(files, t.Dir)
	return nil
}

// installedBy returns what an app's files say about Argo CD, and its objects may not. A failure leaves that unknown.
func (s *Snapshot) installedBy(app *App) argocd.Config {
	if !app.Node.Application.MayInstall() {
		return argocd.Config{}
	}
	config, _ := worker.Ask(s.loader.Pool, installTask{Repositories: s.repositories(), Application: app.Node.Object})
	if app.IsRendered() {
		// An image of one's own does not tell the release.
		config.Settings = nil
	}
	return config
}
