package report

import (
	"fmt"
	"io"
	"strings"
)

// writeGitHub writes workflow commands, which GitHub Actions shows on the lines of a pull request.
func writeGitHub(w io.Writer, r Report) error {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")

	var out strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "::%s ", f.Severity)
		if f.File != "" {
			fmt.Fprintf(&out, "file=%s,", property.Replace(Printable(f.File)))
		}
		if f.File != "" && f.Line > 0 {
			fmt.Fprintf(&out, "line=%d,", f.Line)
		}
		title := string(f.Code)
		if f.App != "" {
			title += " in " + Printable(f.App)
		}
		fmt.Fprintf(&out, "title=%s::%s\n", property.Replace(title), data.Replace(PrintableLines(sentence(f))))
	}
	// The prefix keeps an app's name from the start of a line.
	for _, line := range append([]string{verdict(r)}, appLines(r)...) {
		fmt.Fprintf(&out, "cmp: %s\n", Printable(line))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
