package fleet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	group       = "argoproj.io"
	projectKind = "AppProject"
	unrendered  = "this is a template of an Application, and nothing here renders it"
)

// declaresApp matches a file that is meant to hold an Application or an ApplicationSet, even if it is no YAML.
var declaresApp = lazy.Regexp(`\bkind["']?\s*:\s*["']?Application(Set)?\b`)

// SetOrigins gives origins to what another process has found. A file is read again when a line of it is first needed.
func (s Search) SetOrigins(root workspace.Root) {
	var mutex sync.Mutex
	again, counts := map[string][]Found{}, map[string]int{}
	for i, found := range s.Found {
		index := counts[found.File]
		counts[found.File]++
		s.Found[i].Object.Origin = manifest.OriginFunc(func(path manifest.Path) manifest.Position {
			mutex.Lock()
			defer mutex.Unlock()
			if again[found.File] == nil {
				again[found.File] = found.readAgain(root)
			}
			if all := again[found.File]; index < len(all) && all[index].Object.Origin != nil {
				return all[index].Object.Origin.Locate(path)
			}
			return found.At
		})
		for j := range found.Beside {
			found.Beside[j].Origin = manifest.Position{File: found.At.File}
		}
	}
}

// readAgain returns all that the root's file has, or nothing if that can no longer be read.
func (f Found) readAgain(root workspace.Root) []Found {
	if f.IsNamed {
		search, _ := Find(root, f.File)
		return search.Found
	}
	files, err := root.Open()
	if err != nil {
		return nil
	}
	defer files.Close()
	return foundIn(files, f.File)
}

// searchNamed reads a file that is meant to hold Applications or cluster Secrets.
func searchNamed(files *workspace.Workspace, name string) (Search, error) {
	text, err := files.ReadText(name)
	if err != nil {
		return Search{}, err
	}
	objects, err := manifest.Parse(files.Display(name), text)
	search := Search{Found: foundAmong(objects, name), Clusters: configurationIn(objects, "").clusters}
	if err != nil {
		search = Search{Found: []Found{unreadable(name, files.Display(name), err)}}
	}
	for i := range search.Found {
		search.Found[i].IsNamed = true
	}
	return search, nil
}

// foundIn reads a file that nobody named, and that is most often something else.
func foundIn(files *workspace.Workspace, file string) []Found {
	if info, err := files.Stat(file); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		// Argo CD passes over a pipe or a broken link too.
		return nil
	}
	shown := files.Display(file)
	text, err := files.ReadText(file)
	if err != nil {
		return []Found{unreadable(file, shown, err)}
	}
	declares := declaresApp().Match(text)
	if !declares && !bytes.Contains(text, []byte(group)) || manifestfile.IsSkipped(text) {
		return nil
	}
	docs, err := manifest.Decode(shown, text)
	if err != nil && !declares {
		return nil
	}
	isTemplate := bytes.Contains(text, []byte("{{")) || bytes.Contains(text, []byte("{%"))
	if err != nil && isTemplate && !bytes.Contains(text, []byte("ApplicationSet")) {
		return []Found{unreadable(file, shown, finding.Skip(unrendered))}
	}
	// A kustomization or a values file may name the kind further down.
	docs = slices.DeleteFunc(docs, func(doc manifest.Document) bool {
		fields, _ := doc.Value.(map[string]any)
		kind, _ := fields["kind"].(string)
		isBeside := declares && kind == projectKind && fields["apiVersion"] != nil
		return meantKind(kind) == "" && !isBeside && !strings.HasSuffix(kind, "List")
	})
	objects, notObjects := manifest.Objects(docs)
	if err = cmp.Or(err, notObjects); err != nil {
		return []Found{unreadable(file, shown, err)}
	}
	all := foundAmong(objects, file)
	for i, found := range all {
		if argocd.IsApplication(found.Object) && hasPlaceholder(found.Object) {
			all[i].Failure = finding.FailureOf(finding.Skip(unrendered), finding.Skipped)
			all[i].Failure.Position = found.At
		}
	}
	return all
}

// hasPlaceholder tells whether an Application waits for envsubst or the like in a field that Argo CD never fills in.
// One in repoURL does not count, since --repo can say what it stands for.
func hasPlaceholder(object manifest.Object) bool {
	application, _ := argocd.NewApplication(object) // Its node reports a fault.
	fields := []string{application.Name, application.Project, application.Destination.Namespace}
	for _, source := range application.Sources() {
		fields = append(fields, source.Path, source.Chart, source.TargetRevision)
	}
	return slices.ContainsFunc(fields, func(text string) bool {
		return strings.Contains(text, "${") || strings.Contains(text, "{{")
	})
}

// foundInJsonnet returns a skip for the first Jsonnet file below a directory that makes Applications.
func foundInJsonnet(files *workspace.Workspace, dir string) []Found {
	names, _ := files.Glob(dir, "**/*.{jsonnet,libsonnet}") // The search has reported a directory that cannot be read.
	for _, name := range names {
		text, _ := files.ReadText(name)
		if bytes.Contains(text, []byte(group)) && bytes.Contains(text, []byte("Application")) {
			skip := finding.Skip("this Jsonnet makes Applications, and nothing here evaluates it; " +
				"commit the root Application as YAML")
			return []Found{unreadable(name, files.Display(name), skip)}
		}
	}
	return nil
}

func foundAmong(objects []manifest.Object, file string) []Found {
	var all []Found
	for _, object := range objects {
		found := Found{Object: object, File: file}
		if !IsDeployer(object) {
			if found.Failure = mistyped(object); found.Failure == nil {
				continue
			}
		}
		found.At = object.Origin.Locate(nil)
		all = append(all, found)
	}
	for _, object := range objects {
		if len(all) > 0 && object.Text("kind") == projectKind {
			all[0].Beside = append(all[0].Beside, object)
		}
	}
	return all
}

// IsDeployer tells whether an object is an Application or an ApplicationSet.
func IsDeployer(object manifest.Object) bool {
	return argocd.IsApplication(object) || argocd.IsApplicationSet(object)
}

func unreadable(file, shown string, err error) Found {
	at := manifest.Position{File: shown}
	failure := finding.FailureOf(err, finding.Broken)
	failure.Position = cmp.Or(failure.Position, at)
	return Found{At: at, File: file, Failure: failure}
}

// meantKind returns Application or ApplicationSet for a kind that is that or close to it, and otherwise "".
func meantKind(kind string) string {
	kinds := []string{"Application", "ApplicationSet"}
	if slices.Contains(kinds, kind) {
		return kind
	}
	return suggest.Nearest(kind, kinds)
}

// mistyped returns a reason if an object misses being an Application or an ApplicationSet by a typo.
func mistyped(object manifest.Object) *finding.Failure {
	ref := object.Ref()
	kind := meantKind(ref.Kind)
	if kind == "" || ref.Group() != group && suggest.Nearest(ref.Group(), []string{group}) == "" {
		return nil
	}
	field := "apiVersion"
	if kind != ref.Kind {
		field = "kind"
	}
	return &finding.Failure{
		Cause:    finding.Skipped,
		Position: object.Origin.Locate(manifest.Keys(field)),
		Reason:   fmt.Sprintf("Argo CD has no kind %s in %s; did you mean %s in %s?", ref.Kind, ref.Group(), kind, group),
	}
}
