package ytt

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Layer is a unit's files as ytt leaves them.
type Layer struct {
	app     *App
	members []*member
	// run is nil if the unit has no markup.
	run *run
	// changed holds what ytt printed for each template, and for each plain file that an overlay changed.
	changed map[*member]input.File
	// mayOverlay is false if the unit is sure to have no overlay.
	mayOverlay bool
	// isWholeTree is set if the unit is all of the app's tree, so that no base inside it needs a layer of its own.
	isWholeTree bool
}

// evaluate runs ytt over a unit, if that has any markup.
func (a *App) evaluate(members []*member, supply supplier) (layer *Layer, err error) {
	defer recoverTo(&err)
	layer = &Layer{app: a, members: members, changed: map[*member]input.File{}}
	if !slices.ContainsFunc(members, (*member).hasMarkup) {
		return layer, nil
	}
	var exposed map[*member]exposure
	var undecrypted error
	if layer.mayOverlay = mayOverlay(members); layer.mayOverlay {
		undecrypted = revealForOverlays(members)
		exposed = expose(members)
	}
	if layer.run, err = a.start(members, exposed, supply); err != nil {
		return nil, err
	}
	layer.settleOptional()
	outputs, err := layer.run.outputs()
	if err != nil {
		// An overlay may have missed the file that was left out.
		return nil, cmp.Or(undecrypted, err)
	}
	for _, m := range members {
		file, printed := outputs[m]
		if !printed {
			file = input.File{Name: m.display(), Origins: input.NoOrigins()}
		}
		before, isExposed := exposed[m]
		if m.role == template || isExposed && !bytes.Equal(file.Text, before.untouched) {
			layer.changed[m] = file
		}
	}
	return layer, nil
}

// settleOptional keeps the optional templates out of the run, unless they give data values or overlays.
func (l *Layer) settleOptional() {
	for _, m := range l.members {
		if m.role != optional || l.run.holdsValues(m) {
			continue
		}
		counts := false
		if l.mayOverlay {
			var err error
			if counts, err = l.run.givesOverlay(m); err != nil {
				// If it looks like an overlay, the run is to report the fault.
				counts = m.markup.overlay
			}
		}
		l.run.given[m].file.MarkForOutput(counts)
	}
}

// file returns a member as a later stage is to see it. What ytt consumes is never handed on as empty.
func (l *Layer) file(m *member) (input.File, error) {
	if holds, fix := l.consumedAs(m); holds != "" {
		return input.File{}, &input.ConsumedError{File: m.display(), Holds: holds, Fix: fix}
	}
	file, isChanged := l.changed[m]
	if !isChanged {
		if m.encrypted != nil {
			// A generator may want the file as it is. A stage that parses it decrypts it again.
			return input.File{Name: m.display(), Text: m.encrypted}, nil
		}
		raw, err := m.read()
		return input.File{Name: m.display(), Text: raw}, err
	}
	if m.role == plain {
		// ytt has kept only the last of a repeated key. Any other fault of the text is no longer there.
		docs, _ := manifest.Decode(m.display(), m.text())
		return file, input.CheckSeparators(docs)
	}
	return file, nil
}

// consumedAs says what ytt has used a YAML file's markup for, if that leaves nothing to hand on, and what to do.
func (l *Layer) consumedAs(m *member) (holds, fix string) {
	if !m.isYAML {
		return "", ""
	}
	switch {
	case m.role == library:
		if m.findMarkup() == nil && m.markup.line > 0 {
			return "a ytt library", "give it a name without .lib and outside _ytt_lib, or load it from a template"
		}
	case m.role != template:
	case l.run.holdsValues(m):
		return "ytt's data values", "move them to a file of another name"
	case l.mayOverlay && len(l.changed[m].Text) == 0:
		// The run has evaluated it once without a fault.
		if isOverlay, _ := l.run.givesOverlay(m); isOverlay {
			return "a ytt overlay", "do not list it: ytt applies an overlay that lies in the app or is in ytt-files"
		}
	}
	return "", ""
}

// settled returns a run that knows the app's data values. An app without markup has had none so far.
func (l *Layer) settled() (r *run, err error) {
	defer recoverTo(&err)
	if l.run != nil {
		return l.run, nil
	}
	return l.app.start(l.members, nil, l.app.ownValues)
}
