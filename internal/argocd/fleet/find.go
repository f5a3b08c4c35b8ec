package fleet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const group = "argoproj.io"

// declaresApp matches a file that is meant to hold an Application or an ApplicationSet, even if it is no YAML.
var declaresApp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bkind["']?\s*:\s*["']?Application(Set)?\b`)
})

// Find returns the Applications and ApplicationSets in a file, or in the files below a directory. What was meant to
// be one but cannot be read is among them, with a Failure. Their files are names below the root.
func Find(root workspace.Root, name string) ([]Found, error) {
	files, err := root.Open()
	if err != nil {
		return nil, err
	}
	defer files.Close()
	if info, err := files.Stat(name); err == nil && info.IsDir() {
		all, err := foundBelow(files, root.Lacking, name)
		// One template speaks for its chart.
		return slices.CompactFunc(all, func(a, b Found) bool { return a.Object.Data == nil && a.File == b.File }), err
	}
	text, err := files.ReadText(name)
	if err != nil {
		return nil, err
	}
	objects, err := manifest.Parse(files.Display(name), text)
	if err != nil {
		return []Found{unreadable(name, files.Display(name), err)}, nil
	}
	return foundAmong(objects, name), nil
}

func foundBelow(files *workspace.Workspace, lacking []string, dir string) ([]Found, error) {
	if slices.Contains(lacking, dir) {
		skip := finding.Skip("the checkout lacks the recorded commit of this submodule, which may hold Applications")
		return []Found{unreadable(dir, files.Display(dir), skip)}, nil
	}
	entries, err := files.List(dir)
	var all []Found
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			found, innerErr := foundBelow(files, lacking, name)
			all, err = append(all, found...), cmp.Or(err, innerErr)
		} else if !entry.IsDir() && manifestfile.HasExtension(name) {
			all = append(all, foundIn(files, name)...)
		}
	}
	return all, err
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
	if chart := chartOfTemplate(files, file); chart != "" && declares && bytes.Contains(text, []byte("{{")) {
		const reason = "this is a template of a chart, and none of the Applications that were found renders an app from it"
		return []Found{unreadable(chart, shown, finding.Skip(reason))}
	}
	docs, err := manifest.Decode(shown, text)
	if err != nil && !declares {
		return nil
	}
	// A kustomization or a values file may name the kind further down.
	docs = slices.DeleteFunc(docs, func(doc manifest.Document) bool {
		fields, _ := doc.Value.(map[string]any)
		kind, _ := fields["kind"].(string)
		return meantKind(kind) == "" && !strings.HasSuffix(kind, "List")
	})
	objects, notObjects := manifest.Objects(docs)
	if err = cmp.Or(err, notObjects); err != nil {
		return []Found{unreadable(file, shown, err)}
	}
	return foundAmong(objects, file)
}

// chartOfTemplate returns the chart that has a file in its templates directory, or "".
func chartOfTemplate(files *workspace.Workspace, file string) string {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) != "templates" {
			continue
		}
		if _, err := files.Stat(path.Join(dir, "../Chart.yaml")); err == nil {
			return path.Dir(dir)
		}
	}
	return ""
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
	return all
}

// IsDeployer tells whether an object is an Application or an ApplicationSet.
func IsDeployer(object manifest.Object) bool {
	return argocd.IsApplication(object) || argocd.IsApplicationSet(object)
}

func unreadable(file, shown string, err error) Found {
	at := manifest.Position{File: shown}
	failure := finding.FailureOf(err, finding.Malformed)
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
