package explain

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
)

const width = 100

func (s Subject) text() string {
	var out strings.Builder
	header := func(label string, values ...string) {
		if text := oneLine(strings.Join(values, "; ")); text != "" {
			fmt.Fprintf(&out, "%-9s%s\n", label+":", text)
		}
	}
	header("KIND", s.gvk.Kind)
	header("VERSION", apiVersion(s.gvk))
	header("ALSO AT", s.others...)
	header("SCHEMA", s.labels...)
	if s.path != "" {
		header("FIELD", s.path+" <"+typeName(s.outline)+">")
	}
	if about := details(field{outline: catalog.Flat(s.outline)}, ""); about != "" {
		out.WriteString("\n" + about)
	}
	for i, f := range fieldsOf(s.outline) {
		if i == 0 {
			out.WriteString("\nFIELDS:\n")
		}
		fmt.Fprintf(&out, "  %s <%s>", oneLine(f.name), typeName(f.outline))
		if f.required {
			out.WriteString(" required")
		}
		out.WriteString("\n" + details(f, "      "))
	}
	return out.String()
}

func details(f field, indent string) string {
	text := wrap(f.outline.Description, indent)
	if fallback := f.fallback(); fallback != "" {
		text += wrap("default: "+fallback, indent)
	}
	for _, c := range f.constraints() {
		text += wrap(c.label+": "+strings.Join(c.values, ", "), indent)
	}
	return text
}

func wrap(text, indent string) string {
	var out strings.Builder
	line := ""
	for word := range strings.FieldsSeq(oneLine(text)) {
		if line != "" && utf8.RuneCountInString(indent+line+word) >= width {
			out.WriteString(indent + line + "\n")
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		out.WriteString(indent + line + "\n")
	}
	return out.String()
}
