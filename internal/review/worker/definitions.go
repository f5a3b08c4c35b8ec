package worker

import (
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Definitions is what other apps and sources tell about the kinds of an app's cluster.
type Definitions struct {
	// CRDs holds the CRDs that each app renders, by its name.
	CRDs     map[string]Objects
	SpecDirs []SpecDir
}

// SpecDir is a schema/openstack-sync directory. Name is relative to Root, and Label is as in a pipeline.Source.
type SpecDir struct{ Root, Label, Name string }

// learn has the session validate by the definitions too, until done is called.
func (s *session) learn(definitions Definitions) (done func(), err error) {
	var workspaces []*workspace.Workspace
	done = func() {
		for _, ws := range workspaces {
			ws.Close()
		}
	}
	cluster := catalog.Cluster{CRDs: map[string][]manifest.Object{}}
	for app, crds := range definitions.CRDs {
		cluster.CRDs[app] = crds.Unpack(nowhere)
	}
	for _, dir := range definitions.SpecDirs {
		ws, err := workspace.Labelled(dir.Root, dir.Label)
		if err != nil {
			done()
			return nil, err
		}
		workspaces = append(workspaces, ws)
		cluster.SpecDirs = append(cluster.SpecDirs, catalog.SpecDir{Files: ws, Name: dir.Name})
	}
	s.Validation.Neighbours = cluster
	return done, nil
}
