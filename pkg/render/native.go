package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/jsonnet"
	"github.com/argocdcmp/argocd-cmp/internal/engine/kustomize"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// nativeMode is Argo CD's own Helm, kustomize or directory mode. It reads the disk as it is.
type nativeMode struct{ *job }

// stages also gives the job the facts that the source's options replace.
func (j nativeMode) stages(found detect.Markers) (detect.Pipeline, error) {
	tool := j.Native.Tool
	pipeline := detect.Pipeline{Helm: tool == native.Helm, Kustomize: tool == native.Kustomize}
	switch {
	case pipeline.Helm && !found.Chart:
		return pipeline, errors.New("the source has a helm: section, but there is no Chart.yaml")
	case pipeline.Kustomize && !found.Kustomization:
		return pipeline, errors.New("the source has a kustomize: section, but there is no kustomization.yaml")
	}
	j.Env = nil
	j.Facts.Namespace = cmp.Or(j.Native.ReleaseNamespace, j.Facts.Namespace)
	j.Facts.KubeVersion = cmp.Or(j.Native.KubeVersion, j.Facts.KubeVersion)
	if len(j.Native.APIVersions) > 0 {
		j.Facts.APIVersions = j.Native.APIVersions
	}
	return pipeline, nil
}

func (j nativeMode) opener([]string) (input.Opener, error) { return j.ytt.Disk, nil }

// decrypts is true only for a file that goes through helm-secrets or ksops.
func (j nativeMode) decrypts(file string) bool { return slices.Contains(j.forHelmSecrets, file) }

func (j nativeMode) manifests() ([]manifest.Object, error) {
	j.renderer.Stage("reading")
	names, err := j.Native.Selection.Files(j.ws, j.dir)
	if err != nil {
		return nil, err
	}
	var all []manifest.Object
	evaluated := 0
	for _, name := range names {
		file, err := j.ytt.Disk.ReadYAML(j.ws, name)
		if err != nil {
			return nil, err
		}
		if manifestfile.IsSkipped(file.Text) {
			continue
		}
		if err := input.RefusePointer(j.ws.Display(name), file.Text); err != nil {
			return nil, err
		}
		if path.Ext(name) == ".jsonnet" {
			objects, err := j.evaluate(name, j.Native.Jsonnet[evaluated])
			if err != nil {
				return nil, err
			}
			all, evaluated = append(all, objects...), evaluated+1
			continue
		}
		objects, err := native.Objects(file)
		if passed, ok := errors.AsType[*native.PassedOver](err); ok {
			if manifestfile.Judge(name, file.Text) == manifestfile.Yes {
				const reason = "Argo CD passes over this whole file without a word: "
				j.warn(finding.RendererDifference, passed.Position, reason+passed.Reason)
			}
			continue
		}
		if err := cmp.Or(err, input.RefuseTemplate(file)); err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

func (j nativeMode) evaluate(name string, options jsonnet.Options) ([]manifest.Object, error) {
	j.renderer.Stage("Jsonnet")
	for _, variable := range slices.Concat(options.ExtVars, options.TLAs) {
		j.secrets.Redactor.AddPairs(map[string]string{variable.Name: variable.Value})
	}
	return jsonnet.App{Options: options, Disk: j.ytt.Disk, Workspace: j.ws, Dir: j.dir}.Objects(name)
}

// addFileParameters sets the values that are a file's text.
func (j *job) addFileParameters(merged *helm.Values) error {
	for _, key := range slices.Sorted(maps.Keys(j.Native.FileParameters)) {
		text, err := j.readParameterFile(j.Native.FileParameters[key])
		if err == nil {
			err = merged.AddText(key, text)
		}
		if err != nil {
			return fmt.Errorf("helm.fileParameters: %w", err)
		}
	}
	return nil
}

func (j *job) readParameterFile(written string) (input.File, error) {
	ws, dir, rest, err := j.repositoryOf(written)
	if err != nil {
		return input.File{}, err
	}
	name, err := ws.Resolve(dir, rest)
	if err != nil {
		return input.File{}, err
	}
	return j.files.Open(ws, name)
}

// configure gives a build the source's edits, and the limits of Argo CD's kustomize.buildOptions.
func (j nativeMode) configure(build *kustomize.Build) {
	if edits := j.Native.Edits; !edits.IsEmpty() {
		build.Edit = func(k *types.Kustomization) error { return edits.Apply(k, j.ws, j.dir) }
	}
	j.Native.BuildOptions.Configure(build)
	build.ChartsAsIn57 = j.Native.HasKustomize57
	build.Decrypted = func(file string) { j.forHelmSecrets = append(j.forHelmSecrets, file) }
}
