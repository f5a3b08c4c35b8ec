package lint

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// kustomize itself refuses a patch without a target that matches nothing, and such an entry of replicas.
const mark = "cmp-ytt-mark-"

// entry is an item in one of a kustomization's lists.
type entry struct {
	probe.Kustomization
	list   string
	index  int
	fields map[string]any
}

func (e entry) path() manifest.Path { return manifest.Keys(e.list).Index(e.index) }

func (e entry) unused(at, message, hint string) finding.Finding {
	f := warning(finding.UnusedPatch, e.Origin.Locate(e.path().Key(at)), message, hint)
	f.Path = e.path()
	return f
}

// entries returns the items of some lists. It leaves out the components that the app shares with others, since
// a component is written for whichever objects each app has.
func entries(s *experiment.Subject, fields ...string) []entry {
	var all []entry
	for _, k := range ownKustomizations(s) {
		top := s.Kustomizations[0]
		if k.Fields["kind"] == "Component" && (k.File == top.File || !workspace.Below(k.Name, path.Dir(top.Name))) {
			continue
		}
		for _, list := range fields {
			for i, item := range k.List(list) {
				all = append(all, entry{k, list, i, tree.Map(item)})
			}
		}
	}
	return all
}

// unusedPatches asks kustomize what each target selects. One build puts a mark on what is selected. A later patch may
// delete the object and its mark, so a target without a mark then gets a patch that fails if it selects anything.
func unusedPatches(s *experiment.Subject) []finding.Finding {
	patches := slices.DeleteFunc(entries(s, "patches", "patchesJson6902"), func(e entry) bool {
		return e.fields["target"] == nil
	})
	if len(patches) == 0 {
		return nil
	}
	marked, err := build(s, preceded(patches, `[{"op": "add", "path": "/`+mark+`%d", "value": true}]`))
	if err != nil {
		return nil
	}
	var suspects []entry
	for i, patch := range patches {
		hasMark := func(object manifest.Object) bool { return object.Data[fmt.Sprint(mark, i)] != nil }
		if !slices.ContainsFunc(marked, hasMark) {
			suspects = append(suspects, patch)
		}
	}
	var findings []finding.Finding
	for _, patch := range selectingNothing(s, suspects) {
		target := tree.Map(patch.fields, "target")
		message := "the target (" + describe(target) + ") matches no object, so the patch is not applied"
		hint := cmp.Or(affixHint(patch, tree.Text(target, "name")), targetHint(s, target))
		findings = append(findings, patch.unused("target", message, hint))
	}
	return findings
}

func selectingNothing(s *experiment.Subject, suspects []entry) (unused []entry) {
	builds := 0
	try := func(group []entry) (selects bool) {
		if builds++; builds > maxBuilds {
			return false
		}
		_, err := build(s, preceded(group, `[{"op": "test", "path": "/kind", "value": "`+mark+`%d"}]`))
		if err == nil {
			unused = append(unused, group...)
		}
		return err != nil
	}
	// A patch that deletes leaves no mark, so it is most likely in use. It would only make the others be halved.
	lists.Bisect(lists.Filter(suspects, func(e entry) bool { return !deletes(s, e) }), try)
	for _, e := range suspects {
		if deletes(s, e) {
			try([]entry{e})
		}
	}
	return unused
}

// maxBuilds bounds the builds that confirm one kind of suspicion.
const maxBuilds = 24

func deletes(s *experiment.Subject, e entry) bool {
	patch := tree.Text(e.fields, "patch")
	if file := s.Files[e.Workspace.Display(path.Join(path.Dir(e.Name), tree.Text(e.fields, "path")))]; file != nil {
		patch += string(file.Text)
	}
	return strings.HasPrefix(patch, "$patch: delete") || strings.Contains(patch, "\n$patch: delete")
}

// preceded puts another patch with the same target before each of some. format takes the patch's number.
func preceded(patches []entry, format string) probe.Edits {
	edited := probe.Edits{}
	for i, patch := range slices.Backward(patches) {
		fields := edited.Of(patch.Kustomization)
		added := map[string]any{"target": patch.fields["target"], "patch": fmt.Sprintf(format, i)}
		fields[patch.list] = slices.Insert(fields[patch.list].([]any), patch.index, any(added))
	}
	return edited
}

func describe(target map[string]any) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(target)) {
		parts = append(parts, fmt.Sprint(key, " ", target[key]))
	}
	return strings.Join(parts, ", ")
}

// affixHint is for a target that names an object as it is in the output.
func affixHint(patch entry, name string) string {
	prefix, suffix := tree.Text(patch.Fields, "namePrefix"), tree.Text(patch.Fields, "nameSuffix")
	bare := strings.TrimSuffix(strings.TrimPrefix(name, prefix), suffix)
	if patch.list != "patches" || bare == name {
		return ""
	}
	return "patches apply before namePrefix and nameSuffix; did you mean " + bare + "?"
}

// targetHint names the part of a target that keeps it from the object that it most likely means.
func targetHint(s *experiment.Subject, target map[string]any) string {
	kind, name := tree.Text(target, "kind"), tree.Text(target, "name")
	var kinds, names []string
	for _, object := range s.Objects {
		ref := object.Ref()
		if kinds = append(kinds, ref.Kind); kind != "" && ref.Kind != kind {
			continue
		}
		if names = append(names, ref.Name); name != "" && ref.Name != name {
			continue
		}
		for _, part := range [][2]string{{"group", ref.Group()}, {"version", ref.Version()}} {
			if wanted := tree.Text(target, part[0]); wanted != "" && wanted != part[1] {
				return fmt.Sprintf("%s has the apiVersion %s", ref, ref.APIVersion)
			}
		}
		if wanted := tree.Text(target, "namespace"); wanted != "" && ref.Namespace != "" && wanted != ref.Namespace {
			return fmt.Sprintf("%s is in the namespace %s", ref, ref.Namespace)
		}
	}
	if len(names) == 0 {
		return suggest.Hint(kind, kinds)
	}
	if slices.Contains(names, name) {
		return ""
	}
	return suggest.Hint(name, names)
}
