package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	goyaml "go.yaml.in/yaml/v2"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// Document is one document of a YAML or JSON stream. It need not be an object.
type Document struct {
	// Value holds JSON types only, as Object.Data does.
	Value  any
	Origin Origin
	// Repeated and Restated are those of an Object.
	Repeated, Restated []Path
}

// Error is a fault at a known place.
type Error struct {
	Position
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Position, e.Reason) }

// Decode reads a stream as Argo CD reads a plugin's output: as JSON values if it is JSON, else as YAML 1.1.
// Empty documents are left out. On an error it also returns the documents before it.
func Decode(file string, text []byte) ([]Document, error) {
	if docs, ok := decodeJSON(file, text); ok {
		return docs, nil
	}
	spans, splitErr := split(file, text)
	var docs []Document
	for _, part := range spans {
		doc, err := decodeYAML(part)
		if err != nil {
			return docs, err
		}
		if doc.Value != nil {
			docs = append(docs, doc)
		}
	}
	return docs, splitErr
}

func decodeJSON(file string, text []byte) ([]Document, bool) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil, false
	}
	var docs []Document
	decoder := json.NewDecoder(bytes.NewReader(text))
	for line, counted := 1, 0; ; {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return docs, errors.Is(err, io.EOF)
		}
		start := int(decoder.InputOffset()) - len(raw)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		part := &span{file: file, firstLine: line, text: raw}
		doc := Document{Origin: part}
		doc.noteRepeats(part.node(), nil)
		if kjson.Unmarshal(raw, &doc.Value) != nil {
			return nil, false
		}
		docs = append(docs, doc)
	}
}

// split cuts a stream at its markers, keeping each document's first line number.
// The parser stops at the first document's end, so whatever followed an unseen marker would be lost.
func split(file string, text []byte) ([]*span, error) {
	var spans []*span
	start, startLine, offset, number := 0, 1, 0, 0
	for line := range bytes.Lines(text) {
		number++
		rest := bytes.TrimSpace(line[min(3, len(line)):])
		bare := len(rest) == 0 || rest[0] == '#'
		opens := bytes.HasPrefix(line, []byte("---"))
		if opens && !bare {
			const reason = "text after the document separator ---; start it on a new line"
			return spans, &Error{Position{file, number}, reason}
		}
		directive := line[0] == '%' && len(bytes.TrimSpace(text[start:offset])) == 0
		if opens || directive || bare && bytes.HasPrefix(line, []byte("...")) {
			spans = append(spans, &span{file: file, firstLine: startLine, text: text[start:offset]})
			start, startLine = offset+len(line), number+1
		}
		offset += len(line)
	}
	return append(spans, &span{file: file, firstLine: startLine, text: text[start:]}), nil
}

func decodeYAML(part *span) (Document, error) {
	doc := Document{Origin: part}
	data, err := yaml.YAMLToJSONStrict(part.text)
	if err != nil {
		if data, err = yaml.YAMLToJSON(part.text); err != nil {
			return doc, part.syntaxError(err)
		}
		doc.noteRepeats(part.node(), nil)
	}
	if err := kjson.Unmarshal(data, &doc.Value); err != nil {
		return doc, part.syntaxError(err)
	}
	return doc, part.checkEnd()
}

// unread is a document that is parsed and not decoded.
type unread struct{}

func (*unread) UnmarshalYAML(func(any) error) error { return nil }

// checkEnd finds text that the library has passed over. It stops where the first value ends, which may be
// at a line that is indented less than the first.
func (s *span) checkEnd() error {
	decoder := goyaml.NewDecoder(bytes.NewReader(s.text))
	err := decoder.Decode(&unread{})
	if err == nil {
		err = decoder.Decode(&unread{})
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return s.syntaxError(cmp.Or(err, errors.New("a document separator follows a line break that is not a newline")))
}

func (s *span) syntaxError(err error) error {
	at := Position{File: s.file}
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := regexp.MustCompile(`^line (\d+): `).FindStringSubmatch(reason); match != nil {
		line, _ := strconv.Atoi(match[1])
		reason = reason[len(match[0]):]
		// The library counts the lines of these faults from 0, and those of all others from 1.
		const countedFromZero = `^did not find expected (key|node content|'-' indicator|',' or|<document start>)`
		if regexp.MustCompile(countedFromZero).MatchString(reason) {
			line = min(line+1, bytes.Count(bytes.TrimRight(s.text, "\n"), []byte("\n"))+1)
		}
		at.Line = s.firstLine + line - 1
	}
	// These messages go on to quote the document, which may be a Secret.
	switch {
	case strings.HasPrefix(reason, "invalid map key"), strings.HasPrefix(reason, "unsupported map key"):
		reason = "a key is null, a map or a list"
		if found := regexp.MustCompile(`(?m)^[^#\n"']*[:-] +\{\{`).FindIndex(s.text); found != nil {
			at.Line = s.firstLine + bytes.Count(s.text[:found[0]], []byte("\n"))
			reason += "; put a value that starts with {{ in quotes"
		}
	case strings.HasPrefix(reason, "unknown anchor"):
		reason = "a value starts with *, but no anchor has its name; if it is text, put it in quotes"
	case strings.HasPrefix(reason, "anchor "):
		reason = "an anchor's value contains itself"
	case strings.HasPrefix(reason, "cannot decode"):
		reason = "a value does not fit its tag"
	case strings.Contains(reason, "UTF-8"):
		reason = "the file is not UTF-8; save it as that"
		if i := bytes.IndexRune(s.text, utf8.RuneError); i >= 0 {
			at.Line = s.firstLine + bytes.Count(s.text[:i], []byte("\n"))
		}
	case strings.HasSuffix(reason, "cannot start any token"):
		reason += "; indent with spaces and not tabs, and put a value that starts with @, ` or % in quotes"
	case strings.HasSuffix(reason, "<document start>"):
		reason = "the document has ended before this line; check the indentation, or put --- before it"
	}
	return &Error{at, fmt.Sprintf("invalid YAML: %s", reason)}
}
