package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
)

// nativeCall returns the call for a source that Argo CD renders with its own Helm, kustomize or directory mode.
func (a Application) nativeCall(source appSource, site *appSite, r Replay) (Call, error) {
	variables, err := a.variables(source, site, r)
	if err != nil {
		return Call{}, err
	}
	// Argo CD's own modes do not substitute the cluster's versions.
	variables = slices.DeleteFunc(variables, func(v namedValue) bool { return strings.HasPrefix(v.Name, "KUBE_") })
	options := &native.Source{Tool: site.nativeTool(source.toolSections)}
	parameters := []Parameter{{Name: "allow-empty", String: new("true")}}
	var helm helmSection
	switch options.Tool {
	case native.Helm:
		helm, err = a.readHelm(source.Helm, options, variables, r)
		parameters = append(parameters, helm.parameters(variables)...)
	case native.Kustomize:
		err = readKustomize(source.Kustomize, options, variables, r)
	case native.Directory:
		err = readDirectory(source.Directory, options, site)
	}
	if err == nil {
		options.KubeVersion, err = plainKubeVersion(options.KubeVersion)
	}
	if err != nil {
		return Call{}, err
	}
	source.Plugin = &pluginSection{Parameters: parameters}
	call, err := a.pluginCall(source, site, r)
	call.Native, call.ValueFiles = options, helm.ValueFiles
	return call, err
}

// nativeTool returns the tool that a source names, or else the one that Argo CD picks by the directory's files.
func (s *appSite) nativeTool(tools toolSections) native.Tool {
	switch names := tools.named(); {
	case len(names) > 0:
		return native.Tool(names[0])
	case s.markers.Kustomization:
		return native.Kustomize
	case s.markers.Chart:
		return native.Helm
	}
	return native.Directory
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
		return options, skipf("cmp does not know the option %s.%s", tool, unknown[0])
	}
	return options, nil
}

func readKustomize(section nativeSection, options *native.Source, variables buildVariables, r Replay) error {
	kustomize, err := decodeSection[struct {
		native.Edits
		CommonAnnotationsEnvsubst bool     `json:"commonAnnotationsEnvsubst"`
		KubeVersion               string   `json:"kubeVersion"`
		APIVersions               []string `json:"apiVersions"`
		// Version chooses among the kustomize programs that an operator has installed. We have one.
		Version string `json:"version"`
	}](native.Kustomize, section)
	if err != nil {
		return err
	}
	for i, image := range kustomize.Images {
		kustomize.Images[i] = variables.substitute(image)
	}
	variables.substituteValues(kustomize.CommonLabels)
	if kustomize.CommonAnnotationsEnvsubst {
		variables.substituteValues(kustomize.CommonAnnotations)
	}
	options.Edits = kustomize.Edits
	options.KubeVersion, options.APIVersions = kustomize.KubeVersion, kustomize.APIVersions
	if r.KustomizeBuildOptions != nil {
		options.BuildOptions, err = native.ParseBuildOptions(*r.KustomizeBuildOptions)
	}
	return err
}

func (v buildVariables) substituteValues(entries map[string]string) {
	for _, key := range slices.Collect(maps.Keys(entries)) {
		entries[key] = v.substitute(entries[key])
	}
}

func readDirectory(section nativeSection, options *native.Source, site *appSite) error {
	directory, err := decodeSection[struct {
		native.Selection
		// Jsonnet matters only to a file that we skip the source for.
		Jsonnet map[string]any `json:"jsonnet"`
	}](native.Directory, section)
	if err != nil {
		return err
	}
	options.Selection = directory.Selection
	names, err := options.Selection.Files(site.files, site.dir)
	for _, name := range names {
		if path.Ext(name) == ".jsonnet" {
			return skipf("%s is Jsonnet, which cmp does not evaluate", site.files.Display(name))
		}
	}
	return err
}
