package argocd

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/jsonnet"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// readNative fills in a source that Argo CD renders with its own Helm, kustomize or directory mode.
func (s *site) readNative(ctx context.Context, source *render.Source) (err error) {
	options := &source.Native
	source.AllowEmpty, options.Tool = true, s.nativeTool()
	options.HelmVersion = s.planner.ArgoCD.Release.Helm()
	switch options.Tool {
	case native.Helm:
		err = s.readHelm(ctx, source)
	case native.Kustomize:
		err = s.readKustomize(options)
	case native.Directory:
		err = s.readDirectory(options)
	}
	if err == nil {
		options.KubeVersion, err = plainKubeVersion(options.KubeVersion)
	}
	return err
}

// nativeTool returns the tool that a source names, or else the one that Argo CD picks by the directory's files.
func (s *site) nativeTool() native.Tool {
	switch names := s.named(); {
	case len(names) > 0:
		return native.Tool(names[0])
	case s.markers.Kustomization:
		return native.Kustomize
	case s.markers.Chart:
		return native.Helm
	}
	return native.Directory
}

// substitute is for Argo CD's own modes, which do not fill in the cluster's versions.
func (s *site) substitute(text string) string {
	facts := s.facts
	facts.KubeVersion, facts.APIVersions = "", nil
	return substitute(text, facts)
}

// decodeSection fills a struct from a tool's section. An option that the struct lacks is never passed over: it is
// a misspelling, or one of a later Argo CD whose effect we cannot know.
func decodeSection[T any](tool native.Tool, section nativeSection) (T, error) {
	var options T
	var known []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		known = append(known, field.Tag.Get("json"))
	}
	known = slices.DeleteFunc(known, func(name string) bool { return name == "" || name == "-" })
	if err := cmp.Or(misspelt(section, known...), Recode(section, &options)); err != nil {
		return options, fmt.Errorf("%s: %w", tool, err)
	}
	if unknown := section.options(known...); len(unknown) > 0 {
		return options, finding.Skip("cmp does not know the option %s.%s", tool, unknown[0])
	}
	return options, nil
}

func (s *site) readKustomize(options *native.Options) error {
	kustomize, err := decodeSection[struct {
		native.Edits
		CommonAnnotationsEnvsubst bool     `json:"commonAnnotationsEnvsubst"`
		KubeVersion               string   `json:"kubeVersion"`
		APIVersions               []string `json:"apiVersions"`
		// Version chooses among the kustomize programs that an operator has installed. We have one.
		Version string `json:"version"`
	}](native.Kustomize, s.Kustomize)
	if err != nil {
		return err
	}
	for i, image := range kustomize.Images {
		kustomize.Images[i] = s.substitute(image)
	}
	s.substituteValues(kustomize.CommonLabels)
	if kustomize.CommonAnnotationsEnvsubst {
		s.substituteValues(kustomize.CommonAnnotations)
	}
	options.Edits = kustomize.Edits
	options.KubeVersion, options.APIVersions = kustomize.KubeVersion, kustomize.APIVersions
	// An operator who adds a version of kustomize, or a sidecar with one, mostly wants a later one.
	options.HasKustomize57 = !s.planner.ArgoCD.Release.AtLeast(3) && kustomize.Version == "" && s.wrappedOptions == nil
	if s.wrappedOptions != nil {
		options.BuildOptions = *s.wrappedOptions
	} else if text, isKnown := s.planner.ArgoCD.Settings[BuildOptions]; isKnown {
		options.BuildOptions, err = native.ParseBuildOptions(text)
	}
	return err
}

func (s *site) substituteValues(entries map[string]string) {
	for key, text := range entries {
		entries[key] = s.substitute(text)
	}
}

func (s *site) readDirectory(options *native.Options) error {
	directory, err := decodeSection[struct {
		native.Selection
		Jsonnet jsonnet.Options `json:"jsonnet"`
	}](native.Directory, s.Directory)
	if err != nil {
		return err
	}
	options.Selection = directory.Selection
	names, err := options.Selection.Files(s.files, s.dir)
	// Argo CD substitutes in place for each file, so the second file sees $$x as the value of $x.
	next := directory.Jsonnet
	for _, name := range names {
		if path.Ext(name) == ".jsonnet" {
			next.ExtVars, next.TLAs = s.substituted(next.ExtVars), s.substituted(next.TLAs)
			options.Jsonnet = append(options.Jsonnet, next)
		}
	}
	return err
}

func (s *site) substituted(variables []jsonnet.Variable) []jsonnet.Variable {
	variables = slices.Clone(variables)
	for i := range variables {
		variables[i].Value = s.substitute(variables[i].Value)
	}
	return variables
}
