package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/ytt"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

func (j *job) renderChart(ctx context.Context) ([]helm.Document, error) {
	chart, release, err := j.loadChart(ctx)
	if err != nil {
		return nil, err
	}
	docs, err := chart.Render(ctx, release)
	// kustomize tells a chart that printed nothing from no chart.
	return append([]helm.Document{}, docs...), err
}

func (j *job) loadChart(ctx context.Context) (*helm.Chart, helm.Release, error) {
	release := helm.Release{
		Reader: values.Helm, Name: j.releaseName(), Namespace: j.Facts.Namespace,
		KubeVersion: j.Facts.KubeVersion, APIVersions: j.Facts.APIVersions,
		IncludeCRDs: !j.HelmSkipCRDs, SkipTests: j.HelmSkipTests,
	}
	var err error
	if release.Values, err = j.helmValues(ctx); err != nil {
		return nil, release, err
	}
	j.Stage("helm")
	chart, err := j.charts().Dir(ctx, j.ws, j.dir)
	return chart, release, err
}

func (j *job) releaseName() string {
	// An Application outside Argo CD's own namespace is called namespace_name.
	name := j.Facts.Name
	if _, bare, found := strings.Cut(name, "_"); found {
		name = bare
	}
	return cmp.Or(j.HelmReleaseName, j.Env[ytt.ReleaseNameVariable], name)
}

// helmValues runs ytt, and merges the user's values in Argo CD's order.
func (j *job) helmValues(ctx context.Context) (merged helm.Values, err error) {
	names, err := j.valuesFiles()
	if err != nil {
		return merged, fmt.Errorf("helm-values-files: %w", err)
	}
	local := slices.DeleteFunc(slices.Clone(names), input.IsURL)
	own := path.Join(j.dir, helm.ValuesFile)
	if _, err := j.ws.Stat(own); err == nil {
		local = slices.Insert(local, 0, own)
		j.result.ValuesFiles = append(j.result.ValuesFiles, j.ws.Display(own))
	}
	if err := j.evaluate(local); err != nil {
		return merged, err
	}
	for _, name := range names {
		file, err := j.valuesFile(ctx, name)
		if err == nil {
			err = merged.AddFile(file)
		}
		if err != nil {
			return merged, err
		}
		j.result.ValuesFiles = append(j.result.ValuesFiles, file.Name)
	}
	inline, err := j.files.OpenText("helm-values", j.HelmValues)
	if err == nil {
		err = merged.AddFile(inline)
	}
	if err != nil {
		return merged, input.AskedBy("Helm", err)
	}
	return merged, merged.AddParameters(j.HelmParameters, j.HelmStringParameters)
}

func (j *job) valuesFile(ctx context.Context, name string) (input.File, error) {
	if !input.IsURL(name) {
		file, err := j.files.OpenYAML(j.ws, name)
		return file, input.AskedBy("Helm", err)
	}
	text, err := j.remote.Download(ctx, name)
	if err != nil {
		return input.File{}, fmt.Errorf("helm-values-files: %w", err)
	}
	return input.File{Name: redact.URL(name), Text: workspace.Text(text)}, nil
}

// valuesFiles expands helm-values-files into names and URLs. A file counts once: where it is named outright,
// or else where a glob first matches it.
func (j *job) valuesFiles() ([]string, error) {
	var names, outright []string
	matches := make([][]string, len(j.HelmValuesFiles))
	for i, written := range j.HelmValuesFiles {
		var err error
		matches[i], err = j.expand(written)
		if err != nil && (!j.HelmIgnoreMissingValuesFiles || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		if !isGlob(written) {
			outright = append(outright, matches[i]...)
		}
	}
	for i, written := range j.HelmValuesFiles {
		for _, name := range matches[i] {
			if !slices.Contains(names, name) && (!isGlob(written) || !slices.Contains(outright, name)) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

func isGlob(written string) bool {
	return !input.IsURL(written) && strings.ContainsAny(written, "*?[")
}

func (j *job) expand(written string) ([]string, error) {
	if input.IsURL(written) {
		return []string{written}, nil
	}
	if isGlob(written) {
		return j.ws.Glob(j.dir, written)
	}
	name, err := j.ws.Resolve(j.dir, written)
	if err == nil {
		_, err = j.ws.Stat(name)
	}
	if err != nil {
		return nil, err
	}
	return []string{name}, nil
}
