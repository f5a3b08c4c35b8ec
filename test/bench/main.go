// Command bench times cmp against the chain of ytt, kustomize or helm, and kubeconform, which must be on PATH.
// It prints the tables of CONTRIBUTING.md, and fails if a target is missed.
// Run it from the repository's root.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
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
	checkout := flag.String("chart", "",
		"Time the chart in this checkout `DIR` of capi-helm-charts, and not our stand-in.")
	fleet := flag.String("fleet", "", "Time this checkout `DIR` of govuk-helm-charts, and not our stand-in.")
	root := flag.String("root", "", "The `FILE` with the root Application of that checkout.")
	released := flag.String("released", "", "Also time the start-up against the binary at this absolute `PATH`.")
	only := flag.String("only", "", "Measure only the targets whose work matches `REGEXP`.")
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
	b.released = *released
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())

	c, apps := b.openChart(*checkout), b.kustomizations()
	missed := 0
	fmt.Println("\n| Work | Time | Against | Its time | Ratio | At most |\n|---|---|---|---|---|---|")
	for _, t := range b.targets(c, apps, b.openFleet(*fleet, *root)) {
		if regexp.MustCompile(*only).MatchString(t.work) {
			row, met := t.measure()
			if fmt.Println(row); !met {
				missed++
			}
		}
	}
	if *only == "" {
		fmt.Print(b.memory(c, apps), b.growth())
	}
	// A child's peak counts its parent's memory, so the objects are parsed only once all peaks are known.
	for _, a := range []app{c.app, apps.listed, apps.patched} {
		b.compare(a)
	}
	if missed > 0 {
		check(fmt.Errorf("%d of the targets were missed", missed))
	}
}

// kustomizations are apps of sync-plugin CRs.
type kustomizations struct{ small, listed, fewPatched, patched app }

func (b bench) kustomizations() kustomizations {
	return kustomizations{
		small:      app{dir: b.repository("small", listedFlavors(4))},
		listed:     app{dir: b.repository("listed", listedFlavors(2000))},
		fewPatched: app{dir: b.repository("few-patched", patchedFlavors(200))},
		patched:    app{dir: b.repository("patched", patchedFlavors(2000))},
	}
}

func (b bench) memory(c chart, apps kustomizations) string {
	table := "\n| `generate` | Time | Peak memory |\n|---|---|---|\n"
	for _, row := range []struct {
		name string
		app
	}{{"4 CRs", apps.small}, {c.name, c.app}, {"2,000 CRs with a patch", apps.patched}} {
		var times, peaks []float64
		for range 9 {
			times = append(times, milliseconds(func() { peaks = append(peaks, b.generate(row.app, io.Discard).peak) }))
		}
		table += fmt.Sprintf("| %s | %.0f ms | %.0f MiB |\n", row.name, median(times), slices.Max(peaks))
	}
	return table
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
