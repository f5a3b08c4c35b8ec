package fleet

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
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
// be one but cannot be read is among them, with an Err. shown is the path as messages give it.
func Find(path, shown string) ([]Found, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, errors.Unwrap(err))
	}
	if !info.IsDir() {
		text, err := workspace.ReadNamed(path)
		if err != nil {
			return nil, err
		}
		objects, err := manifest.Parse(shown, text)
		if err != nil {
			return []Found{unreadable(path, shown, err)}, nil
		}
		return foundAmong(objects, path), nil
	}
	var all []Found
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && manifestfile.HasExtension(name):
			all = append(all, foundBelow(filepath.Join(path, name), filepath.Join(shown, name))...)
		}
		return nil
	})
	// One template speaks for its chart.
	sameChart := func(a, b Found) bool { return a.Object.Data == nil && a.File == b.File }
	return slices.CompactFunc(all, sameChart), err
}

// foundBelow reads a file that nobody named, and that is most often something else.
func foundBelow(file, shown string) []Found {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		// Argo CD passes over a pipe or a broken link too.
		return nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return []Found{unreadable(file, shown, errors.Unwrap(err))}
	}
	text := workspace.Text(data)
	declares := declaresApp().Match(text)
	if !declares && !bytes.Contains(text, []byte(group)) || manifestfile.IsSkipped(text) {
		return nil
	}
	if chart := chartOfTemplate(file); chart != "" && declares && bytes.Contains(text, []byte("{{")) {
		at := manifest.Position{File: shown}
		reason := "this is a template of a chart, and none of the Applications that were found renders an app from it"
		return []Found{{At: at, File: chart, Err: &argocd.Skipped{Position: at, Reason: reason}}}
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
func chartOfTemplate(file string) string {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) != "templates" {
			continue
		}
		if _, err := os.Stat(filepath.Join(filepath.Dir(dir), "Chart.yaml")); err == nil {
			return filepath.Dir(dir)
		}
	}
	return ""
}

func foundAmong(objects []manifest.Object, file string) []Found {
	var all []Found
	lock := &sync.Mutex{}
	for _, object := range objects {
		object.Origin = sharedOrigin{object.Origin, lock}
		found := Found{Object: object, File: file}
		if !IsDeployer(object) {
			if found.Err = mistyped(object); found.Err == nil {
				continue
			}
		}
		found.At = object.Origin.Locate(nil)
		all = append(all, found)
	}
	return all
}

// sharedOrigin lets the apps of one file be followed at the same time.
type sharedOrigin struct {
	origin manifest.Origin
	lock   *sync.Mutex
}

func (o sharedOrigin) Locate(path manifest.Path) manifest.Position {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.origin.Locate(path)
}

// IsDeployer tells whether an object is an Application or an ApplicationSet.
func IsDeployer(object manifest.Object) bool {
	return argocd.IsApplication(object) || argocd.IsApplicationSet(object)
}

func unreadable(file, shown string, err error) Found {
	at := manifest.Position{File: shown}
	if _, placed := errors.AsType[*manifest.Error](err); !placed {
		err = &manifest.Error{Position: at, Reason: err.Error()}
	}
	return Found{At: at, File: file, Err: err}
}

// meantKind returns Application or ApplicationSet for a kind that is that or close to it, and otherwise "".
func meantKind(kind string) string {
	kinds := []string{"Application", "ApplicationSet"}
	if slices.Contains(kinds, kind) {
		return kind
	}
	return suggest.Nearest(kind, kinds)
}

// mistyped returns a reason if an object misses being an Application or an ApplicationSet by a slip.
func mistyped(object manifest.Object) error {
	ref := object.Ref()
	kind := meantKind(ref.Kind)
	if kind == "" || ref.Group() != group && suggest.Nearest(ref.Group(), []string{group}) == "" {
		return nil
	}
	field := "apiVersion"
	if kind != ref.Kind {
		field = "kind"
	}
	return &argocd.Skipped{
		Position: object.Origin.Locate(manifest.Keys(field)),
		Reason:   fmt.Sprintf("Argo CD has no kind %s in %s; did you mean %s in %s?", ref.Kind, ref.Group(), kind, group),
	}
}
