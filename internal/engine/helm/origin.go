package helm

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// maxTraces bounds the renders that one release spends on finding lines.
const maxTraces = 24

const lineMark = "__line_"

// origin finds a key's line by experiment. It renders once more with each literal occurrence of the key in the
// template renamed after its line, and sees which name arrives. A key that comes from values or a helper has none.
type origin struct {
	*rendering
	template string
	// index says which of the template's documents this is.
	index int
	value any
}

type trace struct{ template, key string }

// Roughly returns the template, which takes no further render.
func (o origin) Roughly() manifest.Position {
	return manifest.Position{File: o.names[o.templates[o.template]]}
}

func (o origin) Locate(path manifest.Path) manifest.Position {
	at := o.Roughly()
	for len(path) > 0 {
		if _, found := path.Get(o.value); found && !path[len(path)-1].IsIndex {
			break
		}
		path = path[:len(path)-1]
	}
	if len(path) == 0 {
		path = manifest.Keys("kind")
	}
	key := path[len(path)-1].Key
	texts := o.split(o.traced(trace{o.template, key}))
	if o.index >= len(texts) {
		return at
	}
	docs, _ := manifest.Decode("", []byte(texts[o.index]))
	if len(docs) != 1 {
		return at
	}
	// A parent may have the same name, and so be renamed too.
	value, line := docs[0].Value, 0
	for _, step := range path {
		line = 0
		if fields, ok := value.(map[string]any); ok && step.Key == key {
			// Of a repeated key, the last counts.
			for name := range fields {
				if number, found := strings.CutPrefix(name, key+lineMark); found {
					written, _ := strconv.Atoi(number)
					line = max(line, written)
				}
			}
		}
		if line > 0 {
			step.Key += lineMark + strconv.Itoa(line)
		}
		value, _ = manifest.Path{step}.Get(value)
	}
	at.Line = line
	return at
}

// traced returns the template's output with the key renamed, or "" if there is none to be had.
func (r *rendering) traced(t trace) string {
	if output, done := r.traces[t]; done || len(r.traces) >= maxTraces {
		return output
	}
	file := r.templates[t.template]
	written := file.Data
	literal := regexp.MustCompile(`^([\s-]*["']?` + regexp.QuoteMeta(t.key) + `)(["']?:(\s|$))`)
	var marked []byte
	number := 0
	for line := range bytes.Lines(written) {
		number++
		marked = append(marked, literal.ReplaceAll(line, fmt.Appendf(nil, "${1}%s%d${2}", lineMark, number))...)
	}
	if len(marked) == len(written) {
		return ""
	}
	file.Data = marked
	defer func() { file.Data = written }()
	var output map[string]string
	// The renamed key may break a template that reads its own output. The line is then unknown.
	_ = r.loader.Sandbox.Run(func() error {
		top, err := r.renderValues()
		if err == nil {
			output, err = r.execute(top)
		}
		return err
	})
	r.traces[t] = output[t.template]
	return r.traces[t]
}
