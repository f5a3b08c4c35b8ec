package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"syscall"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// app is a directory to render. values, if set, is a Helm values file in it.
type app struct{ dir, values string }

// bench holds what both sides need. They run offline, with a home of their own.
type bench struct{ product, released, scratch string }

func newBench(scratch string) bench {
	b := bench{product: filepath.Join(scratch, "cmp"), scratch: scratch}
	run(exec.Command("go", "build", "-o", scratch+"/", "./cmd/..."))
	// kubeconform gets our own schemas, so that both sides judge the same custom resources.
	for kind, version := range map[string]string{
		"openstackcluster": "v1beta1", "openstackmachinetemplate": "v1beta1", "neutronrouterflavor": "v1alpha1",
	} {
		var schema bytes.Buffer
		run(b.command(&schema, b.product, "explain", kind, "--api-version", version, "--output", "json-schema"))
		tree{"schemas/" + kind + "_" + version + ".json": schema.String()}.write(scratch)
	}
	return b
}

func (b bench) command(out io.Writer, name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir, command.Stdout = b.scratch, out
	command.Env = []string{"HOME=" + b.scratch, "TMPDIR=" + b.scratch, "CMP_OFFLINE=true", "PATH=" + os.Getenv("PATH")}
	return command
}

func (b bench) commandIn(dir, name string, args ...string) *exec.Cmd {
	command := b.command(nil, name, args...)
	command.Dir = dir
	return command
}

// outcome is a command's stderr, and its peak memory in MiB.
type outcome struct {
	stderr string
	peak   float64
}

func run(command *exec.Cmd) outcome {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", command, err, &stderr))
	}
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	peak := float64(usage.Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	return outcome{stderr.String(), peak}
}

func (b bench) generate(a app, out io.Writer) outcome {
	args := []string{"generate", a.dir, "--name", "bench"}
	if a.values != "" {
		args = append(args, "--helm-values-files", a.values)
	}
	return run(b.command(out, b.product, args...))
}

// chain prepares a copy of the app's parent, as Argo CD would send one, and returns the work that is to be timed.
func (b bench) chain(a app, out io.Writer) (work func()) {
	copied, err := os.MkdirTemp(b.scratch, "chain")
	check(err)
	dir := filepath.Join(copied, filepath.Base(a.dir))
	steps := [][]string{{"ytt", "-f", a.dir, "--output-files", dir}, {"kustomize", "build", dir}}
	if _, err := os.Stat(filepath.Join(a.dir, "Chart.yaml")); err == nil {
		check(os.CopyFS(copied, os.DirFS(filepath.Dir(a.dir))))
		template := []string{"helm", "template", "bench", dir, "--include-crds", "--kube-version", "1.37.0"}
		if a.values != "" {
			template = append(template, "--values", filepath.Join(dir, a.values))
		}
		steps = [][]string{
			{"ytt", "-f", filepath.Join(a.dir, "values.yaml"), "--output-files", dir},
			{"helm", "dependency", "build", dir},
			template,
		}
	}
	return func() {
		for _, step := range steps[:len(steps)-1] {
			run(b.command(nil, step[0], step[1:]...))
		}
		validator := b.command(nil, "kubeconform", "-strict", "-ignore-missing-schemas",
			"-schema-location", filepath.Join(b.scratch, "schemas/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"))
		pipe, err := validator.StdinPipe()
		check(err)
		check(validator.Start())
		last := steps[len(steps)-1]
		run(b.command(io.MultiWriter(pipe, out), last[0], last[1:]...))
		check(pipe.Close())
		check(validator.Wait())
	}
}

// compare requires both sides to give the same objects.
func (b bench) compare(a app) {
	var ours, theirs bytes.Buffer
	b.generate(a, &ours)
	b.chain(a, &theirs)()
	got, err := manifest.Parse("cmp", ours.Bytes())
	check(err)
	want, err := manifest.Parse("the chain", theirs.Bytes())
	check(err)
	if !slices.EqualFunc(got, want, func(x, y manifest.Object) bool { return reflect.DeepEqual(x.Data, y.Data) }) {
		check(fmt.Errorf("%s: the two sides give different objects", a.dir))
	}
}
