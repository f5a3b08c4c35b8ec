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

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/ytt"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

func (j *job) renderChart(ctx context.Context) ([]helm.Document, error) {
	chart, release, err := j.loadChart(ctx)
	if err != nil {
		return nil, err
	}
	j.result.Chart, j.result.ChartVersion = chart.OwnName(), chart.OwnVersion()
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
	name := j.Facts.Name[strings.IndexByte(j.Facts.Name, '_')+1:]
	return cmp.Or(j.HelmReleaseName, j.Env[ytt.ReleaseNameVariable], name)
}

// helmValues runs ytt, and merges the user's values in Argo CD's order.
func (j *job) helmValues(ctx context.Context) (merged helm.Values, err error) {
	merged.Version = helm.Version(j.Native.HelmVersion)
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
	return merged, cmp.Or(
		merged.AddParameters("helm-parameters", j.HelmParameters, strvals.ParseInto),
		merged.AddParameters("helm-string-parameters", j.HelmStringParameters, strvals.ParseIntoString),
		j.addFileParameters(&merged),
	)
}

// valuesFile is a file of Helm values, in the app's repository or in another source's.
type valuesFile struct {
	// ws is nil if name is a URL.
	ws   *workspace.Workspace
	name string
}

func (f valuesFile) display() string {
	if f.ws == nil {
		return redact.URL(f.name)
	}
	return f.ws.Display(f.name)
}

// valuesFiles expands helm-values-files. A file counts once: where it is named outright, or else where a glob first
// matches it.
func (j *job) valuesFiles() ([]valuesFile, error) {
	var files, outright []valuesFile
	matches := make([][]valuesFile, len(j.HelmValuesFiles))
	paths := make([]string, len(j.HelmValuesFiles))
	for i, written := range j.HelmValuesFiles {
		reference, err := sops.ParseReference(written)
		if err != nil {
			return nil, err
		}
		paths[i] = reference.Path
		matches[i], err = j.expand(reference.Path)
		mayBeMissing := j.HelmIgnoreMissingValuesFiles || reference.IsOptional
		if err != nil && (!mayBeMissing || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		if !isGlob(reference.Path) {
			outright = append(outright, matches[i]...)
		}
		for _, file := range matches[i] {
			if reference.Path != written {
				j.forHelmSecrets = append(j.forHelmSecrets, file.display())
			}
		}
	}
	for i, written := range paths {
		for _, file := range matches[i] {
			if !slices.Contains(files, file) && (!isGlob(written) || !slices.Contains(outright, file)) {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

func isGlob(written string) bool {
	return !input.IsURL(written) && strings.ContainsAny(written, "*?[")
}

func (j *job) expand(written string) ([]valuesFile, error) {
	if input.IsURL(written) {
		return []valuesFile{{name: written}}, nil
	}
	ws, dir, written, err := j.repositoryOf(written)
	if err != nil {
		return nil, err
	}
	if isGlob(written) {
		names, err := ws.Glob(dir, written)
		files := make([]valuesFile, len(names))
		for i, name := range names {
			files[i] = valuesFile{ws, name}
		}
		return files, err
	}
	name, err := ws.Resolve(dir, written)
	if err == nil {
		_, err = ws.Stat(name)
	}
	if err != nil {
		return nil, err
	}
	return []valuesFile{{ws, name}}, nil
}

// repositoryOf returns the repository that a path leads into, the directory that it starts from, and the rest of it.
// That is the app's own directory, unless the path starts with another source's name, as in $values/prod.yaml.
func (j *job) repositoryOf(written string) (ws *workspace.Workspace, dir, rest string, err error) {
	ref, rest, _ := strings.Cut(written, "/")
	other, isRef := j.Native.Refs[ref]
	if !isRef {
		return j.ws, j.dir, written, nil
	}
	if other.Dir == j.Root.Dir {
		return j.ws, ".", rest, nil
	}
	root, err := j.renderer.open(Source{Root: other, Dir: "."})
	return root.ws, root.dir, rest, err
}

func (j *job) readValuesFile(ctx context.Context, file valuesFile) (input.File, error) {
	if file.ws != nil {
		read, err := j.files.OpenYAML(file.ws, file.name)
		return read, input.AskedBy("Helm", err)
	}
	downloaded, err := j.renderer.remote.DownloadYAML(ctx, file.name, j.secrets)
	if err != nil {
		return downloaded, fmt.Errorf("helm-values-files: %w", err)
	}
	return downloaded, nil
}
