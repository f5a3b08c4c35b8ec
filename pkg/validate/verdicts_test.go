package validate_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

type verdict struct {
	CRD, Change, At string
	Accepted        bool
	Object          json.RawMessage
}

func readVerdicts(t *testing.T) []verdict {
	t.Helper()
	packed, err := shared(t).Read("verdicts.jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	var verdicts []verdict
	for decoder := json.NewDecoder(text); decoder.More(); {
		var v verdict
		if err := decoder.Decode(&v); err != nil {
			t.Fatal(err)
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

// The verdicts are those of a kube-apiserver without webhooks.
func TestVerdictsAreTheAPIServers(t *testing.T) {
	verdicts := readVerdicts(t)
	var stream strings.Builder
	for _, v := range verdicts {
		stream.Write(append(v.Object, '\n'))
	}
	objects := parse(t, "verdicts", stream.String())
	equal(t, 2628, len(objects))
	var untouched []map[string]any
	for _, object := range objects {
		untouched = append(untouched, runtime.DeepCopyJSON(object.Data))
	}
	for name, opts := range map[string]validate.Options{
		"built-in schemas": {},
		"upstream's CRDs":  {Files: shared(t), Schemas: []string{"upstream/crds"}},
	} {
		t.Run(name, func(t *testing.T) {
			result := judge(t, objects, opts)
			equal(t, 0, result.Summary.Unchecked)
			refusals := map[int][]finding.Finding{}
			for _, f := range result.Findings {
				if f.Severity == finding.Error && !strings.HasPrefix(string(f.Code), "webhook-") {
					refusals[f.Line-1] = append(refusals[f.Line-1], f)
				}
			}
			for i, v := range verdicts {
				if v.Accepted != (refusals[i] == nil) {
					t.Errorf("line %d, %s, %s at %s: the server's acceptance was %t, but we found:\n%s", i+1, v.CRD, v.Change, v.At, v.Accepted, lines(refusals[i]))
				}
			}
		})
	}
	if !slices.EqualFunc(objects, untouched, func(object manifest.Object, data map[string]any) bool {
		a, _ := json.Marshal(object.Data)
		b, _ := json.Marshal(data)
		return bytes.Equal(a, b)
	}) {
		t.Error("validation changed an object")
	}
}
