// Command bench times cmp against the chain of ytt, kustomize or helm, and kubeconform, which must be on PATH.
// It prints the tables of docs/performance.md. Run it from the repository's root.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// check gives up. main reports the error once it has cleaned up.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	chart := flag.String("chart", "", "Also time the chart in `DIR`, whose dependencies lie beside it.")
	values := flag.String("values", "", "A values `FILE` in that chart.")
	flag.Parse()
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(os.Stderr, "bench:", cause)
			os.Exit(1)
		}
	}()
	scratch, err := os.MkdirTemp("", "cmp-bench-")
	check(err)
	defer os.RemoveAll(scratch)
	b := newBench(scratch)
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())

	fmt.Println("\n| Work | Objects | cmp | Chain | Ratio | Peak memory |\n|---|---|---|---|---|---|")
	few := app{dir: b.repository("few", listedFlavors(4))}
	cluster := app{dir: b.repository("chart", clusterChart()) + "/cluster"}
	many := app{dir: b.repository("many", listedFlavors(2000))}
	rows := []race{b.race("A small kustomization", few, 300), b.race("A cluster chart", cluster, 30)}
	if *chart != "" {
		dir, err := filepath.Abs(*chart)
		check(err)
		rows = append(rows, b.race(filepath.Base(dir), app{dir, *values}, 30))
	}
	rows = append(rows, b.race("A large kustomization", many, 5))
	// A child's peak counts its parent's memory, so the objects are parsed only once all peaks are known.
	checking, growth := b.checking(), b.growth()
	for _, r := range rows {
		fmt.Printf("| %s | %d | %.0f ms | %.0f ms | %.2f | %.0f MiB |\n", r.name, b.compare(r.app), r.ours, r.theirs, r.ours/r.theirs, r.peak)
	}
	fmt.Print(checking, growth)
}

func (b bench) repository(name string, files tree) string {
	files[".git/keep"] = ""
	return files.write(filepath.Join(b.scratch, name))
}

func milliseconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds() * 1000
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

type race struct {
	name string
	app
	ours, theirs, peak float64
}

// race lets the sides take turns, so that a busy moment of the machine falls on both.
func (b bench) race(name string, a app, turns int) race {
	var ours, theirs, peaks []float64
	for range turns {
		ours = append(ours, milliseconds(func() { peaks = append(peaks, b.generate(a, io.Discard).peak) }))
		theirs = append(theirs, milliseconds(b.chain(a, io.Discard)))
	}
	return race{name, a, median(ours), median(theirs), slices.Max(peaks)}
}

func (b bench) checking() string {
	const pairs = 10
	root := b.repository("monorepo", tree{})
	var apps []app
	for i := range pairs {
		apps = append(apps, app{dir: listedFlavors(4).write(fmt.Sprint(root, "/sync", i))},
			app{dir: clusterChart().write(fmt.Sprint(root, "/chart", i)) + "/cluster"})
	}
	var ours, theirs []float64
	for range 5 {
		ours = append(ours, milliseconds(func() { run(b.command(nil, b.product, "check", "--quick", root)) }))
		var loop float64
		for _, a := range apps {
			loop += milliseconds(b.chain(a, io.Discard))
		}
		theirs = append(theirs, loop)
	}
	return fmt.Sprintf("\ncmp check --quick on %d small kustomizations and %[1]d cluster charts: %.0f ms. A loop over the chain: %.0f ms, %.1f times as long.\n",
		pairs, median(ours), median(theirs), median(theirs)/median(ours))
}
