package why

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// step is an overlay or an entry of a kustomization: something that edits objects after their templates have run.
type step struct {
	Touch
	// leaveOut makes a probe's render do without the step. The later steps have been left out before.
	leaveOut func(*probe.Probe)
}

// stepsOf returns the steps of a render in the order in which they apply.
func stepsOf(seen probe.Seen) []step {
	var steps []step
	for _, name := range slices.Sorted(maps.Keys(seen.Files)) {
		steps = append(steps, overlaysIn(seen.Files[name])...)
	}
	for _, k := range basesFirst(seen.Kustomizations) {
		steps = append(steps, entriesOf(k)...)
	}
	return steps
}

// overlaysIn finds the annotations that make a whole document an overlay. To leave one out, it is made to match
// nothing, which keeps the file's lines and the code around it.
func overlaysIn(file *probe.File) []step {
	const (
		annotation = "#@overlay/match "
		matchless  = annotation + "by=lambda index, left, right: False, expects=0"
	)
	if !bytes.Contains(file.Text, []byte(annotation)) {
		return nil
	}
	lines := bytes.Split(workspace.Text(file.Text), []byte("\n"))
	var steps []step
	// A document's annotations are the comments right before its marker.
	match, isValues := -1, false
	for i, line := range lines {
		switch {
		case bytes.HasPrefix(line, []byte(annotation)):
			match = i
		case bytes.HasPrefix(line, []byte("#@data/values")):
			isValues = true
		case bytes.HasPrefix(line, []byte("#")), len(bytes.TrimSpace(line)) == 0:
		default:
			if number := match; number >= 0 && !isValues && bytes.HasPrefix(line, []byte("---")) {
				steps = append(steps, step{Touch{"overlay", Place{file.Display, number + 1}}, func(p *probe.Probe) {
					edited := slices.Clone(lines)
					if text, found := p.Written[file.Display]; found {
						edited = bytes.Split(text, []byte("\n"))
					}
					edited[number] = []byte(matchless)
					p.Written[file.Display] = bytes.Join(edited, []byte("\n"))
				}})
			}
			match, isValues = -1, false
		}
	}
	return steps
}

// basesFirst puts each kustomization after its bases and components.
func basesFirst(all []probe.Kustomization) []probe.Kustomization {
	var ordered []probe.Kustomization
	done := map[*probe.File]bool{}
	var visit func(k probe.Kustomization)
	visit = func(k probe.Kustomization) {
		if done[k.File] {
			return
		}
		done[k.File] = true
		for _, entry := range slices.Concat(k.List("resources"), k.List("bases"), k.List("components")) {
			dir, _ := k.Workspace.Real(path.Join(path.Dir(k.Name), tree.Text(entry)))
			for _, other := range all {
				if other.Workspace == k.Workspace && path.Dir(other.Name) == dir {
					visit(other)
				}
			}
		}
		ordered = append(ordered, k)
	}
	if len(all) == 0 {
		return nil
	}
	visit(all[0])
	// What is left was reached by a URL, and so is a base of these. Each was read before its own bases.
	remote := lists.Filter(all, func(k probe.Kustomization) bool { return !done[k.File] })
	slices.Reverse(remote)
	return append(remote, ordered...)
}

// entriesOf returns a kustomization's steps, in the order of kustomize's transformers.
func entriesOf(k probe.Kustomization) []step {
	var steps []step
	for _, field := range []string{
		"patchesStrategicMerge", "patches", "namespace", "namePrefix", "nameSuffix", "labels", "commonLabels",
		"commonAnnotations", "patchesJson6902", "replicas", "images", "replacements", "transformers",
	} {
		add := func(at manifest.Path, without any) {
			leaveOut := func(p *probe.Probe) { p.Edited.Of(k)[field] = without }
			steps = append(steps, step{Touch{field, Place(k.Origin.Locate(at))}, leaveOut})
		}
		entries, isList := k.Fields[field].([]any)
		for i := range entries {
			add(manifest.Keys(field).Index(i), entries[:i])
		}
		if !isList && k.Fields[field] != nil {
			add(manifest.Keys(field), nil)
		}
	}
	return steps
}
