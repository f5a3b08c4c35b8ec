// Package helm renders a chart as `helm template` does under Argo CD. It uses Helm's loader, value rules and
// engine, and not its action package, which would link kubectl and reach the disk and the network on its own.
package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/sandbox"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const (
	// ValuesFile holds a chart's own values.
	ValuesFile = "values.yaml"
	chartFile  = "Chart.yaml"
)

// Loader reads charts.
type Loader struct {
	Version Version
	Opener  input.Opener
	Remote  *input.Remote
	Sandbox *sandbox.Sandbox
	Secrets *input.Secrets
	// Uses is told of each directory that serves the app.
	Uses func(ws *workspace.Workspace, dir string)
	// Renderer, if set, renders the charts in place of Helm's engine.
	Renderer func(context.Context, *Chart, Release) ([]Document, error)
	// Draws, if set, takes the place of the clock and of chance. Asked, which must be set with it, is filled in.
	Draws *Draws
	Asked *Asked
}

// Chart is a chart with its dependencies. Rendering changes it, so it serves one release.
type Chart struct {
	root   *chart.Chart
	loader Loader
	// names gives each file of the chart and its dependencies its name in messages.
	names map[*chart.File]string
	// packed holds the charts that came from an archive.
	packed map[*chart.Chart]bool
	// defaults holds each chart's values.yaml.
	defaults map[*chart.Chart]values.Layers
	// own is the root's values.yaml.
	own input.File
	// size counts the bytes unpacked, nested archives included.
	size int64
}

// OwnName returns the name in Chart.yaml.
func (c *Chart) OwnName() string { return c.root.Name() }

// OwnVersion returns the version in Chart.yaml.
func (c *Chart) OwnVersion() string { return c.root.Metadata.Version }

// Dir loads the chart in a directory, and fetches the dependencies that it lacks.
func (l Loader) Dir(ctx context.Context, ws *workspace.Workspace, dir string) (*Chart, error) {
	c := l.newChart()
	var err error
	c.root, err = c.load(ctx, ws, dir, nil)
	return c, err
}

// Pull loads a chart from a repository.
func (l Loader) Pull(ctx context.Context, wanted fetch.Chart) (*Chart, error) {
	c := l.newChart()
	var err error
	c.root, err = c.pull(ctx, wanted)
	return c, err
}

func (l Loader) newChart() *Chart {
	return &Chart{
		loader: l, names: map[*chart.File]string{}, packed: map[*chart.Chart]bool{},
		defaults: map[*chart.Chart]values.Layers{},
	}
}

// OwnValues returns the chart's values.yaml, which is empty if there is none.
func (c *Chart) OwnValues() input.File { return c.own }

// load reads a directory. parents are the charts that led to it through file:// dependencies.
func (c *Chart) load(ctx context.Context, ws *workspace.Workspace, dir string, parents []string) (*chart.Chart, error) {
	c.loader.Uses(ws, dir)
	files, err := c.readDir(ws, dir)
	if err != nil {
		return nil, err
	}
	for _, base := range []string{chartFile, ValuesFile} {
		if _, found := files[base]; !found {
			continue
		}
		if files[base], err = c.loader.Opener.OpenYAML(ws, path.Join(dir, base)); err != nil {
			return nil, input.AskedBy("Helm", err)
		}
	}
	loaded, err := c.assemble(ws.Display(dir), files)
	if err != nil {
		return nil, err
	}
	return loaded, c.complete(ctx, loaded, ws, dir, parents)
}

// tree holds a chart's files under the names that Helm knows them by.
type tree map[string]input.File

