package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// pluginName is metadata.name in plugin.yaml.
const pluginName = "cmp-ytt"

// pluginSection is a source's plugin: section.
type pluginSection struct {
	Name       string               `json:"name,omitempty"`
	Env        []namedValue         `json:"env,omitempty"`
	Parameters []settings.Parameter `json:"parameters,omitempty"`
}

// skipOther skips a source that names another plugin. The section may be nil.
func (p *pluginSection) skipOther() error {
	if p == nil || p.Name == "" || p.Name == pluginName {
		return nil
	}
	return finding.Skip("it names the plugin %s, and this one is %s; "+
		"if that only wraps kustomize, helm or directory, say so with --plugin %[1]s=TYPE", p.Name, pluginName)
}

// unclaimed says what becomes of a source with a plugin section, if our discovery does not claim its directory.
func (s *site) unclaimed() error {
	mode, p := s.planner.Discover, s.Plugin
	wanted := ".ytt, Chart.yaml or kustomization"
	if mode == detect.Marker {
		wanted = ".ytt"
	}
	dir := s.files.Display(s.dir)
	switch {
	case mode == detect.Named:
		return finding.Skip("the plugin has no name, and with CMP_DISCOVER=named only another plugin could claim %s", dir)
	case p.Name == "":
		return finding.Skip("the plugin has no name, and discovery finds no %s in %s", wanted, dir)
	}
	return fmt.Errorf("discovery finds no %s in %s, so Argo CD fails the app although it names the plugin; "+
		"add an empty .ytt, or set CMP_DISCOVER=named if the sidecar is the name-only variant", wanted, dir)
}

type namedValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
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
				texts := slices.AppendSeq(append(parameter.Array, *cmp.Or(parameter.String, new(""))), maps.Values(parameter.Map))
				if slices.ContainsFunc(texts, func(text string) bool { return strings.HasPrefix(text, form) }) {
					return refusal("parameters", parameter.Name)
				}
			}
		}
	}
	return nil
}
