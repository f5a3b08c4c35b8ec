package input

import (
	"errors"
	"fmt"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Errorf returns a fault at a position.
func Errorf(at manifest.Position, format string, args ...any) error {
	return &manifest.Error{Position: at, Reason: fmt.Sprintf(format, args...)}
}

// InOutput rewords a fault that was found in a template's output, where the lines are not the template's.
func InOutput(err error) error {
	var fault *manifest.Error
	if !errors.As(err, &fault) || fault.Line == 0 {
		return err
	}
	return Errorf(manifest.Position{File: fault.File}, "%s (at line %d of the rendered text)", fault.Reason, fault.Line)
}
