package fetch

import (
	"bufio"
	"bytes"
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
	writer, err := flate.NewWriter(&packed, flate.BestSpeed)
	if err != nil {
		return nil, err
	}
	if err := write(writer); err != nil {
		return nil, err
	}
	err = writer.Close()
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
