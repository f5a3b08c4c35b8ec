package lint

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// unusedFiles reports the manifests that lie beside a kustomization, or beside its resources, and that nothing reads.
func unusedFiles(s *experiment.Subject) []finding.Finding {
	// Any other kustomization of the repository may then read the file.
	if s.Source.KustomizeLoadFromRepo {
		return nil
	}
	var findings []finding.Finding
	for _, k := range ownKustomizations(s) {
		for _, dir := range resourceDirs(k) {
			for _, name := range unreadIn(s, k, dir) {
				objects := forgottenObjects(s, k.Workspace, name)
				if len(objects) == 0 || isMentioned(s, k, name) || isNamedAbove(k.Workspace, name) {
					continue
				}
				message := "nothing reads this file, so " + andMore(objects) + " is not deployed"
				hint := "list it in " + k.Display + ", or delete it"
				findings = append(findings, warning(finding.UnusedFile, objects[0].Origin.Locate(nil), message, hint))
			}
		}
	}
	return findings
}

// resourceDirs returns a kustomization's directory, and those below it from which it lists files.
func resourceDirs(k probe.Kustomization) []string {
	dirs := []string{path.Dir(k.Name)}
	for _, resource := range k.List("resources") {
		name, _ := resource.(string)
		dir := path.Join(dirs[0], path.Dir(name))
		if manifestfile.HasExtension(name) && workspace.Below(dir, dirs[0]) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func unreadIn(s *experiment.Subject, k probe.Kustomization, dir string) []string {
	entries, err := k.Workspace.List(dir)
	// A directory with a kustomization of its own answers for its files.
	if err != nil || dir != path.Dir(k.Name) && detect.Scan(entries).Kustomization {
		return nil
	}
	var names []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if !entry.Type().IsRegular() || !manifestfile.HasExtension(name) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if file := s.Files[k.Workspace.Display(name)]; file == nil || !file.Opened {
			names = append(names, name)
		}
	}
	return names
}

// forgottenObjects returns a file's objects, unless something shows that it is not meant to be deployed.
func forgottenObjects(s *experiment.Subject, ws *workspace.Workspace, name string) []manifest.Object {
	text, err := ws.ReadText(name)
	if err != nil || isSetAside(name) || manifestfile.IsSkipped(text) || isForYtt(text) {
		return nil
	}
	objects, _ := manifest.Parse(ws.Display(name), text)
	return slices.DeleteFunc(objects, func(object manifest.Object) bool {
		ref := object.Ref()
		isRendered := func(other manifest.Object) bool { return other.Ref().Kind == ref.Kind }
		switch {
		case object.Data["metadata"] == nil, strings.HasSuffix(ref.Group(), "config.k8s.io"), ref.Group() == "skaffold":
			return true
		case ref.APIVersion == "v1" && ref.Kind == "Secret":
			// One that is not encrypted is most often a form, to be filled in and applied by hand.
			return object.Data["sops"] == nil
		case ref.Group() == "argoproj.io" && strings.HasPrefix(ref.Kind, "App"):
			// An Application often lies beside the app that it deploys.
			isHere := func(source argocd.SourceAddress) bool { return path.Clean(source.Path) == s.Source.Dir }
			return !slices.ContainsFunc(s.Objects, isRendered) || slices.ContainsFunc(argocd.GitSourcesIn(object), isHere)
		}
		return false
	})
}

var asideWord = lazy.Regexp(`(?i)(^|[-_.])(example|sample|template|tmpl|tpl|test|old|bak|disabled|lib)s?[-_.]|^_`)

// isSetAside goes by a file's name. kubebuilder leaves samples and roles for people to pick from.
func isSetAside(name string) bool {
	isScaffold := path.Base(path.Dir(name)) == "samples" ||
		strings.HasSuffix(name, "_editor_role.yaml") || strings.HasSuffix(name, "_viewer_role.yaml")
	return isScaffold || asideWord().MatchString(path.Base(name))
}

func isForYtt(text []byte) bool {
	return bytes.Contains(text, []byte("#@overlay/match")) || bytes.Contains(text, []byte("#@data/values"))
}

// isMentioned tells whether a file is named nearby: in a line that is commented out, in a template that reads it as
// data, or in a README or a script. Its author has then not forgotten it.
func isMentioned(s *experiment.Subject, k probe.Kustomization, name string) bool {
	mention := mentionOf(path.Base(name))
	for _, file := range s.Files {
		if bytes.Contains(file.Text, []byte("data.read(")) && mention.Match(file.Text) {
			return true
		}
	}
	mayExplain := func(other string) bool { return !manifestfile.HasExtension(other) || other == path.Base(k.Name) }
	return slices.ContainsFunc(slices.Compact([]string{path.Dir(k.Name), path.Dir(name)}), func(dir string) bool {
		return mention.MatchString(experiment.TextIn(k.Workspace, dir, mayExplain))
	})
}

// isNamedAbove tells whether a kustomization in a directory further up names the file. That one may read it, although
// it is no part of this app.
func isNamedAbove(ws *workspace.Workspace, name string) bool {
	for dir := path.Dir(name); dir != "."; {
		dir = path.Dir(dir)
		kustomizations := experiment.TextIn(ws, dir, detect.IsKustomization)
		if mentionOf(strings.TrimPrefix(name, dir+"/")).MatchString(kustomizations) {
			return true
		}
	}
	return false
}

func mentionOf(name string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(name))
}

// andMore names the first of some objects.
func andMore(objects []manifest.Object) string {
	if len(objects) == 1 {
		return objects[0].Ref().String()
	}
	return fmt.Sprintf("%s (with %d more)", objects[0].Ref(), len(objects)-1)
}