func (c *Chart) readDir(ws *workspace.Workspace, dir string) (tree, error) {
	ignoreFile := path.Join(dir, ignore.HelmIgnore)
	text, err := ws.ReadText(ignoreFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, input.Errorf(manifest.Position{File: ws.Display(ignoreFile)}, "%v", err)
	}
	rules.AddDefaults()
	files := tree{}
	var walk func(below string) error
	walk = func(below string) error {
		entries, err := ws.List(path.Join(dir, below))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			inner := path.Join(below, entry.Name())
			name := path.Join(dir, inner)
			info, err := ws.Stat(name)
			switch {
			case err != nil:
			case rules.Ignore(inner, info):
			case info.IsDir():
				err = walk(inner)
			case info.Size() > loader.MaxDecompressedFileSize:
				err = fmt.Errorf("%s is larger than the %d MiB that a chart's file may be",
					ws.Display(name), loader.MaxDecompressedFileSize>>20)
			default:
				var data []byte
				if data, err = ws.Read(name); err == nil {
					c.loader.Secrets.Note(input.File{Name: name, Text: data})
					err = c.add(files, inner, ws.Display(name), data)
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	return files, walk("")
}

func (c *Chart) add(files tree, inner, name string, data []byte) error {
	if c.size += int64(len(data)); c.size > loader.MaxDecompressedChartSize {
		return fmt.Errorf("%s: the chart and its dependencies unpack to more than %d MiB",
			name, loader.MaxDecompressedChartSize>>20)
	}
	if err := c.loader.Version.checkSaved(inner, name, data); err != nil {
		return err
	}
	if isForCluster(inner) {
		data = workspace.Text(data)
	}
	files[inner] = input.File{Name: name, Text: bytes.TrimPrefix(data, []byte("\ufeff"))}
	return nil
}

func isForCluster(inner string) bool {
	return strings.HasPrefix(inner, "templates/") || strings.HasPrefix(inner, "crds/")
}

func (c *Chart) pull(ctx context.Context, wanted fetch.Chart) (*chart.Chart, error) {
	archive, err := c.loader.Remote.Chart(ctx, wanted)
	scheme, _, _ := strings.Cut(wanted.Repository, "://")
	needsPlugin := strings.HasPrefix(scheme, "git+") || slices.Contains([]string{"s3", "gs", "cm"}, scheme)
	// An operator can add downloaders to Argo CD's own Helm.
	if err != nil && needsPlugin && c.loader.Version != "" {
		return nil, finding.Skip("a plugin of Helm would fetch a chart from %s://, and cmp runs none", scheme)
	}
	if err != nil {
		return nil, err
	}
	if archive.Warning != "" {
		log.Print(archive.Warning)
	}
	return c.unpack(strings.TrimSuffix(redact.URL(wanted.Repository), "/")+"/"+wanted.Name, archive.Data)
}

func (c *Chart) unpack(name string, archive []byte) (*chart.Chart, error) {
	unpacked, err := loader.LoadArchiveFiles(bytes.NewReader(archive))
	if err != nil {
		return nil, input.Errorf(manifest.Position{File: name}, "cannot unpack the chart: %v", err)
	}
	files := tree{}
	for _, file := range unpacked {
		if err := c.add(files, file.Name, name+"//"+file.Name, file.Data); err != nil {
			return nil, err
		}
	}
	loaded, err := c.assemble(name, files)
	c.packed[loaded] = true
	return loaded, err
}

// assemble makes a chart of files. It takes the subcharts itself, where Helm would take them in map order and
// forget where their files came from.
func (c *Chart) assemble(name string, files tree) (*chart.Chart, error) {
	ownValues, err := c.loader.Secrets.Reveal(files[ValuesFile])
	if err != nil {
		return nil, err
	}
	if c.own.Name == "" {
		c.own = ownValues
		c.own.Name = cmp.Or(c.own.Name, join(name, ValuesFile))
	}
	var own []*loader.BufferedFile
	subcharts := map[string]tree{}
	for _, inner := range slices.Sorted(maps.Keys(files)) {
		below, vendored := strings.CutPrefix(inner, "charts/")
		switch sub, rest, _ := strings.Cut(below, "/"); {
		case inner == ValuesFile:
		case !vendored || path.Ext(inner) == ".prov":
			own = append(own, &loader.BufferedFile{Name: inner, Data: files[inner].Text})
		case sub[0] != '_' && sub[0] != '.':
			if subcharts[sub] == nil {
				subcharts[sub] = tree{}
			}
			subcharts[sub][rest] = files[inner]
		}
	}
	if _, err := files[chartFile].Documents(); err != nil {
		return nil, err
	}
	loaded, err := loader.LoadFiles(own)
	if err != nil {
		return nil, input.Errorf(manifest.Position{File: join(name, chartFile)}, "%v", err)
	}
	for _, file := range slices.Concat(loaded.Raw, loaded.Templates, loaded.Files) {
		c.names[file] = files[file.Name].Name
	}
	defaults := Values{Version: c.loader.Version}
	if err := defaults.AddFile(ownValues); err != nil {
		return nil, err
	}
	loaded.Values, c.defaults[loaded] = defaults.merged, defaults.layers
	for _, sub := range slices.Sorted(maps.Keys(subcharts)) {
		var dependency *chart.Chart
		if archive, isFile := subcharts[sub][""]; isFile && path.Ext(sub) == ".tgz" {
			dependency, err = c.unpack(archive.Name, archive.Text)
		} else {
			dependency, err = c.assemble(join(name, "charts/"+sub), subcharts[sub])
		}
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(dependency)
	}
	return loaded, nil
}

// join is path.Join for names in messages, which may hold a URL's double slash.
func join(dir, base string) string {
	return strings.TrimPrefix(dir+"/"+base, "./")
}

// at returns the place of one of a chart's own files, such as Chart.yaml.
func (c *Chart) at(of *chart.Chart, base string) manifest.Position {
	for _, file := range of.Raw {
		if file.Name == base {
			return manifest.Position{File: c.names[file]}
		}
	}
	return manifest.Position{File: base}
}
