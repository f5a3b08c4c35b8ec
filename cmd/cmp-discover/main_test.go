package main

import (
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestProgram(t *testing.T) {
	program := filepath.Join(t.TempDir(), "cmp-discover")
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	for _, module := range info.Deps {
		if regexp.MustCompile(`k8s\.io|helm\.sh|carvel\.dev|jsonschema`).MatchString(module.Path) {
			t.Errorf("discovery links %s", module.Path)
		}
	}

	chart := t.TempDir()
	if err := os.WriteFile(filepath.Join(chart, "Chart.yaml"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for variable, want := range map[string]string{
		"CMP_DISCOVER=":              "",
		"CMP_DISCOVER=all":           "ytt+helm\n",
		"ARGOCD_APP_PARAMETERS=null": "ytt+helm\n",
	} {
		command := exec.Command(program)
		command.Dir, command.Env = chart, []string{"ARGOCD_APP_NAME=demo", variable}
		if got, err := command.Output(); err != nil || string(got) != want {
			t.Errorf("with %s it printed %q, want %q; error %v", variable, got, want, err)
		}
	}
}
