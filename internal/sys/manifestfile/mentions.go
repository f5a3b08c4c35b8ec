package manifestfile

import (
	"cmp"
	"path"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Mentions returns the files and directories that any string in a value names, relative to dir. That is all that a
// kustomization, a Chart.yaml or a source could have read, and perhaps more.
func Mentions(files *workspace.Workspace, dir string, value any) (names []string) {
	manifest.Walk(value, func(_ manifest.Path, value any) {
		text, _ := value.(string)
		if strings.Contains(text, "\n") {
			return
		}
		words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("=,? ", r) })
		if len(words) > 1 {
			// A path may have spaces and commas of its own, also after the KEY= of a generator's file.
			words = append(words, text[strings.IndexByte(text, '=')+1:])
		}
		for _, word := range words {
			if _, rest, found := strings.Cut(word, "://"); found {
				word = rest
			}
			// $values/a.yaml is a path from the root of another source.
			if _, rest, found := strings.Cut(word, "/"); found && word[0] == '$' {
				word = "/" + rest
			}
			// A lone slash is most often a URL's path, or the root of a JSON patch.
			if name, err := files.Resolve(dir, word); err != nil || word == "/" {
				continue
			} else if _, err := files.Stat(name); err == nil {
				names = append(names, name)
			} else if strings.Contains(word, "*") && strings.Contains(word, ".y") {
				matches, _ := files.Glob(dir, word) // Few strings with a star are globs.
				names = append(names, matches...)
			}
		}
	})
	return names
}

// MentionedBy returns what a file names, if it is a kustomization or a Chart.yaml. A file that cannot be read
// names nothing, and its render says why.
func MentionedBy(files *workspace.Workspace, name string) []string {
	if base := path.Base(name); base != "Chart.yaml" && !detect.IsKustomization(base) {
		return nil
	}
	text, _ := files.ReadText(name)
	docs, _ := manifest.Decode(name, text)
	if len(docs) == 0 {
		return nil
	}
	fields, _ := docs[0].Value.(map[string]any)
	// These hold no path, and a name such as "base" may well be that of a directory too.
	for _, key := range []string{"name", "namespace", "metadata", "labels", "commonLabels", "images", "description"} {
		delete(fields, key)
	}
	paths := []any{fields}
	charts, _ := fields["helmCharts"].([]any)
	for _, chart := range charts {
		home := cmp.Or(manifest.Object{Data: fields}.Text("helmGlobals", "chartHome"), "charts")
		entry, _ := chart.(map[string]any)
		paths = append(paths, path.Join(home, manifest.Object{Data: entry}.Text("name")))
	}
	return Mentions(files, path.Dir(name), paths)
}
