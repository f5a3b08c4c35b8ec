package finding_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func TestALocatedFindingCanBeSent(t *testing.T) {
	found := []finding.Finding{{
		Severity: finding.Warning, Code: finding.DuplicateObject, Path: manifest.Keys("data", "a.b").Index(0),
		Message: "also in ", Existing: true, Level: finding.Warn, Refusal: finding.Never, Target: &manifest.ID{Name: "a"},
		Origin: manifest.Position{File: "a.yaml", Line: 3}, Other: manifest.Position{File: "b.yaml", Line: 4},
	}}
	finding.Locate(found, finding.Budget{})

	var stream bytes.Buffer
	var received finding.Finding
	if err := gob.NewEncoder(&stream).Encode(found[0]); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&stream).Decode(&received); err != nil || !received.Equal(found[0]) {
		t.Errorf("sent %+v, received %+v, %v", found[0], received, err)
	}
	const want = `{"severity":"warning","code":"duplicate-object","path":"data[\"a.b\"][0]",` +
		`"message":"also in b.yaml:4","file":"a.yaml","line":3,"existing":true}`
	if text, err := json.Marshal(received); string(text) != want {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestAMaskedKeyIsStillLocated(t *testing.T) {
	objects, err := manifest.Parse("a.yaml", []byte("apiVersion: v1\nkind: ConfigMap\ndata:\n  a: b\n  hunter2: 1\n"))
	if err != nil {
		t.Fatal(err)
	}
	found := []finding.Finding{{Path: manifest.Keys("data", "hunter2"), Origin: objects[0].Origin}}
	found[0].Mask(strings.NewReplacer("hunter2", "***").Replace)
	finding.Locate(found, finding.Budget{})
	if !found[0].Equal(finding.Finding{Path: manifest.Keys("data", "***"), File: "a.yaml", Line: 5}) {
		t.Errorf("got %+v", found[0])
	}
}
