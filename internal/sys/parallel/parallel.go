// Package parallel spreads independent work over the cores.
package parallel

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Map returns work's results in the order of items. If work fails or panics, it returns the error of
// the earliest such item, so that the outcome does not depend on timing.
func Map[In, Out any](items []In, work func(In) (Out, error)) ([]Out, error) {
	results, errs := make([]Out, len(items)), make([]error, len(items))
	one := func(i int) {
		defer func() {
			if cause := recover(); cause != nil {
				errs[i] = fmt.Errorf("internal error: %v", cause)
			}
		}()
		results[i], errs[i] = work(items[i])
	}
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
			one(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}
