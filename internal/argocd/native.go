package argocd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// ErrNotOurs marks a source that Argo CD renders without this plugin, in a way that the plugin cannot repeat.
var ErrNotOurs = errors.New("this source cannot be replayed")

// Is lets a Skipped pass for ErrNotOurs.
func (s *Skipped) Is(target error) bool { return target == ErrNotOurs }

func (s *appSite) has(base string) bool {
	_, err := s.files.Stat(path.Join(s.dir, base))
	return err == nil
}

func (a Application) nativeCall(source appSource, site *appSite, r Replay) (Call, error) {
	variables, err := a.variables(source, site, r)
	if err == nil {
		source.Plugin, err = site.standIn(source.toolSections, variables, &r)
	}
	if err != nil {
		return Call{}, err
	}
	return a.pluginCall(source, site, r)
}

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// nativeTool is Argo CD's choice for a source that names no tool.
func (s *appSite) nativeTool() string {
	switch {
	case slices.ContainsFunc(kustomizationNames, s.has):
		return "kustomize"
	case s.has("Chart.yaml"):
		return "helm"
	default:
		return "directory"
	}
}

// standIn returns the plugin section that gives the same objects as Argo CD's own rendering of a source.
// It changes r where the source overrides a fact about the cluster.
func (s *appSite) standIn(tools toolSections, variables buildVariables, r *Replay) (*pluginSection, error) {
	tool := s.nativeTool()
	if names := tools.named(); len(names) > 0 {
		tool = names[0]
	}
	var (
		renderer   = tool
		parameters []Parameter
		err        error
	)
	switch tool {
	case "helm":
		parameters, err = s.helmParameters(tools.Helm, variables, r)
	case "kustomize":
		err = cmp.Or(refuseOptions(tool, tools.Kustomize.options()), s.refuseTemplatesInBases(s.dir, map[string]bool{}))
	case "directory":
		renderer = "ytt"
		err = cmp.Or(refuseOptions(tool, tools.Directory.options("recurse")), s.refuseOtherFileSet(tools.Directory["recurse"] == true))
	}
	if err != nil {
		return nil, skipf("Argo CD renders it in its own %s mode, without the plugin, and %v", tool, err)
	}
	return &pluginSection{Parameters: append(parameters, Parameter{Name: "renderer", String: &renderer})}, nil
}

func refuseOptions(tool string, options []string) error {
	if len(options) == 0 {
		return nil
	}
	return fmt.Errorf("the plugin has no equal of %s.%s", tool, options[0])
}

// helmSection holds the options of Argo CD's Helm mode that the plugin can repeat.
type helmSection struct {
	ReleaseName  string         `json:"releaseName"`
	ValueFiles   []string       `json:"valueFiles"`
	Values       string         `json:"values"`
	ValuesObject map[string]any `json:"valuesObject"`
	Parameters   []struct {
		namedValue
		ForceString bool `json:"forceString"`
	} `json:"parameters"`
	IgnoreMissingValueFiles bool     `json:"ignoreMissingValueFiles"`
	SkipCrds                bool     `json:"skipCrds"`
	SkipTests               bool     `json:"skipTests"`
	Namespace               string   `json:"namespace"`
	KubeVersion             string   `json:"kubeVersion"`
	APIVersions             []string `json:"apiVersions"`
}

func (s *appSite) helmParameters(section nativeSection, variables buildVariables, r *Replay) ([]Parameter, error) {
	unknown := section.options("releaseName", "valueFiles", "values", "valuesObject", "parameters", "ignoreMissingValueFiles",
		"skipCrds", "skipTests", "namespace", "kubeVersion", "apiVersions", "version", "passCredentials")
	var helm helmSection
	if err := cmp.Or(refuseOptions("helm", unknown), Recode(section, &helm), s.refuseTemplatesIn(s.dir)); err != nil {
		return nil, err
	}
	// Argo CD's Helm mode does not substitute the cluster's versions.
	variables = slices.DeleteFunc(variables, func(v namedValue) bool { return strings.HasPrefix(v.Name, "KUBE_") })
	for i, written := range helm.ValueFiles {
		helm.ValueFiles[i] = variables.substitute(written)
		if err := s.refuseValuesFile(written, helm.ValueFiles[i]); err != nil {
			return nil, err
		}
	}
	if helm.ValuesObject != nil {
		encoded, _ := json.Marshal(helm.ValuesObject) // it was just decoded from JSON
		helm.Values = string(encoded)
	} else if strings.Contains(helm.Values, yttMark) {
		return nil, errUnevaluated("helm.values")
	}
	r.Namespace, r.KubeVersion = cmp.Or(helm.Namespace, r.Namespace), cmp.Or(helm.KubeVersion, r.KubeVersion)
	if len(helm.APIVersions) > 0 {
		r.APIVersions = helm.APIVersions
	}

	set := map[bool]map[string]string{false: {}, true: {}}
	for _, parameter := range helm.Parameters {
		set[parameter.ForceString][parameter.Name] = variables.substitute(parameter.Value)
	}
	flag := func(on bool) *string { return new(map[bool]string{true: "true"}[on]) }
	return slices.DeleteFunc([]Parameter{
		{Name: "helm-release-name", String: &helm.ReleaseName},
		{Name: "helm-values-files", Array: helm.ValueFiles},
		{Name: "helm-values", String: &helm.Values},
		{Name: "helm-parameters", Map: set[false]},
		{Name: "helm-string-parameters", Map: set[true]},
		{Name: "helm-ignore-missing-values-files", String: flag(helm.IgnoreMissingValueFiles)},
		{Name: "helm-skip-crds", String: flag(helm.SkipCrds)},
		{Name: "helm-skip-tests", String: flag(helm.SkipTests)},
	}, func(p Parameter) bool {
		return len(p.Array) == 0 && len(p.Map) == 0 && (p.String == nil || *p.String == "")
	}), nil
}

func (s *appSite) refuseValuesFile(written, substituted string) error {
	if variable, _, _ := strings.Cut(written, "/"); strings.HasPrefix(variable, "$") && !strings.Contains(variable, "ARGOCD_APP_") {
		return fmt.Errorf("helm.valueFiles has a path in %s, and plugins cannot see other sources", variable)
	}
	// Whether Argo CD expands a glob depends on its version.
	if strings.Contains(substituted, "://") || strings.ContainsAny(substituted, "*?[{") {
		return errors.New("helm.valueFiles has a URL or a glob")
	}
	name, err := s.files.Resolve(s.dir, substituted)
	if err != nil {
		return err
	}
	return s.refuseTemplatesIn(path.Dir(name))
}
