package render

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/ytt"
)

func (j *job) renderChart(ctx context.Context) ([]helm.Document, error) {
	chart, release, err := j.loadChart(ctx)
	if err != nil {
		return nil, err
	}
	if j.renderer.Expect != nil {
		j.renderer.Expect(chart.LikelyKinds())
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
		SkipSchema: j.Native.SkipSchemaValidation,
	}
	var err error
	if release.Values, err = j.helmValues(ctx); err != nil {
		return nil, release, err
	}
	j.renderer.Stage("helm")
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
	files, err := j.valuesFiles()
	if err != nil {
		return merged, fmt.Errorf("helm-values-files: %w", err)
	}
	var local []string
	own := path.Join(j.dir, helm.ValuesFile)
	if _, err := j.ws.Stat(own); err == nil {
		local = append(local, own)
		j.result.ValuesFiles = append(j.result.ValuesFiles, j.ws.Display(own))
	}
	for _, file := range files {
		if file.ws == j.ws {
			local = append(local, file.name)
		}
	}
	if err := j.layFiles(local); err != nil {
		return merged, err
	}
	for _, named := range files {
		file, err := j.readValuesFile(ctx, named)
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
	err = merged.AddParameters(j.HelmParameters, j.HelmStringParameters)
	if err == nil {
		err = j.addFileParameters(&merged)
	}
	return merged, err
}
