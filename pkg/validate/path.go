package validate

import (
	"encoding/json"
	"strconv"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// resolve reads a path as Kubernetes writes them. What the data lacks becomes one last key.
func resolve(value any, text string) manifest.Path {
	path, rest := tree.Resolve(value, text)
	if rest != "" {
		return path.Key(rest)
	}
	return path
}

// literal writes a value from a schema.
func literal(value any) string {
	if text, isText := value.(string); isText {
		return strconv.Quote(text)
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}
