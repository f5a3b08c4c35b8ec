package input

import (
	"errors"
	"fmt"

	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Errorf returns a fault at a position. If it tells of a failed download, it keeps that error's class.
func Errorf(at manifest.Position, format string, args ...any) error {
	placed := &manifest.Error{Position: at, Reason: fmt.Sprintf(format, args...)}
	for _, class := range []error{fetch.ErrUnavailable, fetch.ErrOffline, fetch.ErrForbidden} {
		for _, arg := range args {
			if err, isError := arg.(error); isError && errors.Is(err, class) {
				return fmt.Errorf("%w%.0w", placed, class)
			}
		}
	}
	return placed
}

// InOutput rewords a fault that was found in a template's output, where the lines are not the template's.
func InOutput(err error, text []byte) error {
	var fault *manifest.Error
	if !errors.As(err, &fault) || fault.Line == 0 {
		return err
	}
	err = Errorf(manifest.Position{File: fault.File}, "%s (at line %d of the rendered text)", fault.Reason, fault.Line)
	return &OutputError{Err: err, Text: string(text), Line: fault.Line}
}

// OutputError is a fault in text that a template printed.
type OutputError struct {
	Err error
	// Text is the document that was printed, and Line is the fault's line in it.
	Text string
	Line int
}

func (e *OutputError) Error() string { return e.Err.Error() }
func (e *OutputError) Unwrap() error { return e.Err }

// RefusePointer returns an error for a file that is only a Git LFS pointer.
func RefusePointer(file string, text []byte) error {
	if !manifestfile.IsLFSPointer(text) {
		return nil
	}
	const reason = "this is a Git LFS pointer and not the file itself; enable LFS for the repository"
	return &manifest.Error{Position: manifest.Position{File: file}, Reason: reason}
}
