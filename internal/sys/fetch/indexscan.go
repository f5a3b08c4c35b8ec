package fetch

import (
	"bufio"
	"bytes"
	"io"

	"gopkg.in/yaml.v3"
)

// scanYAML reads an index in block style, which every generator writes. It finds the chart by indentation and hands the
// YAML parser one release at a time. It reports false for whatever it does not understand, such as an alias to another
// release.
func scanYAML(reader io.Reader, name string) (listing, bool) {
	s := indexScanner{name: name}
	lines := bufio.NewScanner(reader)
	lines.Buffer(nil, maxWholeIndex)
	for lines.Scan() {
		if !s.line(lines.Bytes()) {
			return listing{}, false
		}
	}
	ok := lines.Err() == nil && s.endRelease() && s.versioned && len(s.found.charts) > 0
	return s.found, ok
}

type indexScanner struct {
	name  string
	found listing

	versioned, inEntries, inChart bool
	// The columns of the charts' names, and of the dashes before the wanted chart's releases. Zero is not yet known.
	chartIndent, releaseIndent int
	release                    []byte
}

func (s *indexScanner) line(line []byte) bool {
	text := bytes.TrimLeft(line, " ")
	indent := len(line) - len(text)
	dash := bytes.HasPrefix(text, []byte("- ")) || string(text) == "-"
	switch {
	case len(text) == 0 || text[0] == '#':
		return len(s.release) == 0 || s.keep(line)
	case indent == 0:
		s.inChart = false
		s.inEntries = string(bytes.TrimRight(text, " ")) == "entries:"
		s.versioned = s.versioned || bytes.HasPrefix(text, []byte("apiVersion:"))
		return s.endRelease()
	case !s.inEntries:
		return true
	case s.chartIndent == 0 || indent == s.chartIndent && !dash:
		s.chartIndent = indent
		return s.endRelease() && s.beginChart(text)
	case indent < s.chartIndent:
		return false
	case !s.inChart:
		return true
	case dash && (s.releaseIndent == 0 || indent == s.releaseIndent):
		s.releaseIndent = indent
		return s.endRelease() && s.keep(line)
	}
	return len(s.release) > 0 && indent > s.releaseIndent && s.keep(line)
}

func (s *indexScanner) beginChart(text []byte) bool {
	var header map[string][]release
	if yaml.Unmarshal(text, &header) != nil || len(header) != 1 {
		return false
	}
	for chart, releases := range header {
		s.found.charts = append(s.found.charts, chart)
		if s.inChart = chart == s.name; s.inChart {
			s.found.releases, s.releaseIndent = releases, 0
		}
	}
	return true
}

func (s *indexScanner) keep(line []byte) bool {
	s.release = append(append(s.release, line...), '\n')
	return len(s.release) <= maxWholeIndex
}

func (s *indexScanner) endRelease() bool {
	if len(s.release) == 0 {
		return true
	}
	var releases []release
	err := yaml.Unmarshal(s.release, &releases)
	s.found.releases, s.release = append(s.found.releases, releases...), s.release[:0]
	return err == nil
}
