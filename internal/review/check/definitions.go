package check

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/review/worker"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// definitions is what the apps that are bound for one cluster tell about its kinds.
type definitions struct {
	crds  map[schema.GroupKind]ownedCRD
	specs []*specDir
}

type ownedCRD struct {
	object manifest.Object
	owner  *version
}

// specDir is a schema/openstack-sync directory.
type specDir struct {
	worker.SpecDir
	// files are the names of the schemas in it.
	files []string
}

// applyDefinitions validates an app again if another app or source defines one of its kinds for the same cluster.
func (r *run) applyDefinitions(entries []*entry) {
	rendered := those(entries, func(e *entry) bool { return e.now.isRendered() && e.now.node != nil })
	clusters, specs := map[string]*definitions{}, specDirs{}
	for _, e := range rendered {
		if clusters[e.now.cluster()] == nil {
			clusters[e.now.cluster()] = &definitions{crds: map[schema.GroupKind]ownedCRD{}}
		}
		clusters[e.now.cluster()].add(e.now, specs)
	}
	var affected []*entry
	for _, e := range rendered {
		e.definitions = clusters[e.now.cluster()].neededBy(e.now, specs)
		if e.selected && e.now.isSound() && len(e.definitions.CRDs)+len(e.definitions.SpecDirs) > 0 {
			affected = append(affected, e)
		}
	}
	each(r, "validating by the other apps' schemas", affected, func(e *entry) {
		answer := r.pool.Ask(worker.Judge{App: e.now.app, Cluster: e.definitions})
		if answer.Failure != nil {
			e.warn(incomplete("not validated by the schemas of the other apps", answer.Failure.String()))
			return
		}
		e.found = answer.Inspection
	})
}

func (d *definitions) add(v *version, specs specDirs) {
	for _, object := range v.objects() {
		if ref := object.Ref(); ref.Kind == "CustomResourceDefinition" && ref.Group() == "apiextensions.k8s.io" {
			kind := schema.GroupKind{Group: object.Text("spec", "group"), Kind: object.Text("spec", "names", "kind")}
			d.crds[kind] = ownedCRD{object, v}
		}
	}
	for _, source := range v.app.Sources {
		dirs := []*specDir{specs.nearest(source.Root, source.Label, source.Dir)}
		if source.Native != nil {
			for _, ref := range slices.Sorted(maps.Keys(source.Native.Refs)) {
				other := source.Native.Refs[ref]
				dirs = append(dirs, specs.nearest(other.Root, other.Label, other.Root))
			}
		}
		for _, dir := range dirs {
			if dir != nil && !slices.Contains(d.specs, dir) {
				d.specs = append(d.specs, dir)
			}
		}
	}
}

// neededBy returns the definitions of an app's kinds that its sources did not have when each was validated alone.
func (d *definitions) neededBy(v *version, specs specDirs) worker.Definitions {
	var needed worker.Definitions
	crds, seen := map[string][]manifest.Object{}, map[schema.GroupKind]bool{}
	for _, object := range v.objects() {
		kind := schema.GroupKind{Group: object.Ref().Group(), Kind: object.Ref().Kind}
		if seen[kind] {
			continue
		}
		seen[kind] = true
		if crd, found := d.crds[kind]; found && (crd.owner != v || len(v.app.Sources) > 1) {
			crds[crd.owner.name] = append(crds[crd.owner.name], crd.object)
		}
		for _, dir := range d.specs {
			lacks := func(source pipeline.Source) bool { return specs.nearest(source.Root, source.Label, source.Dir) != dir }
			defines := func(file string) bool { return catalog.IsSpecOf(file, kind.Kind) }
			isNeeded := slices.ContainsFunc(dir.files, defines) && slices.ContainsFunc(v.app.Sources, lacks)
			if isNeeded && !slices.Contains(needed.SpecDirs, dir.SpecDir) {
				needed.SpecDirs = append(needed.SpecDirs, dir.SpecDir)
			}
		}
	}
	needed.CRDs = map[string]worker.Objects{}
	for app, objects := range crds {
		needed.CRDs[app] = worker.Pack(objects...)
	}
	return needed
}

// specDirs remembers the nearest specDir, or nil, for each absolute directory.
type specDirs map[string]*specDir

// nearest looks from dir up to the root of its repository.
func (s specDirs) nearest(root, label, dir string) *specDir {
	found, known := s[dir]
	if known {
		return found
	}
	relative, err := filepath.Rel(root, dir)
	if err != nil || !filepath.IsLocal(relative) {
		return nil
	}
	if ws, err := workspace.Confined(root); err == nil {
		defer ws.Close()
		name := path.Join(filepath.ToSlash(relative), catalog.SyncDirName)
		if files, err := ws.Glob(name, "**/*.json"); err == nil {
			found = &specDir{worker.SpecDir{Root: root, Label: label, Name: name}, files}
		}
	}
	if found == nil && relative != "." {
		found = s.nearest(root, label, filepath.Dir(dir))
	}
	s[dir] = found
	return found
}
