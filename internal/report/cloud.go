package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
)

// Cloud is what a change needs of one OpenStack project.
type Cloud struct {
	File    string        `json:"file"`
	Project string        `json:"project,omitempty"`
	Taken   time.Time     `json:"taken"`
	Age     time.Duration `json:"-"`
	// Clusters share the file.
	Clusters []string `json:"clusters"`
	// IsCompared is false without a base. There is then no change that could need quota.
	IsCompared bool     `json:"-"`
	Needs      []Need   `json:"needs,omitempty"`
	Unchecked  []string `json:"unchecked,omitempty"`
}

// Range is a number that depends on an autoscaler, unless both ends are the same.
type Range struct {
	Least int `json:"least"`
	Most  int `json:"most"`
}

// Need is how much more of one resource a change takes at its peak.
type Need struct {
	Resource cloudfile.Resource `json:"resource"`
	Range
	// Free is nil if there is no limit, or if the file does not give it.
	Free *int `json:"free,omitempty"`
}

// IsShort tells whether the change may need more than is free.
func (n Need) IsShort() bool { return n.Free != nil && n.Most > *n.Free }

// Lines says it in sentences.
func (c Cloud) Lines() []string {
	// Cores and RAM stand for the size of a change. The other resources matter only if they are short.
	shown := slices.DeleteFunc(slices.Clone(c.Needs), func(n Need) bool {
		return n.Resource != cloudfile.Cores && n.Resource != cloudfile.RAM && !n.IsShort()
	})
	if len(shown) == 0 {
		shown = c.Needs
	}
	text := "the change " + needsOf(shown)
	switch {
	case !c.IsCompared:
		text = "checked the names in " + count(len(c.Clusters), "cluster") + "; quota is checked only with --base"
	case len(shown) == 0:
		text = "the change needs no more quota"
	}
	lines := []string{fmt.Sprintf("%s (%s): %s", c.File, c.age(), text)}
	if len(c.Unchecked) > 0 {
		lines = append(lines, "not checked against "+c.File+": "+FirstOf(c.Unchecked, maxAppNames))
	}
	return lines
}

// Shortfall is the message of the finding on one of the parts that need what is short.
func (c Cloud) Shortfall(otherParts int) string {
	subject := "the change"
	if otherParts > 0 {
		subject = "with " + count(otherParts, "other group") + ", the change"
	}
	short := lists.Filter(c.Needs, func(n Need) bool { return n.IsShort() })
	return subject + " " + needsOf(short) + " in " + c.File
}

// WithoutCloud is the note on the clusters that no glob matches.
func WithoutCloud(clusters []string) string {
	return "no cloud file is given for " + count(len(clusters), "cluster") + ": " + FirstOf(clusters, maxAppNames)
}

func (c Cloud) age() string {
	const day = 24 * time.Hour
	switch {
	case c.Age < time.Hour:
		return "under an hour old"
	case c.Age < 2*day:
		return count(int(c.Age/time.Hour), "hour") + " old"
	}
	return count(int(c.Age/day), "day") + " old"
}

// needsOf gives words such as "needs 24 more cores and 48 GiB of RAM at its peak; 12 cores are free".
func needsOf(needs []Need) string {
	var needed, free []string
	verb := " are free"
	for _, n := range needs {
		number, noun := amount(n.Resource, n.Range)
		if len(needed) == 0 {
			number += " more"
		}
		if needed = append(needed, number+" "+noun); n.Free != nil {
			number, noun = amount(n.Resource, Range{*n.Free, *n.Free})
			if free, verb = append(free, number+" "+noun), " are free"; len(free) == 1 && number == "1" {
				verb = " is free"
			}
		}
	}
	if len(free) == 0 {
		return "needs " + inSeries(needed) + " at its peak"
	}
	return "needs " + inSeries(needed) + " at its peak; " + inSeries(free) + verb
}

// amount words a quantity of a resource.
func amount(resource cloudfile.Resource, r Range) (number, noun string) {
	whole, part := resource.Split()
	noun = cmp.Or(map[cloudfile.Resource]string{
		cloudfile.RAM: "GiB of RAM", cloudfile.VolumeSize: "GiB of volumes", cloudfile.FloatingIPCount: "floating IPs",
		cloudfile.SecurityGroupCount: "security groups", cloudfile.SecurityGroupRules: "security group rules",
		cloudfile.LoadBalancers: "load balancers", cloudfile.ServerGroupMembers: "places",
	}[whole], string(whole))
	if r == (Range{1, 1}) && !strings.HasPrefix(noun, "GiB") {
		noun = strings.TrimSuffix(noun, "s")
	}
	switch {
	case whole == cloudfile.ServerGroupMembers:
		noun += " in the server group " + part
	case part != "":
		noun += " of the type " + part
	case whole == cloudfile.RAM:
		return r.words(gibibytes), noun
	}
	return r.words(strconv.Itoa), noun
}

func (r Range) words(format func(int) string) string {
	if r.Least == r.Most {
		return format(r.Most)
	}
	return format(r.Least) + " to " + format(r.Most)
}

func gibibytes(mebibytes int) string {
	return strconv.FormatFloat(math.Round(float64(mebibytes)/1024*100)/100, 'f', -1, 64)
}
