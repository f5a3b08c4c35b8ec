package settings

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/test/doctest"
)

// TestGeneratedFilesAreFresh writes them instead if UPDATE is set, as `make generate` does.
func TestGeneratedFilesAreFresh(t *testing.T) {
	for name, want := range map[string]string{
		"plugin.yaml":                     pluginYAML(t, discovery),
		"packaging/plugin-name-only.yaml": pluginYAML(t, noDiscovery),
	} {
		if os.Getenv("UPDATE") != "" {
			if err := os.WriteFile("../../"+name, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile("../../" + name)
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Errorf("%s is stale; run make generate:\n%s", name, diff)
		}
	}
}

const (
	discovery = `  # CMP_DISCOVER decides what is claimed.
  discover:
    find:
      command: [/usr/local/bin/argocd-cmp-ytt-discover]
`
	noDiscovery = "  # With no discovery, the plugin gets only the Applications that name it, and Argo CD sends each repository once.\n"
)

func pluginYAML(t *testing.T, discover string) string {
	static, err := yaml.Marshal(Fixed())
	if err != nil {
		t.Fatal(err)
	}
	return `# Written by make generate, from internal/settings.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: cmp-ytt
# There is no spec.version, because it would become part of the name.
spec:
` + discover + `  generate:
    command: [/usr/local/bin/argocd-cmp-ytt, generate]
  parameters:
    dynamic:
      command: [/usr/local/bin/argocd-cmp-ytt, parameters, --current]
    static:
      ` + strings.ReplaceAll(strings.TrimSpace(string(static)), "\n", "\n      ") + "\n"
}

func TestGeneratedSettingsAreFresh(t *testing.T) {
	const page = "../../docs/settings.md"
	var app, operator [][]string
	for _, s := range table {
		kind := s.kind
		if s.choices != nil {
			kind = doctest.Code(s.choices...)
		}
		app = append(app, []string{doctest.Code(s.name), kind, doctest.Code(s.standard), s.help})
	}
	for _, v := range variables {
		operator = append(operator, []string{doctest.Code(v.name), doctest.Code(v.standard), v.help})
	}
	doctest.Table(t, page, []string{"Setting", "Type", "Default", "Meaning"}, app)
	doctest.Table(t, page, []string{"Variable", "Default", "Meaning"}, operator)
}
