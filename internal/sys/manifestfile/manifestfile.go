// Package manifestfile holds the one rule that tells a file of Kubernetes objects from the other YAML and JSON files
// in a directory. It judges what the author meant, so a broken manifest is still a manifest and gets its error.
package manifestfile

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Verdict says whether a file is meant to hold Kubernetes objects.
type Verdict int

const (
	// No is the verdict on any other file.
	No Verdict = iota
	// Perhaps is the verdict on a file that has a kind and nothing else of an object, or that has objects only
	// below its top level. Many values files do. A render must not drop such a file in silence, but a search may.
	Perhaps
	// Yes is the verdict on a file with a document that has two of apiVersion, kind and metadata, however they
	// are capitalised. It is also the verdict on a list of such documents, and on a Git LFS pointer.
	Yes
)

// HasExtension tells whether Argo CD would look for objects in a file of this name.
func HasExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

// IsSkipped tells whether a file has the marker that makes Argo CD pass over it.
func IsSkipped(text []byte) bool {
	return bytes.Contains(text, []byte("+argocd:skip-file-rendering"))
}

// IsLFSPointer tells whether a file is the stand-in that Git LFS leaves until the content is fetched.
func IsLFSPointer(text []byte) bool {
	return bytes.HasPrefix(text, []byte("version https://git-lfs.github.com/spec/"))
}

// Judge applies the rule to a file's text.
func Judge(name string, text []byte) Verdict {
	if IsLFSPointer(text) || startsLine(text, "kind:") && startsLine(text, "apiVersion:") {
		return Yes
	}
	docs, err := manifest.Decode(name, text)
	verdict := No
	for _, doc := range docs {
		verdict = max(verdict, judgeValue(doc.Value))
	}
	if verdict != No {
		return verdict
	}
	mentioned := mentionedKeys(text)
	switch {
	case err != nil && mentioned >= 2:
		return Yes
	case startsLine(text, "kind:"):
		return Perhaps
	case mentioned == 3 && path.Ext(name) != ".json":
		// A JSON file that mentions all three is most often a schema.
		return Perhaps
	}
	return No
}

func startsLine(text []byte, prefix string) bool {
	return bytes.HasPrefix(text, []byte(prefix)) || bytes.Contains(text, []byte("\n"+prefix))
}

func judgeValue(value any) Verdict {
	if items, isList := value.([]any); isList {
		if slices.ContainsFunc(items, func(item any) bool { return countKeys(item) == 3 }) {
			return Yes
		}
		return No
	}
	if countKeys(value) >= 2 {
		return Yes
	}
	if fields, _ := value.(map[string]any); fields["kind"] != nil {
		return Perhaps
	}
	return No
}

// countKeys tells how many of an object's three keys a decoded map has.
func countKeys(value any) int {
	fields, _ := value.(map[string]any)
	found := map[string]bool{}
	for key, inner := range fields {
		key = strings.ToLower(key)
		if inner != nil && (key == "apiversion" || key == "kind" || key == "metadata") {
			found[key] = true
		}
	}
	return len(found)
}

var objectKey = lazy.Regexp(`\b(apiVersion|kind|metadata)["']?\s*:`)

// mentionedKeys tells how many of an object's three keys occur anywhere in the text.
func mentionedKeys(text []byte) int {
	found := map[string]bool{}
	for _, match := range objectKey().FindAllSubmatch(text, -1) {
		found[string(match[1])] = true
	}
	return len(found)
}
