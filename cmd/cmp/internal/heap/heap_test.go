package heap

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheFirstCollectionLowersThePercentage(t *testing.T) {
	if os.Getenv("GOGC") != "" {
		t.Skip("GOGC is set")
	}
	percent := func() uint64 {
		samples := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(samples)
		return samples[0].Value.Uint64()
	}
	runtime.GC()
	// Cleanups run on a goroutine of their own.
	for deadline := time.Now().Add(time.Minute); percent() != laterPercent; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the percentage stays at %d, so a large render would take far too much memory", percent())
		}
	}
}
