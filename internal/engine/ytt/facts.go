package ytt

import (
	"bytes"
	"fmt"
	"path"
	"strconv"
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
func (f Facts) modules(inputs []*member) []*member {
	var modules []*member
	for _, in := range inputs {
		if in.role != template && in.role != library {
			continue
		}
		// The run reports a file that cannot be read.
		text, _ := in.Bytes()
		name := path.Join(path.Dir(in.path), privateLibraries, "argocd", "app.star")
		if bytes.Contains(text, []byte("@argocd:")) && !hasPath(modules, name) && !hasPath(inputs, name) {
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
	return fmt.Appendf(nil, `load("@ytt:struct", "struct")
app = struct.make(name=%s, namespace=%s, project=%s, revision=%s, repo_url=%s, path=%s, target_revision=%s, kube_version=%s, api_versions=[%s])
`, literal(f.Name), literal(f.Namespace), literal(f.Project), literal(f.Revision), literal(f.RepoURL), literal(f.Path),
		literal(f.TargetRevision), literal(f.KubeVersion), strings.Join(versions, ", "))
}

// literal writes a Starlark string byte by byte, since this dialect knows no \u escapes.
func literal(text string) string {
	var quoted strings.Builder
	for _, b := range []byte(text) {
		quoted.WriteString(`\x` + strconv.FormatUint(0x100|uint64(b), 16)[1:])
	}
	return `"` + quoted.String() + `"`
}
