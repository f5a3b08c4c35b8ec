package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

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
	// Application is the whole object.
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
	var text strings.Builder
	writeTree(&text, listed)
	total := count(len(list.Apps), "app")
	if len(list.Sets) > 0 {
		total += " and " + count(len(list.Sets), "ApplicationSet")
	}
	for _, item := range listed {
		if item.NotRendered != "" {
			fmt.Fprintf(&text, "%s is not rendered: %s\n", cell(item.Name), cell(item.NotRendered))
		} else if item.Skipped != "" {
			fmt.Fprintf(&text, "%s is skipped: %s\n", cell(item.Name), cell(item.Skipped))
		}
	}
	return writeLines(w, text.String()+total+"\n")
}

func writeTree(w io.Writer, listed []Listed) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "APP\tCLUSTER\tNAMESPACE\tSOURCE")
	for _, item := range listed {
		name := strings.Repeat("  ", item.Depth) + cell(item.Name)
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
		cluster := cmp.Or(to.Name, to.Server, "-")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", name, cell(cluster), cell(cmp.Or(to.Namespace, "-")), cell(sources[0]))
		for _, source := range sources[1:] {
			fmt.Fprintf(table, "\t\t\t%s\n", cell(source))
		}
	}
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

// cell keeps a text within its column and its line.
func cell(text string) string { return strings.ReplaceAll(printable(text), "\t", " ") }
