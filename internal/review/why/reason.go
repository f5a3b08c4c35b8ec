package why

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Reason says why a value reaches nothing.
type Reason struct {
	Cause Cause `json:"cause"`
	// Key is the switch, or the key that was meant. Place is where the switch is set.
	Key string `json:"key,omitempty"`
	Place
	Message string `json:"message"`
}

// Cause is a kind of Reason.
type Cause string

// The causes, from the most telling.
const (
	Overridden  Cause = "overridden"
	SwitchedOff Cause = "switched-off"
	Misspelt    Cause = "misspelt"
	WrongDepth  Cause = "wrong-depth"
	OnlyChecked Cause = "only-checked"
	Unread      Cause = "unread"
)

// reasonFor returns the most telling reason that holds for any reader of the key.
func reasonFor(trails []*trail) *Reason {
	causes := []func(*trail) *Reason{
		(*trail).overridden, (*trail).misplaced, (*trail).switchedOff, (*trail).onlyChecked,
	}
	for _, cause := range causes {
		for _, t := range trails {
			if reason := cause(t); reason != nil {
				return reason
			}
		}
	}
	if !slices.ContainsFunc(trails, func(t *trail) bool { return t.LastLayer() >= 0 }) {
		return &Reason{Cause: Unread, Message: "nothing sets it, and no template reads it"}
	}
	return &Reason{Cause: Unread, Message: "no template reads it while the other values are as they are"}
}

func (t *trail) overridden() *Reason {
	message := t.last.OverriddenInKustomize()
	if !t.IsSet() && t.LastLayer() >= 0 {
		if later, key, found := t.Reader.Overrider(t.LastLayer(), t.Key); found {
			message = fmt.Sprintf("it is overridden by %s, which replaces all of %s", later.Describe(key), key)
		}
	}
	if message = cmp.Or(message, experiment.OverriddenInHelm(t.feeds)); message == "" {
		return nil
	}
	return &Reason{Cause: Overridden, Message: message}
}

// misplaced looks at the first name on the way to the key that the reader does not know.
func (t *trail) misplaced() *Reason {
	if t.Reader.Knows(t.Key) {
		return nil
	}
	for depth := 1; depth <= len(t.Key); depth++ {
		meant := t.Reader.Meant(t.Key[:depth])
		if meant == nil || t.Reader.Knows(t.Key[:depth]) {
			continue
		}
		whole := slices.Concat(meant, t.Key[depth:])
		switch {
		case !t.Reader.Knows(meant) && !t.wouldWorkAt(whole):
			// A chart passes many blocks on as they are, and so knows none of their names.
		case len(meant) == depth:
			message := "it may be misspelt; did you mean " + whole.String() + "?"
			return &Reason{Cause: Misspelt, Key: whole.String(), Message: message}
		default:
			return wrongDepth(whole)
		}
	}
	if elsewhere := t.Reader.Elsewhere(t.Key); elsewhere != nil {
		return wrongDepth(elsewhere)
	}
	return nil
}

// wouldWorkAt tells whether the value would have an effect under another key.
func (t *trail) wouldWorkAt(key manifest.Path) bool {
	return t.subject.Try(experiment.Edit{Value: t.Reader.At(key), To: t.Altered().To}).Differs()
}

func wrongDepth(meant manifest.Path) *Reason {
	message := "it may be at the wrong depth; did you mean " + meant.String() + "?"
	return &Reason{Cause: WrongDepth, Key: meant.String(), Message: message}
}

func (t *trail) onlyChecked() *Reason {
	if t.last.Err == nil {
		return nil
	}
	return &Reason{Cause: OnlyChecked, Message: "another value makes the render fail, so its fields cannot be told"}
}
