package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// unusedImages suspects each entry of images whose result is not in the output. It then gives the entry a new name
// of its own, and looks for that.
func unusedImages(s *experiment.Subject) []finding.Finding {
	all := entries(s, "images", "imageTags")
	if len(all) == 0 {
		return nil
	}
	images := imagesOf(s.Objects)
	suspects := slices.DeleteFunc(all, func(e entry) bool {
		return slices.ContainsFunc(images, func(image string) bool { return isResult(image, e.fields) }) ||
			mayHaveBeenReplaced(s, e)
	})
	var findings []finding.Finding
	// An entry that gets a new name hides its images from later entries, so only those of different names go together.
	for builds := 0; len(suspects) > 0 && builds < maxBuilds; builds++ {
		var group, later []entry
		for _, e := range suspects {
			if slices.ContainsFunc(group, func(other entry) bool { return mayChain(e, other) }) {
				later = append(later, e)
			} else {
				group = append(group, e)
			}
		}
		for _, e := range matchingNothing(s, group) {
			name := tree.Text(e.fields, "name")
			message := "no container has the image " + name + ", so the entry changes nothing"
			findings = append(findings, e.unused("name", message, imageHint(name, images)))
		}
		suspects = later
	}
	return findings
}

func mayChain(a, b entry) bool {
	return slices.ContainsFunc([]string{"name", "newName"}, func(key string) bool {
		name := tree.Text(a.fields, key)
		return name != "" && (name == tree.Text(b.fields, "name") || name == tree.Text(b.fields, "newName"))
	})
}

func matchingNothing(s *experiment.Subject, group []entry) []entry {
	edited := probe.Edits{}
	for i, e := range group {
		marked := map[string]any{"name": e.fields["name"], "newName": fmt.Sprint(mark, i, "-")}
		edited.Of(e.Kustomization)[e.list].([]any)[e.index] = marked
	}
	objects, err := build(s, edited)
	if err != nil {
		return nil
	}
	var marks strings.Builder
	for _, object := range objects {
		eachString(object, func(_ manifest.Path, text string) {
			if strings.Contains(text, mark) {
				marks.WriteString(text)
			}
		})
	}
	var unused []entry
	for i, e := range group {
		if !strings.Contains(marks.String(), fmt.Sprint(mark, i, "-")) {
			unused = append(unused, e)
		}
	}
	return unused
}

// mayHaveBeenReplaced tells whether a base's entry may have matched something that an overlay then patched or deleted.
func mayHaveBeenReplaced(s *experiment.Subject, e entry) bool {
	if e.File == s.Kustomizations[0].File {
		return false
	}
	name := []byte(tree.Text(e.fields, "name"))
	for _, file := range s.Files {
		if file.Opened && file != e.File && bytes.Contains(file.Text, name) {
			return true
		}
	}
	return len(s.Releases) > 0
}

func imagesOf(objects []manifest.Object) []string {
	var images []string
	for _, object := range objects {
		eachString(object, func(at manifest.Path, text string) {
			if at[len(at)-1].Key == "image" && !slices.Contains(images, text) {
				images = append(images, text)
			}
		})
	}
	return images
}

func isResult(image string, entry map[string]any) bool {
	name := cmp.Or(tree.Text(entry, "newName"), tree.Text(entry, "name"))
	return imageName(image) == imageName(name) &&
		strings.Contains(image, tree.Text(entry, "newTag")) && strings.Contains(image, tree.Text(entry, "digest"))
}

// imageName returns an image without its tag and digest.
func imageName(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}

func imageHint(name string, images []string) string {
	var names []string
	for _, image := range images {
		other := imageName(image)
		if other == name {
			return "kustomize does not look for images in the field that holds it"
		}
		// The same image from another registry is the usual case.
		if path.Base(other) == path.Base(name) {
			return "did you mean " + other + "?"
		}
		names = append(names, other)
	}
	return suggest.Hint(name, names)
}
