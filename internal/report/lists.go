package report

import (
	"fmt"
	"strconv"
	"strings"
)

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// counted returns a number with its state, or nothing for 0.
func counted(n int, state string) []string {
	if n == 0 {
		return nil
	}
	return []string{fmt.Sprint(n, " ", state)}
}

// inSeries joins parts as a sentence does: a, b and c.
func inSeries(parts []string) string {
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}

// FirstOf lists some of the names, and counts the rest.
func FirstOf(names []string, most int) string {
	if len(names) <= most+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
