package appset

import (
	"errors"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Fault is a reason why some of a set's Applications are missing.
type Fault struct {
	// Path leads to the field of the set that is the cause.
	Path   manifest.Path
	Reason string
	// Skipped means that the set may be right, but cannot be expanded here.
	Skipped bool
}

// In returns the fault at its line in the set, as an *argocd.Skipped or a *manifest.Error.
func (f Fault) In(set manifest.Object) error {
	position, reason := set.Origin.Locate(f.Path), set.Ref().String()+": "+f.Reason
	if f.Skipped {
		return &argocd.Skipped{Position: position, Reason: reason}
	}
	return &manifest.Error{Position: position, Reason: reason}
}

// fieldError is an error in one field of the set.
type fieldError struct {
	at  manifest.Path
	err error
}

func (f *fieldError) Error() string { return f.at.String() + ": " + f.err.Error() }
func (f *fieldError) Unwrap() error { return f.err }

// faultAt places an error, unless it is nil or has a place already.
func faultAt(at manifest.Path, err error) error {
	if _, placed := errors.AsType[*fieldError](err); err == nil || placed {
		return err
	}
	return &fieldError{at, err}
}

// report adds a fault to the result, once.
func (e *expansion) report(err error) {
	fault := Fault{Reason: err.Error()}
	if e.reported[fault.Reason] {
		return
	}
	e.reported[fault.Reason] = true
	if placed, ok := errors.AsType[*fieldError](err); ok {
		fault.Path = placed.at
	}
	_, fault.Skipped = errors.AsType[*argocd.Skipped](err)
	e.result.Faults = append(e.result.Faults, fault)
}
