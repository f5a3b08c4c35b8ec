package argocd

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
)

// helmSection is a source's helm: section.
type helmSection struct {
	ReleaseName  string          `json:"releaseName"`
	ValueFiles   []string        `json:"valueFiles"`
	Values       string          `json:"values"`
	ValuesObject json.RawMessage `json:"valuesObject"`
	Parameters   []struct {
		namedValue
		ForceString bool `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
	IgnoreMissingValueFiles bool     `json:"ignoreMissingValueFiles"`
	SkipCrds                bool     `json:"skipCrds"`
	SkipTests               bool     `json:"skipTests"`
	SkipSchemaValidation    bool     `json:"skipSchemaValidation"`
	Namespace               string   `json:"namespace"`
	KubeVersion             string   `json:"kubeVersion"`
	APIVersions             []string `json:"apiVersions"`
	// These two change no object. Our credentials and their reach come from repositories.yaml.
	Version         string `json:"version"`
	PassCredentials bool   `json:"passCredentials"`
}

// readHelm returns the section with its paths resolved, and puts into options what the plugin has no setting for.
func (a Application) readHelm(
	section nativeSection, options *native.Source, variables buildVariables, r Replay,
) (helmSection, error) {
	helm, err := decodeSection[helmSection](native.Helm, section)
	if err != nil {
		return helm, err
	}
	options.ReleaseNamespace = helm.Namespace
	options.KubeVersion, options.APIVersions = helm.KubeVersion, helm.APIVersions
	options.SkipSchemaValidation = helm.SkipSchemaValidation
	options.Refs, options.FileParameters = map[string]native.Repository{}, map[string]string{}
	for i, written := range helm.ValueFiles {
		if helm.ValueFiles[i], err = a.helmPath(written, options, variables, r); err != nil {
			return helm, fmt.Errorf("helm.valueFiles[%d]: %w", i, err)
		}
	}
	for i, file := range helm.FileParameters {
		if options.FileParameters[file.Name], err = a.helmPath(file.Path, options, variables, r); err != nil {
			return helm, fmt.Errorf("helm.fileParameters[%d]: %w", i, err)
		}
	}
	return helm, nil
}

// parameters returns the options that the plugin has too.
func (h helmSection) parameters(variables buildVariables) []Parameter {
	if object := string(h.ValuesObject); object != "" && object != "null" {
		h.Values = object
	}
	typed, text := map[string]string{}, map[string]string{}
	for _, parameter := range h.Parameters {
		if parameter.ForceString {
			text[parameter.Name] = variables.substitute(parameter.Value)
		} else {
			typed[parameter.Name] = variables.substitute(parameter.Value)
		}
	}
	return slices.DeleteFunc([]Parameter{
		{Name: "helm-release-name", String: &h.ReleaseName},
		{Name: "helm-values", String: &h.Values},
		{Name: "helm-parameters", Map: typed},
		{Name: "helm-string-parameters", Map: text},
		{Name: "helm-ignore-missing-values-files", String: new(strconv.FormatBool(h.IgnoreMissingValueFiles))},
		{Name: "helm-skip-crds", String: new(strconv.FormatBool(h.SkipCrds))},
		{Name: "helm-skip-tests", String: new(strconv.FormatBool(h.SkipTests))},
	}, func(p Parameter) bool {
		return len(p.Map) == 0 && (p.String == nil || *p.String == "")
	})
}

// helmPath substitutes the variables in a file's path. If it starts with the $name of another source, that part
// stays, and the source's repository is added to options.
func (a Application) helmPath(
	written string, options *native.Source, variables buildVariables, r Replay,
) (string, error) {
	if !a.multiple || !strings.HasPrefix(written, "$") {
		return variables.substitute(written), nil
	}
	ref, rest, _ := strings.Cut(written, "/")
	isOther := func(s appSource) bool { return s.Ref == "" || "$"+s.Ref != ref }
	named := slices.DeleteFunc(slices.Clone(a.sources), isOther)
	switch {
	case len(named) == 0 || len(a.sources) == 1:
		return "", fmt.Errorf("no other source has `ref: %s`", ref[1:])
	case len(named) > 1:
		return "", fmt.Errorf("%d sources have `ref: %s`", len(named), ref[1:])
	case !named[0].isGit():
		return "", fmt.Errorf("%s is a chart, and Argo CD can refer only to a git repository", ref)
	}
	source := named[0]
	// Such a source seldom has a path, so the file must show whether the local checkout is a fork of its repository.
	source.Path = rest
	checkout, err := r.checkout(source, a.sources)
	if err != nil {
		return "", err
	}
	options.Refs[ref] = native.Repository{Root: checkout.Root, Label: checkout.Label}
	return ref + "/" + variables.substitute(rest), nil
}
