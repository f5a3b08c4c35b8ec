// Package largeapp generates kustomizations that are large enough to be built in batches, and that tie their objects
// together in each way that kustomize knows.
package largeapp

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"
)

// Link is a field by which one kind names another, and which kustomize keeps up to date.
type Link struct {
	From, FromAPIVersion string
	To, ToAPIVersion     string
	// Path leads to the field, through keys between slashes.
	Path string
}

// Links reads the table of name references from the source of the linked kustomize, which does not export it.
func Links(t testing.TB) []Link {
	t.Helper()
	const table = "sigs.k8s.io/kustomize/api/internal/konfig/builtinpluginconsts"
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", table).Output()
	if err != nil {
		t.Fatalf("go list %s: %v", table, err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "namereference.go"))
	if err != nil {
		t.Fatal(err)
	}
	var config struct {
		NameReference []struct {
			resid.Gvk
			FieldSpecs []types.FieldSpec
		}
	}
	_, literal, _ := strings.Cut(string(source), "`")
	literal, _, _ = strings.Cut(literal, "`")
	if err := yaml.Unmarshal([]byte(literal), &config); err != nil || len(config.NameReference) == 0 {
		t.Fatalf("the table of name references has moved or changed its form: %v", err)
	}
	var links []Link
	for _, to := range config.NameReference {
		for _, from := range to.FieldSpecs {
			links = append(links, Link{from.Kind, apiVersion(from.Gvk), to.Kind, apiVersion(to.Gvk), from.Path})
		}
	}
	return links
}

// apiVersion returns one that a selector matches.
func apiVersion(selector resid.Gvk) string {
	if selector.Version == "" {
		selector.Version = "v1"
	}
	return selector.ApiVersion()
}
