package pipeline

import (
	"bytes"
	"fmt"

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
		return nil, RenderError{fmt.Errorf("the output is %d MiB, and the limit is %d MiB; split the app", size>>20, maxOutput>>20)}
	}
	return bytes.Join(docs, []byte("---\n")), nil
}
