// Package clusterapi holds the built binary against Cluster API's own code: its CRDs, its webhooks, and the functions
// that decide whether a machine is up to date.
// Run it with -count=1: Go's test cache does not see changes to the product, which is another module.
package clusterapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/cluster-api/feature"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

var seed = flag.Uint64("seed", 1, "seed for the values that the fields are changed to")

var product = flag.String("product", "", "absolute path of a cmp to test, in place of one that is built for the run")

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "clusterapi")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if flag.Parse(); *product == "" {
		*product = filepath.Join(dir, "cmp")
		build := exec.Command("go", "build", "-C", "../..", "-o", *product, "./cmd/cmp")
		if output, err := build.CombinedOutput(); err != nil {
			log.Panicf("go build: %v\n%s", err, output)
		}
	}
	// The product cannot see a cluster's feature gates, and takes each for open.
	gates := "ClusterTopology=true,KubeadmBootstrapFormatIgnition=true,MachineTaintPropagation=true"
	if err := feature.MutableGates.Set(gates); err != nil {
		log.Panic(err)
	}
	ctrllog.SetLogger(logr.Discard())
	m.Run()
}

// trial is one change to a small set of objects. Each gets a namespace of its own, so that one run judges them all.
type trial struct {
	name          string
	before, after objects
}

func namespaceOf(index int) string { return "trial-" + strconv.Itoa(index) }

type reference struct{ Kind, Namespace, Name string }

type finding struct {
	Severity, Code, Path, Message string
	Object                        reference
}

type effect struct {
	Action, Summary string
	Object          reference
	Machines        *int
}

type report struct {
	Findings []finding
	Apps     []struct{ Effects []effect }
}

// run commits the objects before each trial, puts those after it in their place, and runs a command against that base.
func run(t *testing.T, trials []trial, command ...string) report {
	t.Helper()
	dir := t.TempDir()
	write := func(side func(trial) objects) {
		for first := 0; first < len(trials); first += trialsPerApp {
			var stream bytes.Buffer
			for i := first; i < min(first+trialsPerApp, len(trials)); i++ {
				for _, object := range side(trials[i]) {
					placed := object.DeepCopy()
					placed.SetNamespace(namespaceOf(i))
					fmt.Fprintf(&stream, "---\n%s\n", must(json.Marshal(placed.Object)))
				}
			}
			writeApp(t, filepath.Join(dir, namespaceOf(first)), stream.Bytes())
		}
	}
	write(func(tr trial) objects { return tr.before })
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm base"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir = dir
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
	write(func(tr trial) objects { return tr.after })

	var stderr bytes.Buffer
	process := exec.Command(*product, append(command, "--base", "HEAD", "--output", "json")...)
	process.Dir, process.Stderr, process.Env = dir, &stderr, append(os.Environ(), "CMP_OFFLINE=true", "CMP_TIMEOUT=0")
	output, err := process.Output()
	t.Logf("cmp %s took %s of CPU time", command, process.ProcessState.UserTime())
	var result report
	if json.Unmarshal(output, &result) != nil {
		t.Fatalf("cmp %s: %v\n%s", command, err, &stderr)
	}
	for _, f := range result.Findings {
		if f.Object.Kind == "" {
			t.Fatalf("cmp %s: %+v", command, f)
		}
	}
	return result
}

const trialsPerApp = 200

func writeApp(t *testing.T, dir string, stream []byte) {
	t.Helper()
	anchor := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + filepath.Base(dir) + "}\n"
	err := errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, ".ytt"), nil, 0o644),
		os.WriteFile(filepath.Join(dir, "objects.yaml"), append([]byte(anchor), stream...), 0o644),
	)
	if err != nil {
		t.Fatal(err)
	}
}

// must is for steps of the test's own set-up.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
