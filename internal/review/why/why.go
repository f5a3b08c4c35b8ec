// Package why answers `cmp why`. Key follows a value to the fields that it reaches, and Field follows a field back to
// its template, its patches and its values. Both find out by experiment, so they hold for any template.
package why

import (
	"fmt"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Place is a line of a file. Either part is left out if it is not known.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Place) String() string { return manifest.Position(p).String() }

// Layer is one place that sets a value.
type Layer struct {
	// Key is left out where it is the one that was asked about.
	Key string `json:"key,omitempty"`
	// Reader is ytt, helm, or the place of an entry of helmCharts.
	Reader string `json:"reader"`
	// Source is a setting's name, or says what kind of default this is.
	Source string `json:"source"`
	Place
	Shown
	Wins bool `json:"wins,omitempty"`
	// From are the parents' values that a setting comes from, the nearest first.
	From []Source `json:"from,omitempty"`
}

// Shown is data that may be a secret.
type Shown struct {
	// Value is nil if the data is not known.
	Value *any `json:"value,omitempty"`
	// Hidden is set if Value is only a mask.
	Hidden bool `json:"hidden,omitempty"`
}

func shown(data any) Shown { return Shown{Value: &data} }

func hidden() Shown { return Shown{Value: new(any(redact.Mask)), Hidden: true} }

// describe tells what a layer gives to a value.
func describe(v experiment.Value, layer values.Layer) Layer {
	described := Layer{Reader: v.Reader.Reader, Source: layer.Source, Shown: hidden()}
	if !layer.IsSetting() {
		described.Place = Place(layer.Locate(v.Key))
	}
	data, _ := layer.Get(v.Key)
	if v.MayShow() && !v.Reader.IsEncrypted(layer) && redact.MayShow(layer.Value, v.Key[len(layer.At):]) {
		described.Shown = shown(data)
	}
	return described
}

// describeWinner describes the layer that gives a value, under the value's key.
func describeWinner(v experiment.Value) (Layer, bool) {
	layer, isSet := v.Winner()
	if !isSet {
		return Layer{}, false
	}
	described := describe(v, layer)
	described.Key, described.Wins = v.Key.String(), true
	return described, true
}

// goesIntoSecret tells whether some changes show a value in a field that must not be printed, and in none that may.
// Its key need not give that away.
func goesIntoSecret(v experiment.Value, changes []experiment.Change) bool {
	if v.IsSwitch() {
		return false
	}
	isSecret := false
	for _, change := range changes {
		if change.From == nil || change.To == nil {
			continue
		}
		isQuoted := strings.Contains(fmt.Sprint(change.From), fmt.Sprint(v.Data))
		if !redact.MayShow(change.Object.Data, change.Path) {
			isSecret = isSecret || isQuoted || change.Object.Ref().Kind == "Secret"
		} else if isQuoted {
			return false
		}
	}
	return isSecret
}
