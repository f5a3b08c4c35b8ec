package ytt

import (
	"path"
	"slices"

	ytttemplate "carvel.dev/ytt/pkg/template"
	"carvel.dev/ytt/pkg/texttemplate"
	"carvel.dev/ytt/pkg/yamlmeta"
	"carvel.dev/ytt/pkg/yamltemplate"
	"github.com/k14s/starlark-go/syntax"

	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// flow says which values a unit's code uses, and how. Starlark lets nobody watch a comparison, so this is read from
// the code that ytt compiles. A value goes by its last key, and all variables of one name count as one, so it errs
// towards a use.
type flow struct {
	used map[sops.Use][]string
	// from holds the names that each variable, parameter or function takes its value from.
	from       map[string][]string
	parameters map[string][]string
	calls      []*syntax.CallExpr
}

// traceUses tells a trace what the members' code does with its stand-ins.
func traceUses(members []*member, trace *sops.Trace) {
	f := flow{used: map[sops.Use][]string{}, from: map[string][]string{}, parameters: map[string][]string{}}
	for _, m := range members {
		// Code that does not compile does not run either.
		if code, err := m.code(); err == nil {
			if file, err := syntax.Parse(m.path, code, syntax.BlockScanner); err == nil {
				syntax.Walk(file, f.read)
			}
		}
	}
	for _, call := range f.calls {
		f.readCall(call)
	}
	for use, names := range f.used {
		reached := map[string]bool{}
		for i := 0; i < len(names); i++ {
			if !reached[names[i]] {
				reached[names[i]], names = true, append(names, f.from[names[i]]...)
			}
		}
		trace.Named(use, reached)
	}
}

// code returns the Starlark that ytt makes of a member.
func (m *member) code() (string, error) {
	if m.role != template && m.role != library && m.role != optional {
		return "", nil
	}
	if _, err := m.read(); err != nil || path.Ext(m.path) == ".star" {
		return string(m.text()), err
	}
	var compiled *ytttemplate.CompiledTemplate
	if m.isYAML {
		docs, err := yamlmeta.NewDocumentSetFromBytes(m.text(), yamlmeta.DocSetOpts{AssociatedName: m.path})
		if err != nil {
			return "", err
		}
		options := yamltemplate.TemplateOpts{IgnoreUnknownComments: true}
		if compiled, err = yamltemplate.NewTemplate(m.path, options).Compile(docs); err != nil {
			return "", err
		}
		return compiled.CodeAsString(), nil
	}
	root, err := texttemplate.NewParser().Parse(m.text(), m.path)
	if err == nil {
		compiled, err = texttemplate.NewTemplate(m.path).Compile(root)
	}
	if err != nil {
		return "", err
	}
	return compiled.CodeAsString(), nil
}

func (f *flow) use(use sops.Use, operands ...syntax.Expr) {
	f.used[use] = append(f.used[use], namesIn(operands...)...)
}

func (f *flow) assign(names []string, values ...syntax.Expr) {
	for _, name := range names {
		f.from[name] = append(f.from[name], namesIn(values...)...)
	}
}

func (f *flow) read(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.AssignStmt:
		f.assign(namesIn(n.LHS), n.RHS)
	case *syntax.ForStmt:
		f.assign(namesIn(n.Vars), n.X)
	case *syntax.ForClause:
		f.assign(namesIn(n.Vars), n.X)
	case *syntax.DictEntry:
		f.assign([]string{stringIn(n.Key)}, n.Value)
	case *syntax.DefStmt:
		f.parameters[n.Name.Name] = namesIn(n.Params...)
		syntax.Walk(n, func(inner syntax.Node) bool {
			if returned, ok := inner.(*syntax.ReturnStmt); ok && returned.Result != nil {
				f.assign([]string{n.Name.Name}, returned.Result)
			}
			return true
		})
	case *syntax.CallExpr:
		f.calls = append(f.calls, n)
	case *syntax.IfStmt:
		f.use(sops.Condition, n.Cond)
	case *syntax.CondExpr:
		f.use(sops.Condition, n.Cond)
	case *syntax.IfClause:
		f.use(sops.Condition, n.Cond)
	case *syntax.IndexExpr:
		f.use(sops.Compared, n.Y)
	case *syntax.BinaryExpr:
		switch n.Op {
		case syntax.EQ:
			f.assign(namesIn(n.X), n.Y)
		case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE, syntax.IN, syntax.NOT_IN:
			if !isBlank(n.X) && !isBlank(n.Y) {
				f.use(sops.Compared, n.X, n.Y)
			}
		}
	}
	return true
}

func (f *flow) readCall(call *syntax.CallExpr) {
	var name string
	switch function := call.Fn.(type) {
	case *syntax.Ident:
		name = function.Name
	case *syntax.DotExpr:
		name = function.Name.Name
	}
	for i, parameter := range f.parameters[name] {
		f.assign([]string{parameter}, call.Args[min(i, len(call.Args)):min(i+1, len(call.Args))]...)
	}
	switch name {
	case "startswith", "endswith", "find", "count", "split", "splitlines", "match", "subset", "range":
		f.use(sops.Compared, call)
	case "get":
		f.use(sops.Compared, call.Args[:min(1, len(call.Args))]...)
	case "getattr", "hasattr":
		f.use(sops.Compared, call.Args[min(1, len(call.Args)):min(2, len(call.Args))]...)
	case "sum", "encode":
		f.use(sops.Encoded, call.Args...)
	}
}

// namesIn returns the variables and last keys that some expressions take their values from.
func namesIn(expressions ...syntax.Expr) (names []string) {
	for _, expression := range expressions {
		syntax.Walk(expression, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.Ident:
				names = append(names, n.Name)
			case *syntax.DotExpr:
				names = append(names, n.Name.Name)
				return false
			case *syntax.IndexExpr:
				names = append(names, stringIn(n.Y))
				return stringIn(n.Y) == ""
			case *syntax.CallExpr:
				method, isMethod := n.Fn.(*syntax.DotExpr)
				switch {
				case isMethod && method.Name.Name == "get" && len(n.Args) > 0 && stringIn(n.Args[0]) != "":
					names = append(names, stringIn(n.Args[0]))
					return false
				case isMethod:
					names = append(names, namesIn(method.X)...)
				}
			}
			return true
		})
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// stringIn returns the text of a string literal, or else nothing.
func stringIn(expression syntax.Expr) (text string) {
	if written, ok := expression.(*syntax.Literal); ok {
		text, _ = written.Value.(string)
	}
	return text
}

// isBlank tells whether an expression is None or the empty string, which no encrypted value is.
func isBlank(expression syntax.Expr) bool {
	name, isName := expression.(*syntax.Ident)
	written, isLiteral := expression.(*syntax.Literal)
	return isName && name.Name == "None" || isLiteral && written.Value == ""
}
