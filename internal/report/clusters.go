package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
)

// ClusterList is the outcome of `cmp clusters`.
type ClusterList struct {
	Version  int             `json:"version"`
	Clusters []ListedCluster `json:"clusters"`
	// NotRendered are the apps that may hold further clusters.
	NotRendered []NotRendered `json:"notRendered,omitempty"`
}

// ListedCluster is one Cluster of Cluster API.
type ListedCluster struct {
	Name      string        `json:"name"`
	Namespace string        `json:"namespace,omitempty"`
	App       string        `json:"app"`
	Groups    []ListedGroup `json:"groups"`
	Addons    []ListedAddon `json:"addons,omitempty"`
}

// ListedGroup is a control plane, or one group of workers. What is not known is empty.
type ListedGroup struct {
	Name         string `json:"name"`
	ControlPlane bool   `json:"controlPlane,omitempty"`
	// Machines is nil if an autoscaler chooses the count, or if Git gives none.
	Machines   *int   `json:"machines"`
	Autoscaler *Range `json:"autoscaler,omitempty"`
	Version    string `json:"version"`
	Flavor     string `json:"flavor"`
	Image      string `json:"image"`
	// CoresEach and RAMMiBEach are those of one machine, from a cloud file.
	CoresEach  int `json:"coresEach,omitempty"`
	RAMMiBEach int `json:"ramMiBEach,omitempty"`
	// Unknown says why the machines' template is not known.
	Unknown string `json:"unknown,omitempty"`
}

// ListedAddon is a chart that is installed on a cluster.
type ListedAddon struct {
	Name    string `json:"name"`
	Chart   string `json:"chart"`
	Version string `json:"version"`
}

// NotRendered is an app whose objects are not known. One that has not Failed was skipped.
type NotRendered struct {
	App    string `json:"app"`
	Reason string `json:"reason"`
	Failed bool   `json:"failed,omitempty"`
}

// WriteClusters writes the list as JSON, or else as tables in which every row names its cluster.
func WriteClusters(w io.Writer, format Format, list ClusterList) error {
	if format == JSON {
		list.Version, list.Clusters = 1, append([]ListedCluster{}, list.Clusters...)
		return Encode(w, list)
	}
	groups := [][]string{{"CLUSTER", "APP", "GROUP", "MACHINES", "VERSION", "FLAVOR", "IMAGE", "CORES", "RAM (GiB)"}}
	addons := [][]string{{"CLUSTER", "ADDON", "CHART", "VERSION"}}
	var notes []string
	columns := slices.Index(groups[0], "CORES")
	for _, c := range list.Clusters {
		if len(c.Groups) == 0 {
			c.Groups = []ListedGroup{{}}
		}
		for _, g := range c.Groups {
			groups = append(groups, []string{
				c.Name, c.App, g.Name, g.times(1, strconv.Itoa), g.Version, g.Flavor, g.Image,
				g.times(g.CoresEach, strconv.Itoa), g.times(g.RAMMiBEach, gibibytes),
			})
			if g.CoresEach > 0 {
				columns = len(groups[0])
			}
			if g.Unknown != "" {
				notes = append(notes, fmt.Sprintf("%s of %s: %s", g.Name, c.Name, g.Unknown))
			}
		}
		for _, addon := range c.Addons {
			addons = append(addons, []string{c.Name, addon.Name, addon.Chart, addon.Version})
		}
	}
	for i := range groups {
		groups[i] = groups[i][:columns]
	}
	var lines []string
	for _, table := range [][][]string{groups, addons} {
		if len(table) > 1 {
			lines = slices.Concat(lines, aligned(table), []string{""})
		}
	}
	notes = append(notes, notRenderedLines(list.NotRendered)...)
	return writeLines(w, slices.Concat(lines, printables(notes), []string{count(len(list.Clusters), "cluster")}))
}

// notRenderedLines gives the reasons of the first few failures, and names the other apps.
func notRenderedLines(apps []NotRendered) (lines []string) {
	const explained = 3
	var names []string
	for _, app := range apps {
		if names = append(names, app.App); app.Failed && len(lines) < explained {
			lines = append(lines, app.App+" is not rendered: "+app.Reason)
		}
	}
	if len(names) > len(lines) {
		lines = append(lines,
			"not rendered, so more clusters may lie in "+count(len(names), "app")+": "+FirstOf(names, maxAppNames))
	}
	return lines
}

// times gives the group's total of what each machine has, or "" if that is not known.
func (g ListedGroup) times(each int, format func(int) string) string {
	switch {
	case each > 0 && g.Machines != nil:
		return format(*g.Machines * each)
	case each > 0 && g.Autoscaler != nil:
		return Range{g.Autoscaler.Least * each, g.Autoscaler.Most * each}.words(format)
	}
	return ""
}
