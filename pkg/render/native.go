package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/kustomize"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// chooseNative settles the stages and the facts of a source that Argo CD renders by itself.
func (j *job) chooseNative(found detect.Markers) error {
	tool := j.Native.Tool
	switch {
	case tool == native.Helm && !found.Chart:
		return errors.New("the source has a helm: section, but there is no Chart.yaml")
	case tool == native.Kustomize && !found.Kustomization:
		return errors.New("the source has a kustomize: section, but there is no kustomization.yaml")
	}
	j.result.Pipeline = detect.Pipeline{Helm: tool == native.Helm, Kustomize: tool == native.Kustomize}
	j.Env = nil
	j.Facts.Namespace = cmp.Or(j.Native.ReleaseNamespace, j.Facts.Namespace)
	j.Facts.KubeVersion = cmp.Or(j.Native.KubeVersion, j.Facts.KubeVersion)
	if len(j.Native.APIVersions) > 0 {
		j.Facts.APIVersions = j.Native.APIVersions
	}
	return nil
}

// directoryObjects reads a plain directory as Argo CD does.
func (j *job) directoryObjects() ([]manifest.Object, error) {
	j.Stage("reading")
	names, err := j.Native.Selection.Files(j.ws, j.dir)
	if err != nil {
		return nil, err
	}
	var all []manifest.Object
	for _, name := range names {
		file, err := j.ytt.Disk.OpenYAML(j.ws, name)
		if err != nil {
			return nil, err
		}
		if manifestfile.IsSkipped(file.Text) {
			continue
		}
		objects, err := native.Objects(file)
		if passed, ok := errors.AsType[*native.PassedOver](err); ok {
			if manifestfile.Judge(name, file.Text) == manifestfile.Yes {
				j.warn(passed.Position, "Argo CD passes over this whole file without a word: "+passed.Reason)
			}
			continue
		}
		if err := cmp.Or(err, native.RefuseTemplate(file)); err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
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

// configureNative gives a build the source's edits, and the limits of Argo CD's kustomize.buildOptions.
func (j *job) configureNative(build *kustomize.Build) {
	edits, options := j.Native.Edits, j.Native.BuildOptions
	if !edits.IsEmpty() {
		build.Edit = func(k *types.Kustomization) error { return edits.Apply(k, j.ws, j.dir) }
	}
	build.LoadAnywhere = build.LoadAnywhere || options.LoadAnywhere
	build.LoadAdvice = "Argo CD allows that only if kustomize.buildOptions has --load-restrictor LoadRestrictionsNone"
	const (
		needsHelm = "Argo CD refuses helmCharts unless kustomize.buildOptions in argocd-cm has --enable-helm"
		tellUs    = "; if it does, say so with --kustomize-build-options"
	)
	if !options.Known {
		build.LoadAdvice += tellUs
	}
	build.AllowCharts = func(at manifest.Position) error {
		switch {
		case !options.Known:
			j.warn(at, needsHelm+tellUs)
		case !options.EnableHelm:
			return input.Errorf(at, "%s, and it has not", needsHelm)
		}
		return nil
	}
}

func (j *job) warn(at manifest.Position, message string) {
	isSame := func(w finding.Finding) bool { return w.File == at.File && w.Line == at.Line && w.Message == message }
	if !slices.ContainsFunc(j.result.Warnings, isSame) {
		j.result.Warnings = append(j.result.Warnings, finding.Finding{
			Severity: finding.Warning, Code: finding.RendererDifference, File: at.File, Line: at.Line, Message: message,
		})
	}
}
