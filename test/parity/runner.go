package parity

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// What Argo CD would tell the plugin, and the real tools get as flags.
const (
	releaseName = "demo"
	namespace   = "lab"
	kubeVersion = "1.34.0"
)

// Runner runs apps through both sides. It is safe for concurrent use.
type Runner struct {
	product string
}

// NewRunner skips the test unless PARITY is set. It fails the test if ytt, kustomize or helm is not on PATH.
// PARITY_CMP may name a binary to compare in place of the one that is built from this tree.
func NewRunner(t *testing.T) Runner {
	t.Helper()
	if os.Getenv("PARITY") == "" {
		t.Skip("this test needs ytt, kustomize and helm; `make parity` installs them and runs it")
	}
	for _, tool := range []string{"ytt", "kustomize", "helm", "helm-3.19", "helm-4.2"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Fatal(err)
		}
	}
	product, err := buildProduct()
	if err != nil {
		t.Fatal(err)
	}
	return Runner{product}
}

var buildProduct = sync.OnceValues(func() (string, error) {
	if given := os.Getenv("PARITY_CMP"); given != "" {
		return given, nil
	}
	product, err := filepath.Abs("../../bin/parity/cmp")
	if err != nil {
		return "", err
	}
	if output, err := exec.Command("go", "build", "-o", product, "../../cmd/cmp").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return product, nil
})

// Result is what one side made of an App.
type Result struct {
	Objects []map[string]any
	// Refusal is the message of the program that failed, or empty.
	Refusal string
}

// Comparison holds the results of both sides.
type Comparison struct {
	Product, Tools Result
}

// BothFailed tells whether both sides refused the app.
func (c Comparison) BothFailed() bool { return c.Product.Refusal != "" && c.Tools.Refusal != "" }

// Difference describes how the sides disagree. It is empty if they gave equal objects in one order, or both failed.
func (c Comparison) Difference() string {
	switch {
	case c.BothFailed():
		return ""
	case c.Product.Refusal != "":
		return "only the product fails: " + c.Product.Refusal
	case c.Tools.Refusal != "":
		return "only the real tools fail: " + c.Tools.Refusal
	}
	if diff := cmp.Diff(c.Tools.Objects, c.Product.Objects); diff != "" {
		return "the objects differ (-real tools +product):\n" + diff
	}
	return ""
}

// Compare runs an app through both sides, each in a copy of its own.
func (r Runner) Compare(t *testing.T, app App) Comparison {
	t.Helper()
	return Comparison{Product: result(t, app, r.generate), Tools: result(t, app, runTools)}
}

// Agree fails the test, and prints the app, unless both sides agree on it.
func (r Runner) Agree(t *testing.T, app App) Comparison {
	t.Helper()
	comparison := r.Compare(t, app)
	if difference := comparison.Difference(); difference != "" {
		t.Errorf("%s\nThe app:\n%s", difference, app)
	}
	return comparison
}

func result(t *testing.T, app App, render func(scratch, App) ([]byte, error)) Result {
	t.Helper()
	place := scratch(t.TempDir())
	if err := writeFiles(place.repo("."), app.Files); err != nil {
		t.Fatal(err)
	}
	stream, err := render(place, app)
	if refused, ok := errors.AsType[refusal](err); ok {
		return Result{Refusal: string(refused)}
	}
	if err != nil {
		t.Fatal(err)
	}
	// Argo CD reads the stream so, and refuses it whole if it cannot.
	objects, err := manifest.Parse("the output", stream)
	if err != nil {
		return Result{Refusal: err.Error()}
	}
	var all Result
	for _, object := range objects {
		all.Objects = append(all.Objects, object.Data)
	}
	return all
}

func (r Runner) generate(place scratch, app App) ([]byte, error) {
	if app.ArgoCD != "" {
		return r.generateNative(place, app)
	}
	args := slices.Concat(
		[]string{"generate", "--repo-root", place.repo("."), "--validation", "off", "--allow-empty"},
		[]string{"--name", releaseName, "--namespace", namespace, "--kube-version", kubeVersion},
		flags("--ytt-files", app.YttFiles),
		flags("--ytt-values-files", app.YttValuesFiles),
		flags("--helm-values-files", app.HelmValuesFiles),
		flags("--env", slices.Concat(app.Env, app.TypedEnv)),
	)
	stream, err := place.run(place.repo(app.Dir), r.product, args...)
	if refused, ok := errors.AsType[refusal](err); ok && !strings.Contains(string(refused), "render failed") {
		return nil, fmt.Errorf("the product ended without a verdict on the app: %s", string(refused))
	}
	return stream, err
}

func flags(name string, values []string) []string {
	var args []string
	for _, value := range values {
		args = append(args, name, value)
	}
	return args
}

// scratch is the directory of one side. It holds the repository and all that the programs write.
type scratch string

func (s scratch) path(name string) string { return filepath.Join(string(s), name) }
func (s scratch) repo(name string) string { return filepath.Join(string(s), "repo", name) }

// refusal is the error of a program that ran and failed, as opposed to a fault of the test.
type refusal string

func (r refusal) Error() string { return string(r) }

func (s scratch) run(dir, program string, args ...string) ([]byte, error) {
	command := exec.Command(program, args...)
	command.Dir = dir
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + s.path("home"), "TMPDIR=" + string(s), "CMP_OFFLINE=true",
	}
	stdout, err := command.Output()
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, refusal(fmt.Sprintf("%s: %s", filepath.Base(program), bytes.TrimSpace(exited.Stderr)))
	}
	return stdout, err
}
