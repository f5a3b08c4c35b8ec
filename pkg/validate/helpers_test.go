package validate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func parse(t testing.TB, file, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(file, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func open(t testing.TB, dir string) *workspace.Workspace {
	t.Helper()
	files, err := workspace.Confined(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { files.Close() })
	return files
}

// shared opens the upstream data that lies beside the repository.
func shared(t testing.TB) *workspace.Workspace {
	t.Helper()
	dir := filepath.Join("..", "..", "..", "shared")
	if _, err := os.Stat(filepath.Join(dir, "upstream")); err != nil {
		t.Skip("needs ../shared beside the repository")
	}
	return open(t, dir)
}

func judge(t testing.TB, objects []manifest.Object, opts validate.Options) validate.Result {
	t.Helper()
	result, err := validate.Objects(objects, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// lines writes all that a finding says, except which object and built-in schema it is about.
func lines(findings []finding.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s %s %s %s: %s", manifest.Position{File: f.File, Line: f.Line}, f.Severity, f.Code, f.Path, f.Message)
		if f.Hint != "" {
			text.WriteString("; " + f.Hint)
		}
		if f.Schema != "" && !strings.HasPrefix(f.Schema, "built-in") {
			text.WriteString(" (" + f.Schema + ")")
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
