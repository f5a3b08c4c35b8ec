package argocd

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// site is one source of an Application, with its directory open.
type site struct {
	planner     Planner
	application Application
	// toolSections have the directory's .argocd-source files applied.
	toolSections
	root    workspace.Root
	files   *workspace.Workspace
	dir     string
	markers detect.Markers
	facts   render.Facts
	// wrappedOptions is set if the source's plugin only wraps kustomize.
	wrappedOptions *native.BuildOptions
	// referred holds the sources that paths have referred to so far.
	referred []SourceAddress
}

func (p Planner) open(
	a Application, written appSource, checkout Checkout, dir string, facts render.Facts,
) (*site, error) {
	s := &site{planner: p, application: a, root: checkout.Root, dir: path.Clean(dir), facts: facts}
	var err error
	if s.files, err = s.root.Open(); err != nil {
		return nil, err
	}
	if err = s.scan(); err != nil {
		err = fmt.Errorf("path: %w", err)
	} else {
		s.toolSections, err = written.withOverrides(s.files, s.dir, facts.Name)
	}
	if err == nil {
		err = s.unwrap()
	}
	if err != nil {
		s.files.Close()
		return nil, err
	}
	return s, nil
}

func (s *site) scan() error {
	info, err := s.files.Stat(s.dir)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a directory", s.files.Display(s.dir))
	}
	entries, err := s.files.List(s.dir)
	s.markers = detect.Scan(entries)
	return err
}

// source reads the tool section, for the plugin or else for Argo CD's own modes.
func (s *site) source(ctx context.Context, isForPlugin bool) (render.Source, error) {
	source := render.Source{Root: s.root, Dir: s.dir, Facts: s.facts, OwnBases: s.planner.OwnBases()}
	if !isForPlugin {
		if err := s.readNative(ctx, &source); err != nil {
			return source, err
		}
		return s.planner.withFlags(source, nil)
	}
	plugin := cmp.Or(s.Plugin, &pluginSection{})
	if err := cmp.Or(plugin.skipOther(), plugin.refuseReferences(s.application.refs())); err != nil {
		return source, err
	}
	source.Env = map[string]string{}
	for _, entry := range plugin.Env {
		source.Env[entry.Name] = substitute(entry.Value, s.facts)
	}
	source, err := s.planner.withFlags(source, plugin.Parameters)
	if err != nil {
		return source, finding.FailureOf(err, finding.Malformed)
	}
	return source, nil
}
