package fetch

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"gopkg.in/yaml.v3"
)

// maxWholeIndex bounds what is handed to the YAML parser in one piece, which takes some thirty times the text in
// memory.
const maxWholeIndex = 8 << 20

// index is an index.yaml, deflated. Public ones run to tens of megabytes, and a chart often has several dependencies in
// one.
type index []byte

// listing is what an index says: the names of all its charts, and the releases of the one asked for.
type listing struct {
	charts   []string
	releases []release
}

func packIndex(write func(io.Writer) error) (index, error) {
	var packed bytes.Buffer
	writer, _ := flate.NewWriter(&packed, flate.BestSpeed) // Only a wrong level fails.
	err := cmp.Or(write(writer), writer.Close())
	return packed.Bytes(), err
}

func (x index) open() *bufio.Reader {
	const mark = "\ufeff"
	reader := bufio.NewReaderSize(flate.NewReader(bytes.NewReader(x)), 64<<10)
	if start, _ := reader.Peek(len(mark)); string(start) == mark {
		_, _ = reader.Discard(len(mark))
	}
	return reader
}

func (x index) find(name string) (listing, error) {
	if found, ok := scanJSON(x.open(), name); ok {
		return found, nil
	}
	if found, ok := scanYAML(x.open(), name); ok {
		return found, nil
	}
	return parseWhole(x.open(), name)
}

func parseWhole(reader io.Reader, name string) (listing, error) {
	text, err := io.ReadAll(io.LimitReader(reader, maxWholeIndex+1))
	if err != nil {
		return listing{}, err
	}
	if len(text) > maxWholeIndex {
		return listing{}, fmt.Errorf("above %d MiB it must be laid out as `helm repo index` writes it", maxWholeIndex>>20)
	}
	var whole struct {
		APIVersion string               `yaml:"apiVersion"`
		Entries    map[string]yaml.Node `yaml:"entries"`
	}
	if err := yaml.Unmarshal(text, &whole); errors.As(err, new(*yaml.TypeError)) || err == nil && whole.APIVersion == "" {
		return listing{}, errors.New("it lacks apiVersion or a map of entries")
	} else if err != nil {
		return listing{}, err
	}
	found := listing{charts: slices.Sorted(maps.Keys(whole.Entries))}
	if node, ok := whole.Entries[name]; ok && node.Decode(&found.releases) != nil {
		return listing{}, fmt.Errorf("line %d: the entry is not a list of releases", node.Line)
	}
	return found, nil
}

// scanJSON reads what `helm repo index --json` writes, one release at a time.
func scanJSON(reader io.Reader, name string) (found listing, ok bool) {
	decoder := json.NewDecoder(reader)
	each := func(open json.Delim, visit func() bool) bool {
		if token, err := decoder.Token(); err != nil || token != open {
			return false
		}
		for decoder.More() {
			if !visit() {
				return false
			}
		}
		_, err := decoder.Token()
		return err == nil
	}
	members := func(visit func(key string) bool) bool {
		return each('{', func() bool {
			token, _ := decoder.Token()
			key, ok := token.(string)
			return ok && visit(key)
		})
	}
	skip := func() bool { return decoder.Decode(new(json.RawMessage)) == nil }
	keep := func() bool {
		found.releases = append(found.releases, release{})
		return decoder.Decode(&found.releases[len(found.releases)-1]) == nil
	}
	versioned := false
	ok = members(func(key string) bool {
		if key != "entries" {
			versioned = versioned || key == "apiVersion"
			return skip()
		}
		return members(func(chart string) bool {
			if found.charts = append(found.charts, chart); chart == name {
				return each('[', keep)
			}
			return each('[', skip)
		})
	})
	return found, ok && versioned
}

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
