package lint

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Role is how an app came to read a file.
type Role int

// The roles, from the least telling.
const (
	Read Role = iota
	// Named is a values file that a flag names. Other runs may name others.
	Named
	NamedByApplication
)

// Files checks YAML files as files, and returns the findings by the file that led to them. taken has patterns for all
// the files that some app may have a use for, and is nil if that is not known.
func Files(ws *workspace.Workspace, files map[string]Role, taken []string) map[string][]finding.Finding {
	found, inUse := map[string][]finding.Finding{}, map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, err := ws.ReadText(name)
		if err != nil {
			continue
		}
		// Charts and kustomizations name their values files themselves.
		isValues := files[name] > Read || isValuesName(name)
		if isValues {
			found[name] = repeatedKeys(ws.Display(name), text)
		}
		found[name] = append(found[name], strayTags(ws.Display(name), text, isValues)...)
		if files[name] == NamedByApplication && taken != nil {
			inUse[path.Dir(name)] = append(inUse[path.Dir(name)], name)
		}
	}
	for _, names := range inUse {
		found[names[0]] = append(found[names[0]], unreadValues(ws, names, taken)...)
	}
	maps.DeleteFunc(found, func(_ string, findings []finding.Finding) bool { return len(findings) == 0 })
	return found
}

func isValuesName(name string) bool {
	return strings.TrimSuffix(path.Base(name), path.Ext(name)) == "values" && !strings.Contains(name, "templates/")
}

func repeatedKeys(file string, text []byte) (found []finding.Finding) {
	// ytt gives a key twice in the branches of a condition.
	if bytes.Contains(text, []byte("#@")) {
		return nil
	}
	docs, _ := manifest.Decode(file, text) // The render reports a fault.
	for _, doc := range docs {
		for _, key := range doc.Repeated {
			if slices.ContainsFunc(doc.Restated, func(same manifest.Path) bool { return slices.Equal(same, key) }) {
				continue
			}
			f := warning(finding.RepeatedKey, doc.Origin.Locate(key),
				"the key is given more than once, and only the last one counts", "merge them, or remove one")
			f.Path = key
			found = append(found, f)
		}
	}
	return found
}

var tagStart = lazy.Regexp(`[\s\[,]![^!\s]`)

// strayTags reports the scalars with a tag of their own, in values and in objects. Other files may be meant for
// a program that knows the tag.
func strayTags(file string, text []byte, isValues bool) (found []finding.Finding) {
	if !bytes.Contains(text, []byte("!")) || !tagStart().Match(text) {
		return nil
	}
	var walk func(node *yaml.Node, at manifest.Path)
	walk = func(node *yaml.Node, at manifest.Path) {
		if node.Kind == yaml.ScalarNode && node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!") {
			// The tag is not quoted, since it may be the start of a password.
			f := warning(finding.StrayTag, manifest.Position{File: file, Line: node.Line},
				"YAML takes the word that starts with ! for a tag, and drops it from the value",
				"put the value in quotes")
			f.Path = at
			found = append(found, f)
		}
		for i, inner := range node.Content {
			if node.Kind == yaml.SequenceNode {
				walk(inner, at.Index(i))
			} else if i%2 == 1 {
				walk(inner, at.Key(node.Content[i-1].Value))
			}
		}
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		if decoder.Decode(&doc) != nil {
			return found
		}
		isKind := func(key *yaml.Node) bool { return key.Value == "kind" }
		for _, top := range doc.Content {
			if isValues || slices.ContainsFunc(top.Content, isKind) {
				walk(top, nil)
			}
		}
	}
}

// unreadValues reports the values files that lie beside those in use, and that no app reads.
func unreadValues(ws *workspace.Workspace, inUse, taken []string) (found []finding.Finding) {
	dir := path.Dir(inUse[0])
	entries, _ := ws.List(dir) // What cannot be listed has no files.
	_, err := ws.Stat(path.Join(dir, "Chart.yaml"))
	isChart := err == nil
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		isTaken := func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches || pattern == name
		}
		// Files at the top, and hidden ones, mostly configure other tools.
		if dir == "." || name[len(dir)+1] == '.' || path.Ext(name) == ".json" || !manifestfile.HasExtension(name) ||
			!entry.Type().IsRegular() || isSetAside(name) || isChart && isValuesName(name) ||
			slices.ContainsFunc(taken, isTaken) {
			continue
		}
		keys := topKeys(ws, name)
		// A chart keeps files of its own, and the values of environments that this run may not know.
		isVariant := func(other string) bool {
			others := topKeys(ws, other)
			own := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(others, key) })
			return 2*len(own) <= len(keys)
		}
		if len(keys) == 0 || slices.Contains(keys, "apiVersion") || slices.Contains(keys, "kind") ||
			isChart && !slices.Contains(keys, "sops") || slices.ContainsFunc(inUse, isVariant) {
			continue
		}
		found = append(found, warning(finding.UnusedFile, manifest.Position{File: ws.Display(name)},
			"no app reads this file, which lies beside the values file "+path.Base(inUse[0]),
			"add it to an app's values files, or delete it"))
	}
	return found
}

func topKeys(ws *workspace.Workspace, name string) []string {
	text, _ := ws.ReadText(name) // What cannot be read, or is no map, has no keys.
	docs, _ := manifest.Decode(name, text)
	if len(docs) == 0 {
		return nil
	}
	return slices.Collect(maps.Keys(tree.Map(docs[0].Value)))
}
