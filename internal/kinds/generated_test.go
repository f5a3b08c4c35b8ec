package kinds_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/doctest"
)

// The manual describes each action by the comment of its constant.
func TestGeneratedEffectsAreFresh(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "effect.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	comments := map[string]string{}
	for node := range ast.Preorder(file) {
		if constant, ok := node.(*ast.ValueSpec); ok && len(constant.Values) == 1 {
			if literal, ok := constant.Values[0].(*ast.BasicLit); ok {
				comments[literal.Value] = strings.Join(strings.Fields(constant.Doc.Text()), " ")
			}
		}
	}
	var rows [][]string
	for _, action := range kinds.Actions() {
		comment, destroys := comments[strconv.Quote(string(action))], ""
		if comment == "" {
			t.Errorf("the constant of %s needs a comment", action)
		}
		if action.Deletes() {
			destroys = "yes"
		}
		rows = append(rows, []string{doctest.Code(string(action)), destroys, comment})
	}
	doctest.Table(t, "../../docs/codes.md", []string{"Action", "In `destroy`", "When"}, rows)
}
