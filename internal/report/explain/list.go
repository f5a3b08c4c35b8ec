package explain

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"k8s.io/apimachinery/pkg/version"
)

// List writes a table of the kinds that have a schema. It does not look at the request's target.
func List(out io.Writer, request Request) error {
	schemas, syncDir, err := request.open()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tGROUP\tVERSIONS")
	for _, kind := range schemas.Kinds(syncDir) {
		known, err := schemas.Versions(kind, syncDir)
		if err != nil {
			return err
		}
		byGroup := map[string][]string{}
		for _, gvk := range known {
			byGroup[gvk.Group] = append(byGroup[gvk.Group], gvk.Version)
		}
		for _, group := range slices.Sorted(maps.Keys(byGroup)) {
			versions := byGroup[group]
			slices.SortFunc(versions, func(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) })
			fmt.Fprintf(table, "%s\t%s\t%s\n", oneLine(kind), oneLine(group), oneLine(strings.Join(versions, ", ")))
		}
	}
	return table.Flush()
}
