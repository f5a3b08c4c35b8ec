package redact

import (
	"bytes"
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// AddFile tells of a file that a render read. It may hold values, objects, a kustomization or KEY=VALUE lines,
// and it may be broken.
func (r *Redactor) AddFile(name string, text []byte) {
	r.files = append(r.files, func() { r.learnFile(name, text) })
}

func (r *Redactor) learnFile(name string, text []byte) {
	base := path.Base(name)
	if !utf8.Valid(text) || strings.HasSuffix(base, ".schema.json") || strings.HasSuffix(base, ".md") {
		return
	}
	r.learnURLs(string(text))
	// Most of what a render reads is objects without a credential, which are not worth parsing again.
	mentions := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	isObjects := bytes.HasPrefix(text, []byte("kind:")) || mentions("\nkind:")
	if isObjects && !slices.ContainsFunc([]string{"Secret", "secretGenerator", "assword", "valuesInline"}, mentions) {
		return
	}
	if mentions("\nkind: CustomResourceDefinition") && len(text) > 1<<16 {
		return
	}
	docs, err := manifest.Decode(name, text)
	for _, doc := range docs {
		r.learnDocument(base, doc.Value)
	}
	// A template is not YAML yet, and a value that starts with * or ! is not the text that its author meant.
	if err != nil || len(docs) == 0 || isText(docs[0].Value) || mentions("{{") && isObjects {
		r.learnLines(string(text))
	}
}

func isText(value any) bool {
	_, is := value.(string)
	return is
}

func (r *Redactor) learnDocument(fileName string, document any) {
	fields, isMap := document.(map[string]any)
	object := manifest.Object{Data: fields}
	if object.Text("sops", "mac") != "" {
		// This block is public, and an error must be free to list the recipients in it.
		delete(fields, "sops")
	}
	kind, schemaTypes := object.Text("kind"), []string{"object", "array", "string", "integer", "number", "boolean"}
	switch {
	case strings.HasPrefix(strings.ToLower(fileName), "kustomization"), kind == "Kustomization", kind == "Component":
		r.learnKustomization(fields)
	case slices.Contains([]string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}, fileName):
		r.learnChartNames(fields)
	case path.Ext(fileName) == ".json" && slices.Contains(schemaTypes, object.Text("type")):
		// This is a part of a chart's schema, whose patterns and limits a message must be free to give.
	case kind != "" && object.Text("apiVersion") != "":
		r.learnName(object)
		r.learnObject(object)
	case isMap:
		r.learnValues(document)
	}
}

// learnChartNames keeps the names and hosts of charts out of the masking, though values often repeat them.
func (r *Redactor) learnChartNames(fields map[string]any) {
	manifest.Walk(fields, func(at manifest.Path, value any) {
		switch text, _ := value.(string); lastKey(at) {
		case "name", "alias":
			r.learnPublic(text)
		case "repository":
			r.learnHost(text)
		}
	})
}

// learnPublic takes a name's words too, since a message is also searched for the pieces of a value.
func (r *Redactor) learnPublic(name string) {
	r.names = append(r.names, lowerASCII(name))
	for _, part := range append(words(name), name) {
		r.public[lowerASCII(part)] = true
	}
}

func (r *Redactor) learnHost(address string) {
	if u, err := url.Parse(URL(address)); err == nil {
		r.learnPublic(u.Hostname())
	}
}

func (r *Redactor) learnKustomization(fields map[string]any) {
	manifest.Walk(fields, func(at manifest.Path, value any) {
		text, isText := value.(string)
		switch {
		case isText && len(at) == 3 && at[0].Key == "helmCharts" && at[2].Key == "name":
			r.learnPublic(text)
		case len(at) == 3 && at[2].Key == "repo", len(at) == 2 && at[1].IsIndex && urlPrefix().MatchString(text):
			r.learnHost(text)
		case len(at) == 3 && at[2].Key == "valuesInline":
			r.learnValues(value)
		case isText && len(at) == 4 && at[0].Key == "secretGenerator" && at[2].Key == "literals":
			_, literal, _ := strings.Cut(text, "=")
			r.learn(strings.Trim(literal, `"'`), known{secrecy: credential})
		case isText && strings.Contains(text, "\n"):
			// This is an inline patch.
			r.learnLines(text)
		}
	})
}

// templateAction matches one that may go on in the next line. A single word in braces is more likely a password.
var templateAction = lazy.Regexp(`\{\{[-\s]*(?:[.$("/]|(?:else|break|continue)\b|\w+\s+[^-\s}]).*?(?:\}\}|$)`)

func (r *Redactor) learnLines(text string) {
	for line := range scanLines(text) {
		if !line.isCredential() && !line.isAssignment || strings.HasPrefix(line.value, "#") {
			continue
		}
		// What a template's author wrote as code is no secret, and its errors need to quote it.
		value := strings.Trim(templateAction().ReplaceAllString(line.value, ""), `"'`)
		if line.isCredential() {
			r.learn(value, known{secrecy: suspected})
			r.learn(strings.TrimLeft(value, "*&!"), known{secrecy: suspected})
		} else {
			r.learn(value, known{secrecy: supplied, key: strings.Trim(line.start, " -=")})
		}
	}
}

// scannedLine is a line of YAML or of a file of variables, as far as it can be told without a parser.
type scannedLine struct {
	// start is the indentation, any dash and the key. value is the rest.
	start, value string
	// isAssignment is true for KEY=VALUE.
	isAssignment bool
	// offset is where the line starts in the text.
	offset int
	// under is the keys that were open last. at is the same, or nil for a line without a key that is in no block.
	under, at manifest.Path
	document  map[string]any
}

func (l scannedLine) isCredential() bool {
	return l.value != "---" && !blockStart().MatchString(l.value) && isCredential(l.document, l.under, l.value)
}

var (
	lineStart  = lazy.Regexp(`^(\s*(?:- +)*)(?:["']?([\w./-]+)["']?(:(?:\s+|$)|=))?`)
	secretKind = lazy.Regexp(`(?m)^\s*kind:\s*["']?Secret\b`)
	blockStart = lazy.Regexp(`^[|>][-+\d]*$`)
)

// scanLines follows the nesting of keys by their indentation.
func scanLines(text string) iter.Seq[scannedLine] {
	return func(yield func(scannedLine) bool) {
		document := map[string]any{}
		if secretKind().MatchString(text) {
			document["kind"] = "Secret"
		}
		var (
			at      manifest.Path
			indents []int
			name    string
			offset  int
			inBlock bool
		)
		for line := range strings.SplitSeq(text, "\n") {
			parts := lineStart().FindStringSubmatch(line)
			indent, key, value := len(parts[1]), parts[2], strings.TrimRight(line[len(parts[0]):], " \r")
			for key != "" && len(indents) > 0 && indents[len(indents)-1] >= indent {
				at, indents = at[:len(at)-1], indents[:len(indents)-1]
			}
			if key == "value" && name != "" {
				key = name
			}
			if key != "" {
				at, indents, name = at.Key(key), append(indents, indent), ""
				inBlock = parts[3] != "=" && (value == "" || blockStart().MatchString(value))
			}
			if key == "name" {
				name = value
			}
			scanned := scannedLine{parts[0], value, parts[3] == "=", offset, at, at, document}
			if key == "" && (!inBlock || indent <= indents[len(indents)-1]) {
				scanned.at = nil
			}
			if offset += len(line) + 1; !yield(scanned) {
				return
			}
		}
	}
}
