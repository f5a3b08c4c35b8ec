// Package rendered reads the manifests that `cmp validate` is given: files, directories and standard input.
package rendered

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/limits"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Input is what could be read. A file that could not hides no other.
type Input struct {
	Objects []manifest.Object
	// Dirs holds the directory of each object, for validate.Options.
	Dirs []string
	// Unreadable has a finding for each file or document that gave no object.
	Unreadable []finding.Finding

	disk workspace.Disk
	seen map[string]bool
}

// Read reads paths of the operating system, where - is stdin. It fails if one does not exist.
func Read(disk workspace.Disk, paths []string, stdin io.Reader) (*Input, error) {
	in := &Input{disk: disk, seen: map[string]bool{}}
	for _, written := range paths {
		if written == "-" {
			text, err := io.ReadAll(stdin)
			if err != nil {
				return nil, err
			}
			in.add("stdin", disk.Name("."), workspace.Text(text), false)
			continue
		}
		name := disk.Name(written)
		info, err := disk.Stat(name)
		if err != nil {
			return nil, err
		}
		if info.IsDir() {
			in.addDir(name)
		} else {
			in.addFile(name, false)
		}
	}
	if len(in.Objects)+len(in.Unreadable) == 0 {
		// Otherwise a pipe from a command that failed would pass.
		in.fail("", errors.New("found no Kubernetes object in "+strings.Join(paths, ", ")))
	}
	return in, nil
}

// addDir follows links to files but not to directories, as Argo CD does.
func (in *Input) addDir(dir string) {
	entries, err := in.disk.List(dir)
	if err != nil {
		in.fail("", err)
	}
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			in.addDir(name)
		case manifestfile.HasExtension(strings.ToLower(name)):
			if info, err := in.disk.Stat(name); err == nil && !info.Mode().IsRegular() {
				// A pipe is read only if it is named, because there may be nobody to write to it.
				in.fail(in.disk.Display(name), errors.New("it is not a regular file"))
				continue
			}
			in.addFile(name, true)
		}
	}
}

func (in *Input) addFile(name string, found bool) {
	if in.seen[name] {
		return
	}
	in.seen[name] = true
	text, err := in.disk.ReadText(name)
	if err != nil {
		in.fail("", err)
		return
	}
	base := path.Base(name)
	isKustomization := base == "kustomization.yaml" || base == "kustomization.yml"
	in.add(in.disk.Display(name), path.Dir(name), text, found || isKustomization)
}

// add reads one stream. If it is optional, it need not hold manifests.
func (in *Input) add(file, dir string, text []byte, optional bool) {
	docs, err := manifest.Decode(file, text)
	if err != nil {
		in.fail(file, err)
	}
	docs = slices.DeleteFunc(docs, configuresKustomize)
	if optional && manifestfile.Judge(file, text) != manifestfile.Yes {
		return
	}
	for _, doc := range docs {
		objects, err := manifest.Objects([]manifest.Document{doc})
		if err != nil {
			in.fail(file, err)
		}
		for _, object := range objects {
			if err := limits.CheckDepth(object); err != nil {
				in.fail(file, err)
				continue
			}
			in.Objects, in.Dirs = append(in.Objects, object), append(in.Dirs, dir)
		}
	}
}

func (in *Input) fail(file string, err error) {
	failure := finding.FailureOf(err, finding.Broken)
	failure.File = cmp.Or(failure.File, file)
	in.Unreadable = append(in.Unreadable, failure.Finding())
}

func configuresKustomize(doc manifest.Document) bool {
	data, _ := doc.Value.(map[string]any)
	return manifest.Object{Data: data}.Ref().Group() == "kustomize.config.k8s.io"
}

// SchemaNames returns the name of each source of schemas on the disk. A URL stays as it is.
func SchemaNames(disk workspace.Disk, written []string) []string {
	names := slices.Clone(written)
	for i, one := range written {
		if !catalog.IsURL(one) {
			names[i] = disk.Name(one)
		}
	}
	return names
}
