// Package heap suits Go's heap to a short run, unless GOGC is set. Nothing is collected before the heap reaches 64 MiB,
// which most renders never do, and little after that. CMP_MAX_MEMORY makes the collector work harder when it must.
//
// Go initialises a package as soon as its imports are ready, so this one comes before the large libraries. In main
// it would be too late: their initialisation alone sets off three collections.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	firstSize = 64 << 20
	// firstPercent gives firstSize, since Go first collects at 4 MiB for each 100 percent.
	firstPercent = firstSize / (4 << 20) * 100
	laterPercent = 400
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	useHugePages(firstSize)
	debug.SetGCPercent(firstPercent)
	// Nothing refers to this pointer, so the first collection runs its cleanup.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
}
