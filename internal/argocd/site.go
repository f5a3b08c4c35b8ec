package argocd

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// appSite is an app's directory in its checkout.
type appSite struct {
	Checkout
	files *workspace.Workspace
	// dir is the directory's name in files, and absolute its path on disk.
	dir, absolute string
	markers       detect.Markers
}

// openSite opens a directory. The checkout's Root is empty outside any repository.
func openSite(checkout Checkout, dir string) (*appSite, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	site := &appSite{Checkout: checkout, absolute: absolute, files: workspace.Unconfined(filepath.Dir(absolute))}
	if site.Root != "" {
		if site.Root, err = filepath.Abs(site.Root); err != nil {
			return nil, err
		}
		if site.files, err = workspace.Labelled(site.Root, site.Label); err != nil {
			return nil, err
		}
	}
	relative, _ := filepath.Rel(cmp.Or(site.Root, "/"), absolute) // both are absolute
	site.dir = filepath.ToSlash(relative)
	if err := site.scan(); err != nil {
		site.files.Close()
		return nil, err
	}
	return site, nil
}

func (s *appSite) scan() error {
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
