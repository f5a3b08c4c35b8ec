package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const ksopsScript = `#!/bin/sh
set -e
for file in $(grep -o '[^][ ,]*\.enc\.yaml' | sort -u); do echo ---; sops decrypt "$file"; done
`

func TestGeneratorsRenderAsInArgoCD(t *testing.T) {
	need(t, "kustomize-5.7", "helm", "sops", "age-keygen")
	tools := t.TempDir()
	// This Argo CD ships a kustomize that treats the namespace of a chart otherwise than the newest does.
	shipped, err := exec.LookPath("kustomize-5.7")
	check(t, err)
	check(t, os.Symlink(shipped, filepath.Join(tools, "kustomize")))
	key := filepath.Join(tools, "keys.txt")
	run(t, exec.Command("age-keygen", "-o", key))
	recipient := strings.TrimSpace(string(run(t, exec.Command("age-keygen", "-y", key))))
	check(t, os.WriteFile(filepath.Join(tools, "ksops"), []byte(ksopsScript), 0o700))
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("SOPS_AGE_KEY_FILE", key)

	files := txtar.Parse(read(t, "testdata/generators.txtar"))
	for i, file := range files.Files {
		if strings.HasSuffix(file.Name, ".enc.yaml") {
			files.Files[i].Data = run(t, exec.Command("sops", "encrypt", "--age", recipient,
				"--encrypted-regex", "^(data|stringData|spec)$", saved(t, file.Data)))
		}
	}
	s := newSite(t, saved(t, txtar.Format(files)))
	s.environ = append(s.environ, "PATH="+os.Getenv("PATH"), "SOPS_AGE_KEY_FILE="+key)
	const plugins = "--enable-alpha-plugins --enable-exec"
	s.compareTable(t, []tableCase{
		{source("path: base").with(plugins), "base@example.com"},
		{source("path: overlay").with(plugins), `"stringData":{"password":"overlay-password"}`},
		{source("path: unbased").with(plugins), "fails: cannot merge or replace"},
		{source("path: base"), "fails: external plugins disabled"},
		{source("path: inflating").with("--enable-helm"), "small in own"},
		{source("path: inflating"), "fails: --enable-helm"},
	})
}
