package report

import (
	"slices"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
)

func TestDestroyStandsForTheGraveDeletions(t *testing.T) {
	var app App
	for _, action := range kinds.Actions() {
		app.Effects = append(app.Effects, Effect{Action: action})
	}
	r := Report{Apps: []App{app}}
	r.StopOn([]string{kinds.Destroy})
	want := []string{"delete-addon", "delete-cluster", "delete-data", "delete-machines"}
	if !r.Failed || !slices.Equal(r.StoppedOn, want) {
		t.Errorf("stopped on %v, want %v", r.StoppedOn, want)
	}
}
