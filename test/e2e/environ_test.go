package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the environments in internal/argocd/testdata from what Argo CD sends")

var sidecarVariables = []string{
	"ARGOCD_PLUGINSOCKFILEPATH", "ARGOCD_CMP_WORKDIR", "ARGOCD_LOG_FORMAT", "ARGOCD_LOG_LEVEL", "TMPDIR", "CMP_CACHE_DIR", "CMP_OFFLINE",
}

// spy stands in for the plugin, and renders the variables that the request added to the sidecar's own.
func spy() error {
	sent := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(sidecarVariables, name)
	})
	slices.Sort(sent)
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"apiVersion": "v1", "kind": "Spy", "sent": strings.Join(sent, "\n") + "\n"})
}

// TestEnviron compares the want-N.env files with the real repo-server. The tests of internal/argocd compare
// the planned sources with the same files: the two cannot share a module, as their k8s.io versions differ.
func TestEnviron(t *testing.T) {
	self, err := os.Executable()
	check(t, err)
	program := filepath.Join(t.TempDir(), "spy")
	check(t, os.Symlink(self, program))
	startSidecar(t, fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ConfigManagementPlugin, metadata: {name: cmp-ytt},
		spec: {discover: {fileName: "*"}, generate: {command: [%q]}}}`, program))

	files, _ := filepath.Glob(project + "/internal/argocd/testdata/environ/*.txtar")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			root, recorded := unpack(t, file), read(t, file)
			archive := txtar.Parse(recorded)
			archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want-") })
			for i, request := range requests(t, parseApplication(t, read(t, root, "application.yaml"))) {
				response, err := generate(t, root, request)
				check(t, err)
				sent := parseObjects(t, []byte(response.Manifests[0])).field(t, "/Spy//", "sent")
				archive.Files = append(archive.Files, txtar.File{Name: fmt.Sprintf("want-%d.env", i+1), Data: []byte(sent)})
			}
			if *update {
				write(t, file, string(txtar.Format(archive)))
			} else if diff := cmp.Diff(string(recorded), string(txtar.Format(archive))); diff != "" {
				t.Errorf("-recorded +sent by Argo CD:\n%s", diff)
			}
		})
	}
}
