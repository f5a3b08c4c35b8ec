package appset

import (
	"errors"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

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
	failure := finding.FailureOf(err, finding.Broken)
	failure.Position, failure.Reason = manifest.Position{}, e.set.Ref().String()+": "+err.Error()
	if e.reported[failure.Reason] {
		return
	}
	e.reported[failure.Reason] = true
	if placed, ok := errors.AsType[*fieldError](err); ok {
		failure.Field = placed.at
	}
	e.result.Failures = append(e.result.Failures, failure)
}
