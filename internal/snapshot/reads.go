package snapshot

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// mayRead reads all that an Application or an ApplicationSet which did not render could have read in the user's
// checkouts. The record of that tells whether a change touches it.
func mayRead(ctx context.Context, repositories argocd.Repositories, object manifest.Object) {
	for _, source := range argocd.GitSourcesIn(object) {
		isOwn := func(checkout argocd.Checkout) bool { return checkout.IsAt(source) }
		i := slices.IndexFunc(repositories.Checkouts, isOwn)
		if i < 0 || ctx.Err() != nil {
			continue
		}
		files, err := repositories.Checkouts[i].Open()
		if err != nil {
			continue
		}
		// What only lends its files to another source has no directory of its own.
		var names []string
		if source.Path != "" || source.Ref == "" {
			names = append(names, path.Clean(source.Path))
		}
		manifest.Walk(object.Data["spec"], func(at manifest.Path, value any) {
			if len(at) > 0 && slices.Contains([]string{"helm", "kustomize", "directory", "plugin"}, at[len(at)-1].Key) {
				names = append(names, manifestfile.Mentions(files, source.Path, value)...)
			}
		})
		files.Close()
		mayReadBelow(repositories.Checkouts[i], names)
	}
}

// mayReadBelow reads some files and directories, and all that the kustomizations and charts among them name.
func mayReadBelow(checkout argocd.Checkout, names []string) {
	files, err := checkout.Open()
	if err != nil {
		return
	}
	defer files.Close()
	for seen := map[string]bool{}; len(names) > 0; names = names[1:] {
		if seen[names[0]] {
			continue
		}
		below, _ := trees.Get([2]string{checkout.Dir, names[0]}, func() ([]string, error) {
			return namesBelow(files, checkout.Root, names[0]), nil
		})
		for _, name := range below {
			if seen[name] {
				continue
			}
			seen[name] = true
			// Nothing can name more than the whole repository.
			if files.MayRead(name); !seen["."] {
				names = append(names, manifestfile.MentionedBy(files, name)...)
				names = append(names, ownBasesIn(checkout, files, name)...)
			}
		}
	}
}

// ownBasesIn returns the directories that a kustomization names by the URL of its own repository.
func ownBasesIn(checkout argocd.Checkout, files *workspace.Workspace, name string) (dirs []string) {
	if !detect.IsKustomization(path.Base(name)) {
		return nil
	}
	text, _ := files.ReadText(name) // Its render has failed already.
	for word := range strings.FieldsSeq(string(text)) {
		base, isGit := fetch.ParseGitBase(strings.Trim(word, `"'[],`))
		if isGit && checkout.IsAt(argocd.SourceAddress{RepoURL: base.URL, TargetRevision: base.Ref}) {
			dirs = append(dirs, path.Clean(base.Dir))
		}
	}
	return dirs
}

// trees holds the results of namesBelow by root and name, since hundreds of sets may each read a whole repository.
var trees store.Memo[[2]string, []string]

// namesBelow lists a file or a directory, with all that lies in it or that its links lead to.
func namesBelow(files *workspace.Workspace, root workspace.Root, top string) []string {
	var links []string
	names, seen := []string{top}, map[string]bool{top: true}
	for i := 0; i < len(names); i++ {
		entries, _ := files.List(names[i]) // A file has none.
		for _, entry := range entries {
			name := path.Join(names[i], entry.Name())
			target, err := files.Real(name)
			if err == nil && !seen[target] && !slices.Contains(root.Lacking, target) {
				names, seen[target] = append(names, target), true
			}
			// A link is read too, since a change may point it elsewhere.
			if entry.Type() == fs.ModeSymlink && !errors.Is(err, workspace.ErrOutside) {
				links = append(links, name)
			}
		}
	}
	return slices.DeleteFunc(append(names, links...), func(name string) bool { return path.Ext(name) == ".md" })
}

// Touches tells whether this revision differs from the work tree in an app's Application, or in a file that the app
// read or may read.
func (s *Snapshot) Touches(now *Snapshot, app, earlier *App) bool {
	if app.Node != nil && (earlier.Node == nil || !reflect.DeepEqual(app.Node.Object.Data, earlier.Node.Object.Data)) {
		return true
	}
	if app.Node != nil && app.Node.Object.Data == nil && app.Node.Dir == "" && !app.IsAddon() {
		name, _ := filepath.Rel(s.checkouts[0].Clone, app.Node.File)
		return slices.Contains(s.loader.changed, name)
	}
	isMovedSubmodule := func(read workspace.Read) bool { return slices.Contains(s.loader.changed, read.Lacking) }
	return slices.ContainsFunc(app.Reads, isMovedSubmodule) || !s.ReadsAlike(now, app.Reads)
}

// Relocate returns where this revision has what an app's render found below a root.
func (s *Snapshot) Relocate(app *App, root workspace.Root) workspace.Root {
	if i := app.from.checkoutAt(root.Dir); i >= 0 {
		return s.checkouts[i].Root
	}
	return root
}

// Unread lists the manifests and values files that have changed, and that no app of either revision read.
// more are further reads, such as those of schemas.
func Unread(now, base *Snapshot, more []workspace.Read) []string {
	l, read := now.loader, map[string]bool{}
	for _, s := range []*Snapshot{now, base} {
		reads := slices.Concat(s.startReads, more)
		for _, app := range s.Apps {
			if reads = append(reads, app.Reads...); app.Node != nil {
				read[app.Node.File] = true
			}
		}
		for _, one := range reads {
			isOwn := one.Root == now.checkouts[0].Dir || one.Root == base.checkouts[0].Dir
			if isOwn && one.Whole && !read[l.onDisk(location{name: one.Name})] {
				// The file that has changed may be the target of a link.
				target, _ := workspace.NameIn(one.Root, filepath.Join(one.Root, one.Name))
				read[l.onDisk(location{name: one.Name})], read[l.onDisk(location{name: target})] = true, true
			}
		}
	}
	for _, at := range l.clusters {
		read[l.onDisk(at)] = true
	}
	return slices.DeleteFunc(slices.Clone(l.changed), func(name string) bool {
		return read[l.onDisk(location{name: name})] || !now.isInput(name) && !base.isInput(name)
	})
}

// isInput tells whether a file is a manifest or a values file. Those at the top, and hidden ones, mostly configure
// other tools.
func (s *Snapshot) isInput(name string) bool {
	if strings.Contains("/"+name, "/.") || s.lacks(location{name: name}) {
		return false
	}
	// Argo CD passes over a.YAML, which its author does not expect.
	switch ext := strings.ToLower(path.Ext(name)); {
	case slices.Contains([]string{".tpl", ".star", ".jsonnet", ".libsonnet"}, ext):
		return true
	case !manifestfile.HasExtension(ext):
		return false
	case ext != ".json" && (strings.Contains(name, "/") || strings.Contains(name, "values")):
		return true
	}
	files, err := s.checkouts[0].Open()
	if err != nil {
		return true
	}
	defer files.Close()
	text, _ := files.ReadText(name) // What cannot be read is no manifest.
	return bytes.Contains(text, []byte("apiVersion")) && bytes.Contains(text, []byte("kind"))
}
