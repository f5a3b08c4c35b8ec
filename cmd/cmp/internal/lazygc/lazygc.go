// Package lazygc makes the garbage collector run less often, since a run is short. CMP_MAX_MEMORY makes it work harder
// when it must.
//
// Go initialises a package as soon as its imports are ready, so this one comes before the large libraries. In main
// it would be too late: their initialisation alone sets off three collections.
package lazygc

import (
	"os"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
