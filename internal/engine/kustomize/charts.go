package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/engine/batch"
	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// chartEntry is an entry of helmCharts, or the configuration of a HelmChartInflationGenerator.
type chartEntry struct {
	types.HelmGlobals
	types.HelmChart
	origin manifest.Origin
}

// addCharts puts the output of a kustomization's charts among its resources.
func (r *run) addCharts(k *kustomization) error {
	if r.build.Chart != nil && len(r.read) == 1 {
		beside := func() (input.File, error) { return r.chartFile(k.file.Name, r.build.Chart, nil) }
		if err := r.include(k, "", beside); err != nil {
			return err
		}
	}
	for i, chart := range k.HelmCharts {
		at := manifest.Keys("helmCharts").Index(i)
		entry := chartEntry{*cmp.Or(k.HelmGlobals, &types.HelmGlobals{}), chart, manifest.Within(k.doc.Origin, at)}
		if !r.build.ChartsAsIn57 {
			entry.Namespace = cmp.Or(entry.Namespace, k.releaseNamespace)
		}
		if err := r.addChart(k, entry, fmt.Sprintf("%s %s", k.file.Name, at)); err != nil {
			return placed(err, entry.origin.Locate(nil), at.String())
		}
	}
	k.HelmCharts = nil
	return nil
}

func (r *run) addChart(k *kustomization, entry chartEntry, reader string) error {
	if r.build.RefuseCharts != "" {
		return errors.New(r.build.RefuseCharts)
	}
	r.build.Needed = append(r.build.Needed, "--enable-helm")
	return r.include(k, reader+entry.Namespace, func() (input.File, error) { return r.inflate(k, entry, reader) })
}

// include adds a chart's output to the resources, and renders it only once in a build.
func (r *run) include(k *kustomization, key string, render func() (input.File, error)) error {
	if _, done := r.build.inflated[key]; !done {
		file, err := render()
		if err != nil {
			return err
		}
		r.build.inflated[key] = file
	}
	k.Resources = append(k.Resources, r.add(k, r.build.inflated[key]))
	return nil
}

func (r *run) inflate(k *kustomization, entry chartEntry, reader string) (input.File, error) {
	if strings.Contains(entry.NameTemplate, "{{") {
		return input.File{}, errors.New("nameTemplate may not hold template actions; give releaseName")
	}
	chart, err := r.findChart(k, entry)
	if err != nil {
		return input.File{}, err
	}
	release := helm.Release{
		Reader: reader, Name: cmp.Or(entry.ReleaseName, entry.NameTemplate, "release-name"), Namespace: entry.Namespace,
		KubeVersion: cmp.Or(entry.KubeVersion, r.build.KubeVersion), APIVersions: r.build.APIVersions,
		IncludeCRDs: entry.IncludeCRDs, SkipTests: entry.SkipTests, SkipHooks: entry.SkipHooks,
	}
	if len(entry.ApiVersions) > 0 {
		release.APIVersions = entry.ApiVersions
	}
	inline := manifest.Within(entry.origin, manifest.Keys("valuesInline"))
	if release.Values, err = r.chartValues(k, entry.HelmChart, chart, inline); err != nil {
		return input.File{}, err
	}
	docs, err := chart.Render(r.ctx, release)
	if err != nil {
		return input.File{}, err
	}
	if r.build.ChartsAsIn57 {
		return r.chartFile(k.file.Name, docs, nil)
	}
	// The annotation keeps the namespace transformer off the chart's objects. The library removes it.
	return r.chartFile(k.file.Name, docs, yaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true"))
}

func (r *run) findChart(k *kustomization, entry chartEntry) (*helm.Chart, error) {
	if entry.Name == "" {
		return nil, errors.New("name is missing")
	}
	home := cmp.Or(entry.ChartHome, types.HelmDefaultHome)
	if entry.Repo != "" && entry.Version != "" {
		home = path.Join(home, entry.Name+"-"+entry.Version)
	}
	dir, err := k.reach(path.Join(home, entry.Name))
	switch {
	case errors.Is(err, fs.ErrNotExist) && entry.Repo != "":
		wanted := fetch.Chart{Repository: entry.Repo, Name: entry.Name, Version: entry.Version, Devel: entry.Devel}
		chart, err := r.build.Pull(r.ctx, wanted)
		if err != nil {
			return nil, fmt.Errorf("chart %s: %w", entry.Name, err)
		}
		return chart, nil
	case err != nil:
		return nil, err
	}
	return r.build.Loader.Dir(r.ctx, k.ws, dir)
}

// chartFile joins a chart's output into a file that the library can read, which a repeated key would prevent.
func (r *run) chartFile(name string, docs []helm.Document, annotate yaml.Filter) (input.File, error) {
	file := input.File{Name: name, Origins: input.NoOrigins()}
	at := manifest.Position{File: name}
	for _, doc := range docs {
		text := doc.Text
		if r.warnOfRepeats(doc.Objects) {
			text = nil
			for _, object := range doc.Objects {
				encoded, err := object.Encode()
				if err != nil {
					return file, err
				}
				text = append(append(text, "---\n"...), encoded...)
			}
		}
		nodes, err := batch.Nodes(text)
		if err != nil {
			unreadable := input.Errorf(at, "a chart's output: %s", scrub(err.Error()))
			return file, cmp.Or(diagnoseObjects(doc.Objects), unreadable)
		}
		for i, node := range nodes {
			if annotate != nil {
				// A chart often leaves annotations null.
				if err := cmp.Or(node.SetAnnotations(node.GetAnnotations()), node.PipeE(annotate)); err != nil {
					return file, input.Errorf(at, "%s/%s: %s", node.GetKind(), node.GetName(), scrub(err.Error()))
				}
			}
			var origin manifest.Origin = at
			if len(nodes) == len(doc.Objects) {
				origin = doc.Objects[i].Origin
			}
			written, err := stableText(node)
			if err != nil {
				return file, err
			}
			file.Text = append(file.Text, "---\n"+written...)
			file.Origins = append(file.Origins, origin)
		}
	}
	return file, nil
}

func (r *run) warnOfRepeats(objects []manifest.Object) (found bool) {
	for _, object := range objects {
		for _, repeated := range object.Repeated {
			at := object.Origin.Locate(repeated)
			r.build.Warn(finding.Finding{
				Severity: finding.Warning, Code: finding.RepeatedKey, File: at.File, Line: at.Line,
				Object: new(object.Ref()), Path: repeated,
				Message: "the chart gives this key more than once; the last one counts",
			})
			found = true
		}
	}
	return found
}

// stableText writes a chart's object for the library to read. Writing a folded scalar may add a blank line to it.
// The kustomize command writes each object once, so only this first time may do that.
func stableText(node *yaml.RNode) (string, error) {
	text, err := node.String()
	if err != nil || !unfold(node.YNode()) {
		return text, err
	}
	if node, err = yaml.Parse(text); err != nil {
		return "", err
	}
	unfold(node.YNode())
	return node.String()
}

// unfold puts the folded scalars below a node in quotes, and tells whether there were any.
func unfold(node *yaml.Node) (found bool) {
	if node.Style&yaml.FoldedStyle != 0 {
		node.Style, found = yaml.DoubleQuotedStyle, true
	}
	for _, child := range node.Content {
		found = unfold(child) || found
	}
	return found
}
