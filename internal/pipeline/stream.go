package pipeline

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// maxOutput leaves room below the 100 MiB that Argo CD allows a message, which holds the objects as JSON.
const maxOutput = 64 << 20

// Stream returns the objects as YAML.
func Stream(objects []manifest.Object) ([]byte, error) {
	docs, err := parallel.Map(objects, manifest.Object.Encode)
	if err != nil {
		return nil, RenderError{err}
	}
	size := 0
	for _, doc := range docs {
		size += len(doc)
	}
	if size > maxOutput {
		return nil, RenderError{fmt.Errorf("the output is %d MiB, and the limit is %d MiB; split the app",
			size>>20, maxOutput>>20)}
	}
	stream := bytes.Join(docs, []byte("---\n"))
	if len(objects) > 0 && endsInNewline(objects[len(objects)-1].Data) {
		// Argo CD trims the output's last newline, so that must not be part of a value.
		stream = append(stream, "...\n"...)
	}
	return stream, nil
}

// endsInNewline tells whether the last value that is printed is a string that ends in a newline.
func endsInNewline(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) > 0 && endsInNewline(value[slices.Max(slices.Collect(maps.Keys(value)))])
	case []any:
		return len(value) > 0 && endsInNewline(value[len(value)-1])
	case string:
		return strings.HasSuffix(value, "\n")
	}
	return false
}
