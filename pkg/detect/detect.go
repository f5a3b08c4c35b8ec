// Package detect tells what a directory is, and whether the plugin should claim it.
package detect

import (
	"fmt"
	"io/fs"
)

// Markers are what a directory's own entries say about it.
type Markers struct {
	Ytt, Chart, Kustomization bool
}

// Scan finds the markers among a directory's entries.
func Scan(entries []fs.DirEntry) Markers {
	var found Markers
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ".ytt":
			found.Ytt = true
		case entry.IsDir():
		case name == "Chart.yaml":
			found.Chart = true
		case IsKustomization(name):
			found.Kustomization = true
		}
	}
	return found
}

// IsKustomization tells whether kustomize looks for a file of this base name.
func IsKustomization(name string) bool {
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization"
}

// Pipeline is the stages that follow ytt.
type Pipeline struct {
	Helm, Kustomize bool
}

// String returns the stages joined by plus signs, such as ytt+helm.
func (p Pipeline) String() string {
	name := "ytt"
	if p.Helm {
		name += "+helm"
	}
	if p.Kustomize {
		name += "+kustomize"
	}
	return name
}

// Renderer overrides detection. The empty Renderer is Auto.
type Renderer string

// The renderers.
const (
	Auto      Renderer = "auto"
	Helm      Renderer = "helm"
	Kustomize Renderer = "kustomize"
	Ytt       Renderer = "ytt"
)

// Pipeline returns the stages to run. It fails if the chosen renderer has nothing to work on.
func (m Markers) Pipeline(renderer Renderer) (Pipeline, error) {
	switch {
	case renderer == Auto || renderer == "":
		return Pipeline{Helm: m.Chart, Kustomize: m.Kustomization}, nil
	case renderer == Helm && !m.Chart:
		return Pipeline{}, fmt.Errorf("renderer is %s, but there is no Chart.yaml", renderer)
	case renderer == Kustomize && !m.Kustomization:
		return Pipeline{}, fmt.Errorf("renderer is %s, but there is no kustomization.yaml", renderer)
	case renderer != Helm && renderer != Kustomize && renderer != Ytt:
		return Pipeline{}, fmt.Errorf("unknown renderer %q", renderer)
	}
	return Pipeline{Helm: renderer == Helm, Kustomize: renderer == Kustomize}, nil
}

// Mode says how much the plugin claims. Argo CD asks a plugin before its own Helm and kustomize.
type Mode string

// The modes.
const (
	// Plugin claims .ytt always, and a chart or kustomization if the Application has a plugin section.
	Plugin Mode = "plugin"
	// All claims all three markers.
	All Mode = "all"
	// Marker claims .ytt alone.
	Marker Mode = "marker"
	// Named claims nothing. It describes a sidecar without discovery, which gets the sources that name it.
	Named Mode = "named"
)

// Claims tells whether the plugin takes a directory with these markers.
func (mode Mode) Claims(found Markers, hasPluginSection bool) bool {
	native := found.Chart || found.Kustomization
	return found.Ytt && mode != Named || native && (mode == All || mode == Plugin && hasPluginSection)
}
