package fetch

import (
	"fmt"
	"path"
	"strings"
)

// Mirror has all whose URL starts with From fetched from To.
type Mirror struct{ From, To string }

type mirrors []Mirror

// apply rewrites an address by the longest From that it starts with, or is but for a last slash.
func (m mirrors) apply(address string) string {
	var best Mirror
	for _, mirror := range m {
		if len(mirror.From) > len(best.From) && strings.HasPrefix(address+"/", mirror.From) {
			best = mirror
		}
	}
	if rest, found := strings.CutPrefix(address, best.From); found {
		return best.To + rest
	}
	return strings.TrimSuffix(best.To, "/")
}

// chart rewrites a chart whose Repository is a URL. In a registry, the chart's name is a part of its address.
func (m mirrors) chart(chart Chart) Chart {
	whole := strings.TrimSuffix(chart.Repository, "/") + "/" + chart.Name
	if !strings.HasPrefix(whole, "oci://") {
		chart.Repository = m.apply(chart.Repository)
	} else if mirrored := m.apply(whole); mirrored != whole {
		chart.Repository, chart.Name = path.Split(mirrored)
	}
	return chart
}

// qualify sets apart a version whose index named an archive that then came from a mirror.
func (m mirrors) qualify(version string) string { return fmt.Sprintf("%s from %q", version, m) }
