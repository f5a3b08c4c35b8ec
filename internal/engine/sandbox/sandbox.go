// Package sandbox guards the global state that ytt, Helm and kustomize use: the log package, os.Stderr, the default
// HTTP transport, sprig's table of template functions, and kustomize's OpenAPI schema.
//
// One lock lets one render at a time use the libraries, and all that it changes is put back when it leaves.
package sandbox

import (
	"fmt"
	"io"
	"strings"
	"sync"
)

// libraries is held while any Sandbox runs.
var libraries sync.Mutex

// Sandbox is one render's way into the libraries. It serves one goroutine.
type Sandbox struct {
	// Log, if set, is given each line that a library logs.
	Log func(line string)
	// Stderr, if set, is given what a library writes to os.Stderr.
	Stderr io.Writer

	running bool
}

// Change alters global state, and returns the function that puts it back.
type Change func() (undo func())

// Crash is the error of work that panicked or called log.Fatal.
type Crash struct{ Reason string }

func (c *Crash) Error() string { return c.Reason }

// Run does work under the lock, with the changes in force. The work may call Run again to make further changes.
func (s *Sandbox) Run(work func() error, changes ...Change) (err error) {
	if !s.running {
		libraries.Lock()
		s.running = true
		defer func() {
			s.running = false
			libraries.Unlock()
			if cause := recover(); cause != nil {
				reason, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
				err = &Crash{reason}
			}
		}()
		defer captureLog(s.Log)()
		undo, err := captureStderr(s.Stderr)
		if err != nil {
			return err
		}
		defer undo()
	}
	defer watchOpenAPI()()
	for _, change := range changes {
		defer change()()
	}
	return work()
}
