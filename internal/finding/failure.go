package finding

import (
	"errors"
	"fmt"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Failure is the reason why the objects of an app are not known. Unlike other errors it is plain data, so it can
// come from another process.
type Failure struct {
	manifest.Position
	// Field is the field of the Application or ApplicationSet that is at fault, if there is no Position.
	Field  manifest.Path
	Reason string
	// Advice is further lines, such as those to write in a file.
	Advice string
	Cause  Cause
	// Need says in a clause what a skipped app lacks. The apps that lack the same are reported together.
	Need string
}

// The Needs of an app for which a download is refused.
const (
	NeedsHost    = "it needs a host that the rules refuse"
	NeedsNetwork = "it needs the network, and CMP_OFFLINE is set"
)

// Cause says what kind of failure an app met. A later one is graver.
type Cause int

const (
	// Skipped means that the app may well be right, but needs what this run lacks.
	Skipped Cause = iota + 1
	// Malformed means that a flag, a setting or a source of schemas is wrong.
	Malformed
	// Broken means that the Application is wrong or its render fails, as it would in Argo CD.
	Broken
	// Unavailable says nothing about the app: a server failed, a worker was killed, or a limit was reached.
	Unavailable
)

func (f *Failure) Error() string {
	if f.File == "" {
		return f.Reason
	}
	return f.String() + ": " + f.Reason
}

// Skip returns the error of something that may well be right, but cannot be rendered here.
func Skip(format string, args ...any) error {
	return &Failure{Reason: fmt.Sprintf(format, args...), Cause: Skipped, Need: fmt.Sprintf(format, args...)}
}

// FailureOf describes an error. It has the given cause unless it shows another.
func FailureOf(err error, cause Cause) *Failure {
	failure := Failure{Reason: err.Error(), Cause: cause}
	if inner, ok := errors.AsType[*Failure](err); ok {
		failure.Field, failure.Cause, failure.Need = inner.Field, inner.Cause, inner.Need
		if inner.File != "" {
			failure = *inner
		}
	} else if placed, ok := errors.AsType[*manifest.Error](err); ok {
		failure.Position, failure.Reason = placed.Position, placed.Reason
	}
	switch {
	case errors.Is(err, fetch.ErrUnavailable):
		failure.Cause = Unavailable
	case errors.Is(err, fetch.ErrOffline):
		failure.Cause, failure.Need = Skipped, NeedsNetwork
	case errors.Is(err, fetch.ErrForbidden):
		failure.Cause, failure.Need = Skipped, NeedsHost
	case errors.Is(err, sops.ErrStandIn):
		failure.Cause = Skipped
		failure.Reason = "it does not render with a stand-in for an encrypted value: " + failure.Reason
	}
	return &failure
}

// Finding returns the failure as reports list it.
func (f *Failure) Finding() Finding {
	if f.Cause == Skipped {
		found := Incomplete("not checked", f.Reason)
		found.File, found.Line = f.File, f.Line
		return f.Explain(found, "not checked: ")
	}
	message := strings.TrimSpace(f.Reason + "\n" + f.Advice)
	return Finding{Severity: Error, Code: RenderFailed, Message: message, File: f.File, Line: f.Line}
}

// Incomplete returns the warning that something was not done, and why.
func Incomplete(what, why string) Finding {
	return Finding{Severity: Warning, Code: CheckIncomplete, Message: what + ": " + why}
}

// Explain gives a finding the failure's Need, after some opening words.
func (f *Failure) Explain(found Finding, opening string) Finding {
	if f.Need != "" {
		found.Need = opening + f.Need
	}
	if !strings.Contains(f.Reason, f.Need) {
		found.Example = f.Reason
	}
	return found
}
