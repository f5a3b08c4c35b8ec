package report

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// A CI runner takes a line of its log for a command if it starts with ::name::, after any spaces, or if it has
// ##[name] or ##vso[name] anywhere.
var (
	leadingCommand = regexp.MustCompile(`^([\t\pZ]*)(::[A-Za-z][\w-]*(?: .*)?::)`)
	innerCommand   = regexp.MustCompile(`##((?:vso)?\[)`)
)

// Printable returns a user's text as one line that can neither steer a terminal nor command a CI runner.
// Control characters are spelt out.
func Printable(text string) string { return withoutCommands(printable(text)) }

// PrintableLines is [Printable] for each line of a text, such as an error, a note or what --verbose prints.
func PrintableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// printable spells out control characters, so that a name cannot start a line or steer a terminal.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\t' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

func printables(texts []string) []string {
	var lines []string
	for _, text := range texts {
		lines = append(lines, printable(text))
	}
	return lines
}

func withoutCommands(line string) string {
	return innerCommand.ReplaceAllString(leadingCommand.ReplaceAllString(line, `$1\$2`), "## $1")
}

// writeLines writes text whose parts are printable. Only whole lines show whether they make up a command.
func writeLines(w io.Writer, lines []string) error {
	var out strings.Builder
	for line := range strings.Lines(strings.Join(lines, "\n") + "\n") {
		out.WriteString(withoutCommands(line))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// writeEscaped writes JSON or XML. The format's own escape for a character keeps a command or a control out of the
// log, and leaves the data as it is.
func writeEscaped(w io.Writer, text string, escape func(rune) string) error {
	var out strings.Builder
	for _, r := range innerCommand.ReplaceAllString(text, "#"+escape('#')+"$1") {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out.WriteString(escape(r))
		} else {
			out.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
