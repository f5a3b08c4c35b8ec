package report

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
)

// aligned returns the lines of a table, in which a dash stands for an empty cell.
func aligned(rows [][]string) []string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, value := range row {
			row[i] = cell(cmp.Or(value, "-"))
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush() // A builder takes all that it is given.
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

// cell keeps a text within its column and its line.
func cell(text string) string { return strings.ReplaceAll(printable(text), "\t", " ") }
