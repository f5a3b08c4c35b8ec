package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
)

// Listed is one line of `cmp apps`: an Application, an ApplicationSet, or a file that could not be read.
type Listed struct {
	Name string `json:"name"`
	Kind string `json:"kind,omitempty"`
	// Parent is the app that deploys this one, or the set that generates it.
	Parent         string `json:"parent,omitempty"`
	ApplicationSet string `json:"applicationSet,omitempty"`
	// Depth counts the listed items above it.
	Depth       int                    `json:"-"`
	File        string                 `json:"file,omitempty"`
	Line        int                    `json:"line,omitempty"`
	Sources     []argocd.SourceAddress `json:"sources,omitempty"`
	Destination *argocd.Destination    `json:"destination,omitempty"`
	// Skipped and NotRendered say why what it deploys is not known.
	Skipped     string `json:"skipped,omitempty"`
	NotRendered string `json:"notRendered,omitempty"`
	// Application is the whole object, with its credentials masked.
	Application map[string]any `json:"application,omitempty"`
}

// WriteApps writes a list in which each item follows its parent, as JSON or else as a tree.
func WriteApps(w io.Writer, format Format, listed []Listed) error {
	list := struct {
		Version int      `json:"version"`
		Apps    []Listed `json:"apps"`
		Sets    []Listed `json:"applicationSets,omitempty"`
		Others  []Listed `json:"unreadable,omitempty"`
	}{Version: 1, Apps: []Listed{}}
	for _, item := range listed {
		switch {
		case item.Application != nil:
			list.Apps = append(list.Apps, item)
		case item.Kind == "ApplicationSet":
			list.Sets = append(list.Sets, item)
		default:
			list.Others = append(list.Others, item)
		}
	}
	if format == JSON {
		return Encode(w, list)
	}
	total := count(len(list.Apps), "app")
	if len(list.Sets) > 0 {
		total += " and " + count(len(list.Sets), "ApplicationSet")
	}
	lines := slices.Concat(aligned(treeRows(listed)), unknownLines(listed), []string{total})
	return writeLines(w, lines)
}

// unknownLines says why some apps' children are not known. Many skipped apps share one line.
func unknownLines(listed []Listed) (lines []string) {
	var skipped, names []string
	for _, item := range listed {
		if item.NotRendered != "" {
			lines = append(lines, cell(item.Name+" is not rendered: "+item.NotRendered))
		} else if item.Skipped != "" {
			skipped, names = append(skipped, cell(item.Name+" is skipped: "+item.Skipped)), append(names, item.Name)
		}
	}
	if len(skipped) > maxAppNames {
		rest := FirstOf(names[maxDetails:], maxAppNames)
		skipped = append(skipped[:maxDetails], cell("also skipped, as --output json explains: "+rest))
	}
	return append(lines, skipped...)
}

func treeRows(listed []Listed) [][]string {
	rows := [][]string{{"APP", "CLUSTER", "NAMESPACE", "SOURCE"}}
	for _, item := range listed {
		var to argocd.Destination
		sources := []string{"in " + item.File}
		if item.Kind == "ApplicationSet" {
			sources[0] = "ApplicationSet " + sources[0]
		}
		if len(item.Sources) > 0 {
			to, sources = *item.Destination, nil
		}
		for _, source := range item.Sources {
			sources = append(sources, describeSource(source))
		}
		name := strings.Repeat("  ", item.Depth) + item.Name
		rows = append(rows, []string{name, cmp.Or(to.Name, to.Server), to.Namespace, sources[0]})
		for _, source := range sources[1:] {
			rows = append(rows, []string{" ", " ", " ", source})
		}
	}
	return rows
}

func describeSource(source argocd.SourceAddress) string {
	text := source.RepoURL
	switch {
	case source.Chart != "":
		text += " chart " + source.Chart
	case source.Path != "":
		text += " path " + source.Path
	}
	text += " at " + cmp.Or(source.TargetRevision, "HEAD")
	if source.Ref != "" {
		text += " as $" + source.Ref
	}
	return text
}
