package argocd

import (
	"errors"
	"fmt"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Skipped says that something may well be right, but cannot be rendered here.
type Skipped struct {
	// Position is empty until the error leaves the Application or ApplicationSet that it is about.
	Position manifest.Position
	Reason   string
}

func (s *Skipped) Error() string {
	if s.Position.File == "" {
		return s.Reason
	}
	return s.Position.String() + ": " + s.Reason
}

func skipf(format string, args ...any) error { return &Skipped{Reason: fmt.Sprintf(format, args...)} }

// Fault places an error at a field of the Application, or at its top if the path is empty.
// The result is a *Skipped if the error holds one, and otherwise a *manifest.Error.
func (a Application) Fault(field manifest.Path, err error) error {
	position, reason := a.Object.Origin.Locate(field), "Application/"+a.Name+": "
	if len(field) > 0 {
		reason += field.String() + ": "
	}
	if _, skipped := errors.AsType[*Skipped](err); skipped {
		return &Skipped{position, reason + err.Error()}
	}
	return &manifest.Error{Position: position, Reason: reason + err.Error()}
}
