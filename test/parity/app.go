// Package parity compares the product with the real tools. An App runs through `cmp generate`, and through ytt followed
// by Helm, kustomize or both. The objects must be equal, or both must fail, or the App must name its row on the page
// of differences.
//
// `make parity` runs the apps in testdata and some hundred generated ones.
package parity

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// App is a repository, and the settings with which one of its directories is rendered.
type App struct {
	// Files holds the repository's files by path.
	Files map[string]string
	// Dir is the app's directory.
	Dir string
	// ArgoCD is empty for the plugin, or else the release of Argo CD that renders the app by itself.
	ArgoCD string
	// Bases are the kustomize bases outside Dir that have ytt markup.
	Bases []string
	// These paths are relative to Dir.
	YttFiles, YttValuesFiles, HelmValuesFiles []string
	// Env holds entries of plugin.env as NAME=VALUE. TypedEnv holds those for which the schema declares a number or
	// a boolean.
	Env, TypedEnv []string
	// Differs is empty, or the start of the row in docs/limits.md that tells why the results are not the same.
	Differs []string
	// Fails is set if both sides are meant to fail.
	Fails bool
}

func (a *App) lists() map[string]*[]string {
	return map[string]*[]string{
		"base": &a.Bases, "ytt-files": &a.YttFiles, "ytt-values-files": &a.YttValuesFiles,
		"helm-values-files": &a.HelmValuesFiles, "env": &a.Env, "typed-env": &a.TypedEnv, "differs": &a.Differs,
	}
}

// Parse reads an App from a txtar archive. Its comment has lines of the form "setting: value", and remarks after #.
func Parse(text []byte) (App, error) {
	archive := txtar.Parse(text)
	app := App{Dir: ".", Files: map[string]string{}}
	for _, file := range archive.Files {
		app.Files[file.Name] = string(file.Data)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch list := app.lists()[name]; {
		case name == "" || name[0] == '#':
		case name == "dir":
			app.Dir = value
		case name == "argocd":
			app.ArgoCD = value
		case name == "fails":
			app.Fails = true
		case list != nil:
			*list = append(*list, value)
		default:
			return app, fmt.Errorf("unknown setting %q", name)
		}
	}
	return app, nil
}

// String returns the App as Parse reads it, so that a generated one can be kept in testdata.
func (a App) String() string {
	archive := txtar.Archive{Comment: []byte("dir: " + a.Dir + "\n")}
	if a.ArgoCD != "" {
		archive.Comment = fmt.Appendf(archive.Comment, "argocd: %s\n", a.ArgoCD)
	}
	lists := a.lists()
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		for _, value := range *lists[name] {
			archive.Comment = fmt.Appendf(archive.Comment, "%s: %s\n", name, value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Files)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(a.Files[name])})
	}
	return string(txtar.Format(&archive))
}

// has tells whether the app's own directory has a file.
func (a App) has(name string) bool {
	_, found := a.Files[path.Join(a.Dir, name)]
	return found
}

func writeFiles(root string, files map[string]string) error {
	for name, text := range files {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
