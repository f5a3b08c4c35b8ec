package argocd

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// pluginName is metadata.name in plugin.yaml.
const pluginName = "cmp-ytt"

// pluginSection is a source's plugin: section.
type pluginSection struct {
	Name       string       `json:"name,omitempty"`
	Env        []namedValue `json:"env,omitempty"`
	Parameters []Parameter  `json:"parameters,omitempty"`
}

// skipOther skips a source that names another plugin. The section may be nil.
func (p *pluginSection) skipOther() error {
	if p == nil || p.Name == "" || p.Name == pluginName {
		return nil
	}
	return skipf("it names the plugin %s, and this one is %s", p.Name, pluginName)
}

// unclaimed says what becomes of a source with this section, if our discovery does not claim its directory.
func (p *pluginSection) unclaimed(mode detect.Mode, site *appSite) error {
	if mode == detect.Named && p.Name != "" {
		return nil
	}
	wanted := ".ytt, Chart.yaml or kustomization"
	if mode == detect.Marker {
		wanted = ".ytt"
	}
	dir := site.files.Display(site.dir)
	switch {
	case mode == detect.Named:
		return skipf("the plugin has no name, and with CMP_DISCOVER=named only another plugin could claim %s", dir)
	case p.Name == "":
		return skipf("the plugin has no name, and discovery finds no %s in %s", wanted, dir)
	}
	return fmt.Errorf("discovery finds no %s in %s, so Argo CD fails the app although it names the plugin; "+
		"add an empty .ytt, or set CMP_DISCOVER=named if the sidecar is the name-only variant", wanted, dir)
}

type namedValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// buildVariables are the ARGOCD_APP_* and KUBE_* variables, which are all that `$` substitution sees.
type buildVariables []namedValue

func (v buildVariables) substitute(text string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return "$"
		}
		if i := slices.IndexFunc(v, func(entry namedValue) bool { return entry.Name == name }); i >= 0 {
			return v[i].Value
		}
		return ""
	})
}

// environ returns the variables followed by those of the plugin section, which may be nil.
func (v buildVariables) environ(plugin *pluginSection) []string {
	var environ []string
	for _, entry := range v {
		environ = append(environ, entry.Name+"="+entry.Value)
	}
	if plugin == nil {
		return environ
	}
	for _, entry := range plugin.Env {
		environ = append(environ, "ARGOCD_ENV_"+entry.Name+"="+v.substitute(entry.Value))
	}
	encoded, _ := json.Marshal(plugin.Parameters) // strings cannot fail to encode
	environ = append(environ, "ARGOCD_APP_PARAMETERS="+string(encoded))
	for _, parameter := range plugin.Parameters {
		for _, entry := range parameter.variables() {
			environ = append(environ, entry.Name+"="+entry.Value)
		}
	}
	return environ
}

// variables returns the parameter as PARAM_* variables.
func (p Parameter) variables() []namedValue {
	var variables []namedValue
	base := "PARAM_" + variableName(p.Name)
	if p.String != nil {
		variables = append(variables, namedValue{base, *p.String})
	}
	for _, key := range slices.Sorted(maps.Keys(p.Map)) {
		variables = append(variables, namedValue{base + "_" + variableName(key), p.Map[key]})
	}
	for i, item := range p.Array {
		variables = append(variables, namedValue{fmt.Sprintf("%s_%d", base, i), item})
	}
	return variables
}

func variableName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
}

// refuseReferences finds a path into another source. Argo CD would turn $values/x into /x in an env entry,
// which may well be a file of this repository, and pass it on unresolved in a parameter.
func (p *pluginSection) refuseReferences(refs []string) error {
	for _, ref := range refs {
		refusal := func(kind, name string) error {
			return fmt.Errorf("plugin.%s %s has a path in $%s, but plugins cannot see other sources: "+
				"Argo CD resolves $%[3]s only for its own Helm; "+
				"keep the file in this source's repository, or give the values inline",
				kind, name, ref)
		}
		for _, form := range []string{"$" + ref + "/", "${" + ref + "}/"} {
			for _, entry := range p.Env {
				if strings.Contains(strings.ReplaceAll(entry.Value, "$$", " "), form) {
					return refusal("env", entry.Name)
				}
			}
			for _, parameter := range p.Parameters {
				refers := func(v namedValue) bool { return strings.HasPrefix(v.Value, form) }
				if slices.ContainsFunc(parameter.variables(), refers) {
					return refusal("parameters", parameter.Name)
				}
			}
		}
	}
	return nil
}
