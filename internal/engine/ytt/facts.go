package ytt

import (
	"bytes"
	"fmt"
	"path"
	"strings"
)

// Facts are what Argo CD knows of an app. They are a module, not data values, which a schema would refuse.
type Facts struct {
	Name, Namespace, Project                string
	Revision, RepoURL, Path, TargetRevision string
	KubeVersion                             string
	APIVersions                             []string
}

// modules returns @argocd:app.star for each directory that loads it. ytt finds a library only beside the file.
func (f Facts) modules(members []*member) []*member {
	var modules []*member
	for _, m := range members {
		isCode := m.isYAML || path.Ext(m.name) == ".star" || path.Ext(m.name) == ".txt"
		if m.role == data || m.role == plain || m.role == hiddenDir || !isCode {
			continue
		}
		// The run reports a file that cannot be read.
		_, _ = m.read()
		name := path.Join(path.Dir(m.path), privateLibraries, "argocd", "app.star")
		if bytes.Contains(m.text(), []byte("@argocd:")) && !hasPath(modules, name) && !hasPath(members, name) {
			modules = append(modules, &member{name: "@argocd:app.star", path: name, role: library, raw: f.starlark()})
		}
	}
	return modules
}

func (f Facts) starlark() []byte {
	versions := make([]string, len(f.APIVersions))
	for i, version := range f.APIVersions {
		versions[i] = literal(version)
	}
	fields := []string{
		"name=" + literal(f.Name),
		"namespace=" + literal(f.Namespace),
		"project=" + literal(f.Project),
		"revision=" + literal(f.Revision),
		"repo_url=" + literal(f.RepoURL),
		"path=" + literal(f.Path),
		"target_revision=" + literal(f.TargetRevision),
		"kube_version=" + literal(f.KubeVersion),
		"api_versions=[" + strings.Join(versions, ", ") + "]",
	}
	return fmt.Appendf(nil, "load(\"@ytt:struct\", \"struct\")\napp = struct.make(%s)\n", strings.Join(fields, ", "))
}

// literal writes a Starlark string byte by byte, since this dialect knows no \u escapes.
func literal(text string) string {
	var quoted strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&quoted, `\x%02x`, b)
	}
	return `"` + quoted.String() + `"`
}
