package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// groups is the list of doc.go, with the public faces in their places.
var groups = []string{
	"pkg/manifest", "pkg/detect", "internal/sys", "internal/finding", "internal/engine", "pkg/render",
	"internal/argocd/release", "internal/argocd/apply", "internal/kinds", "pkg/validate", "internal/settings", "internal/argocd",
	"internal/pipeline", "internal/report", "internal/snapshot", "internal/review",
}

var touchesFiles = regexp.MustCompile(
	`\bos\.(Read|Write|Create|Stat|Lstat|Open|Mkdir|Remove|Rename|DirFS)\w*\(|\bfilepath\.(Walk|Glob|EvalSymlinks)`)

func groupOf(name string) int {
	return slices.IndexFunc(groups, func(group string) bool { return strings.HasPrefix(name+"/", group+"/") })
}

func mayImport(file, imported string) bool {
	from, to := groupOf(file), groupOf(imported)
	validates := from == groupOf("internal/kinds") || from == groupOf("pkg/validate")
	renders := to >= groupOf("internal/engine") && to <= groupOf("pkg/render")
	return to <= from && (!validates || !renders)
}

func TestTheMapNamesEveryPackage(t *testing.T) {
	text, err := os.ReadFile("doc.go")
	if err != nil {
		t.Fatal(err)
	}
	words := regexp.MustCompile(`\w+`).FindAllString(string(text), -1)
	err = fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir() || name == ".":
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !slices.Contains(words, entry.Name()):
			t.Errorf("doc.go does not name %s", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsFollowTheMap(t *testing.T) {
	for _, top := range []string{"internal", "pkg"} {
		err := fs.WalkDir(os.DirFS(".."), top, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || name == "internal/doc.go" {
				return err
			}
			if groupOf(name) < 0 {
				t.Errorf("%s is in no group of the map", name)
			}
			text, err := os.ReadFile("../" + name)
			if err != nil {
				return err
			}
			if call := touchesFiles.Find(text); call != nil && groupOf(name) != groupOf("internal/sys") {
				t.Errorf("%s calls %s, and only sys touches files", name, call)
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range file.Imports {
				imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/argocdcmp/argocd-cmp/")
				if isOurs && !mayImport(name, imported) {
					t.Errorf("%s imports %s", name, imported)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
