package argocd

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/release"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The keys of argocd-cm and argocd-cmd-params-cm that we follow.
const (
	BuildOptions          = "kustomize.buildOptions"
	Exclusions            = "resource.exclusions"
	Inclusions            = "resource.inclusions"
	GlobalProjects        = "globalProjects"
	ApplicationNamespaces = "application.namespaces"
	NewFileGlobbing       = "applicationsetcontroller.enable.new.git.file.globbing"
	AllowOutsideLinks     = "reposerver.allow.oob.symlinks"
)

// Config is what is known about an installation of Argo CD. It is plain data.
type Config struct {
	Namespace string
	Release   release.Release
	// Evidence says what tells the release, such as "the chart argo-cd 9.4.0". It is empty for a flag.
	Evidence string
	// Settings holds the known entries of argocd-cm and argocd-cmd-params-cm, which have no key in common.
	Settings map[string]string
}

// IsOn tells whether a switch is known to be on.
func (c Config) IsOn(key string) bool {
	isOn, _ := strconv.ParseBool(c.Settings[key]) // Anything else is off.
	return isOn
}

// Only returns the release, the namespace and some of the settings.
func (c Config) Only(keys ...string) Config {
	only := Config{Namespace: c.Namespace, Release: c.Release}
	for _, key := range keys {
		if text, isKnown := c.Settings[key]; isKnown {
			only.Set(key, text)
		}
	}
	return only
}

// Or fills in from another Config what this one does not know.
func (c Config) Or(other Config) Config {
	if c.Namespace = cmp.Or(c.Namespace, other.Namespace); c.Release.IsGuess() {
		c.Release, c.Evidence = other.Release, other.Evidence
	}
	own := c.Settings
	c.Settings = map[string]string{}
	maps.Copy(c.Settings, other.Settings)
	maps.Copy(c.Settings, own)
	return c
}

// IsEmpty tells whether neither the release nor any setting is known.
func (c Config) IsEmpty() bool { return c.Release.IsGuess() && len(c.Settings) == 0 }

// Set records a setting.
func (c *Config) Set(key, text string) {
	if c.Settings == nil {
		c.Settings = map[string]string{}
	}
	c.Settings[key] = text
}

// setAll records the entries of a ConfigMap's data. In a chart's values a switch may be a boolean, and a null
// takes a default away.
func (c *Config) setAll(data map[string]any) {
	for key, value := range data {
		switch value := value.(type) {
		case string:
			c.Set(key, value)
		case nil:
			c.Set(key, "")
		case bool:
			c.Set(key, strconv.FormatBool(value))
		}
	}
}

// setVersion records the release, unless the version is none, as a tag such as latest is.
func (c *Config) setVersion(version, evidence string) {
	if parsed, err := release.Parse(version); err == nil {
		c.Release, c.Evidence = parsed, evidence
	}
}

func isConfigMap(name string) bool { return name == "argocd-cm" || name == "argocd-cmd-params-cm" }

// ConfigIn returns what a rendered object says about an installation, which is nothing for nearly all.
func ConfigIn(object manifest.Object, destinationNamespace string) Config {
	ref := object.Ref()
	config := Config{Namespace: cmp.Or(ref.Namespace, destinationNamespace)}
	switch {
	case ref.APIVersion == "v1" && ref.Kind == "ConfigMap" && isConfigMap(ref.Name):
		if ref.Name == "argocd-cm" {
			config.Set(BuildOptions, "")
		}
		config.setAll(tree.Map(object.Data, "data"))
	case ref.Kind == "Deployment" && strings.HasSuffix(ref.Name, "repo-server"):
		// A sidecar may run another release, and comes later.
		for _, container := range slices.Backward(tree.List(object.Data, "spec", "template", "spec", "containers")) {
			image, _, _ := strings.Cut(path.Base(tree.Text(container, "image")), "@")
			if tag, found := strings.CutPrefix(image, "argocd:"); found {
				config.setVersion(tag, "the image "+image)
			}
		}
	case isKind(object, "ArgoCD"):
		// The operator writes the two ConfigMaps from this.
		config.setVersion(object.Text("spec", "version"), ref.String())
		config.Set(BuildOptions, object.Text("spec", "kustomizeBuildOptions"))
		config.Set(Exclusions, object.Text("spec", "resourceExclusions"))
		config.Set(Inclusions, object.Text("spec", "resourceInclusions"))
		config.setAll(tree.Map(object.Data, "spec", "extraConfig"))
	}
	return config
}
