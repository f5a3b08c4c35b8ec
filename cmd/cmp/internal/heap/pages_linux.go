package heap

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

// useHugePages asks for huge pages behind the heap's next bytes. With small ones, a tenth of a chart's render goes to
// page faults. The block is never written and is freed at once, so it takes no memory until Go hands it out again.
func useHugePages(size int) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	// A kernel that has none refuses, and the run is only slower.
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE)
	runtime.GC()
}
