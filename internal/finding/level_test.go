package finding_test

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
)

func TestApplyLevels(t *testing.T) {
	unused := finding.Finding{Severity: finding.Warning, Code: finding.UnusedValue}
	broken := finding.Finding{Severity: finding.Error, Code: finding.RenderFailed}
	existing := finding.Finding{Severity: finding.Error, Code: finding.WrongType, Existing: true}
	for _, test := range []struct {
		levels finding.Levels
		given  finding.Finding
		kept   int
		failed bool
	}{
		{finding.Levels{}, unused, 1, false},
		{finding.Levels{Level: finding.Off}, unused, 0, false},
		{finding.Levels{Level: finding.Off, Floor: finding.Strict}, unused, 1, true},
		{finding.Levels{Level: finding.Off}, broken, 1, true},
		{finding.Levels{Level: finding.Warn}, broken, 1, true},
		{finding.Levels{Level: finding.Strict}, existing, 1, false},
	} {
		kept, failed := finding.ApplyLevels([]finding.Finding{test.given}, test.levels)
		if len(kept) != test.kept || failed != test.failed {
			t.Errorf("%+v: kept %v, failed %t", test, kept, failed)
		}
	}
}
