package kinds

import (
	"encoding/base64"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// SecretValue returns the value that a Secret has for a key, and the path to it. The path is nil if it has none.
// The value is for comparing and parsing, and must never be shown.
func SecretValue(secret manifest.Object, key string) (manifest.Path, string) {
	if text, found := tree.Get(secret.Data, "stringData", key).(string); found {
		return manifest.Keys("stringData", key), text
	}
	text, found := tree.Get(secret.Data, "data", key).(string)
	if !found {
		return nil, ""
	}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		text = string(decoded)
	}
	return manifest.Keys("data", key), text
}

// LacksKey tells whether a Secret has data, but not that key. One without any data is there for another tool to fill.
func LacksKey(secret manifest.Object, key string) bool {
	path, _ := SecretValue(secret, key)
	return path == nil && len(tree.Map(secret.Data, "data"))+len(tree.Map(secret.Data, "stringData")) > 0
}
