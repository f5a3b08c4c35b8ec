package explain

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/report"
)

// markdown is an API reference with a table for each object.
func (s Subject) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n", prose(s.gvk.Kind))
	if s.gvk.Version != "" {
		fmt.Fprintf(&out, "API version %s. ", code(apiVersion(s.gvk)))
	}
	fmt.Fprintf(&out, "Schema: %s.\n", prose(strings.Join(s.labels, "; ")))
	section(&out, s.name(), s.outline)
	return out.String()
}

func section(out *strings.Builder, name string, o catalog.Outline) {
	fmt.Fprintf(out, "\n## %s\n", prose(name))
	fields := fieldsOf(o)
	if len(fields) == 0 {
		fields = []field{{name: name[strings.LastIndexByte(name, '.')+1:], outline: catalog.Flat(o)}}
	} else if about := catalog.Flat(o).Description; about != "" {
		fmt.Fprintf(out, "\n%s\n", prose(about))
	}
	out.WriteString("\n| Name | Type | Description | Required | Default |\n|---|---|---|---|---|\n")
	var nested []field
	for _, f := range fields {
		typ, required := code(typeName(f.outline)), "no"
		// Every kind has the same metadata, which Kubernetes documents.
		if len(inside(f.outline).Properties) > 0 && (f.name != "metadata" || strings.Contains(name, ".")) {
			typ, nested = "["+typ+"](#"+anchor(name+"."+f.name)+")", append(nested, f)
		}
		if f.required {
			required = "yes"
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s | %s |\n", code(f.name), typ, description(f), required, code(f.fallback()))
	}
	for _, f := range nested {
		section(out, name+"."+f.name, f.outline)
	}
}

func description(f field) string {
	var lines []string
	if f.outline.Description != "" {
		lines = append(lines, prose(f.outline.Description))
	}
	for _, c := range f.constraints() {
		values := make([]string, len(c.values))
		for i, value := range c.values {
			values[i] = code(value)
		}
		lines = append(lines, c.label+": "+strings.Join(values, ", "))
	}
	return strings.Join(lines, "<br>")
}

// prose keeps a schema's text from being read as markup, or from ending its cell.
func prose(text string) string {
	var out strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|&#~", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// code is for a cell, which a bar would end.
func code(text string) string { return strings.ReplaceAll(report.CodeSpan(oneLine(text)), "|", `\|`) }

// anchor is the fragment that GitHub gives a heading.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_':
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
