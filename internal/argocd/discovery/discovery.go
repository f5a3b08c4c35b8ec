// Package discovery answers Argo CD's question whether the plugin claims a directory.
//
// Argo CD asks on every refresh of every app that names no tool. So this package imports none of the large libraries,
// and cmd/cmp-discover makes a small program of it.
package discovery

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// Lookup reads a variable, as os.LookupEnv does.
type Lookup func(name string) (value string, found bool)

// DescribesApp tells whether the variables are those that Argo CD sends for an Application.
func (lookup Lookup) DescribesApp() bool {
	_, found := lookup("ARGOCD_APP_NAME")
	return found
}

// Answer prints the pipeline for a directory if the plugin claims it, and else nothing.
//
// A fault in a variable does not stop a claim. Argo CD takes a failed discovery for a miss, and would
// deploy the templates unevaluated; the render that follows reports the fault.
func Answer(out io.Writer, dir string, lookup Lookup) error {
	entries, err := workspace.Unconfined(dir).List(".")
	if err != nil {
		return err
	}
	found := detect.Scan(entries)
	parameters, hasPluginSection := lookup("ARGOCD_APP_PARAMETERS")
	// When Argo CD lists a repository's apps it sends no variables, and a claim would hide all other apps.
	inArgoCD := lookup.DescribesApp() || workspace.WasSent(dir)
	if !mode(lookup).Claims(found, hasPluginSection || !inArgoCD) {
		return nil
	}
	pipeline, err := found.Pipeline(renderer(parameters))
	if err != nil {
		pipeline, _ = found.Pipeline(detect.Auto) // Auto fits every directory.
	}
	_, err = fmt.Fprintln(out, pipeline)
	return err
}

func mode(lookup Lookup) detect.Mode {
	written, _ := lookup("CMP_DISCOVER")
	chosen := detect.Mode(strings.TrimSpace(written))
	if slices.Contains([]detect.Mode{detect.All, detect.Marker}, chosen) {
		return chosen
	}
	return detect.Plugin
}

func renderer(parameters string) (chosen detect.Renderer) {
	var entries []struct{ Name, String string }
	_ = json.Unmarshal([]byte(parameters), &entries) // Parameters that cannot be read choose no renderer.
	for _, entry := range entries {
		if entry.Name == "renderer" {
			chosen = cmp.Or(detect.Renderer(entry.String), chosen)
		}
	}
	return chosen
}
