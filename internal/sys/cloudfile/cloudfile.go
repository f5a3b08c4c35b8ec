// Package cloudfile is the stored record of one OpenStack project, which `cmp cloud` writes and people commit.
package cloudfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// Version is that of the format. A file of the same version may have further keys.
const Version = 1

// File is what a project had at one time.
type File struct {
	Taken   time.Time
	Project Item
	// Sections lacks those that could not be read.
	Sections map[Section][]Item
	Quota    map[Resource]Usage
	// LeftOut says why each part that could not be read is absent. It is written as comments.
	LeftOut []string
}

// Section is the key of one list in the file.
type Section string

// The sections.
const (
	Flavors        Section = "flavors"
	Images         Section = "images"
	Networks       Section = "networks"
	Subnets        Section = "subnets"
	Routers        Section = "routers"
	SecurityGroups Section = "securityGroups"
	ServerGroups   Section = "serverGroups"
	Zones          Section = "zones"
	VolumeTypes    Section = "volumeTypes"
	FloatingIPs    Section = "floatingIPs"
)

func sections() []Section {
	return []Section{
		Flavors, Images, Networks, Subnets, Routers, SecurityGroups, ServerGroups, Zones, VolumeTypes, FloatingIPs,
	}
}

// Item is one entry of a section. The name of a floating IP is its address, and a zone has no ID.
type Item struct {
	ID   string `yaml:"id,omitempty"`
	Name string `yaml:"name,omitempty"`
	// Status is that of an image or a zone. Only Active ones can be used.
	Status string   `yaml:"status,omitempty"`
	Tags   []string `yaml:"tags,omitempty"`

	Flavor  `yaml:",inline"`
	Image   `yaml:",inline"`
	Neutron `yaml:",inline"`
	// Members counts the servers in a server group.
	Members int `yaml:"members,omitempty"`
}

// Active is the status of what can be used.
const Active = "active"

// Flavor is the size of a server.
type Flavor struct {
	VCPUs  int `yaml:"vcpus,omitempty"`
	RAMMiB int `yaml:"ramMiB,omitempty"`
	// DiskGiB is 0 for a flavor without a disk, and nil if the file does not tell.
	DiskGiB *int `yaml:"diskGiB,omitempty"`
}

// Image is what an image asks of a server.
type Image struct {
	MinDiskGiB int   `yaml:"minDiskGiB,omitempty"`
	MinRAMMiB  int   `yaml:"minRamMiB,omitempty"`
	SizeBytes  int64 `yaml:"sizeBytes,omitempty"`
	// Unlisted is set for an image that only its ID finds: a hidden one, another project's community image, or a share
	// that has not been accepted.
	Unlisted bool `yaml:"unlisted,omitempty"`
}

// Neutron has the fields by which filters pick networks, subnets, routers and security groups.
type Neutron struct {
	Description     string `yaml:"description,omitempty"`
	ProjectID       string `yaml:"projectID,omitempty"`
	External        bool   `yaml:"external,omitempty"`
	NetworkID       string `yaml:"networkID,omitempty"`
	CIDR            string `yaml:"cidr,omitempty"`
	IPVersion       int    `yaml:"ipVersion,omitempty"`
	GatewayIP       string `yaml:"gatewayIP,omitempty"`
	IPv6AddressMode string `yaml:"ipv6AddressMode,omitempty"`
	IPv6RAMode      string `yaml:"ipv6RAMode,omitempty"`
}

// Resource is the key of one quota.
type Resource string

// The resources.
const (
	Cores              Resource = "cores"
	RAM                Resource = "ramMiB"
	Instances          Resource = "instances"
	ServerGroupMembers Resource = "serverGroupMembers"
	Volumes            Resource = "volumes"
	VolumeSize         Resource = "volumeGiB"
	Ports              Resource = "ports"
	NetworkCount       Resource = "networks"
	SubnetCount        Resource = "subnets"
	RouterCount        Resource = "routers"
	FloatingIPCount    Resource = "floatingIPs"
	SecurityGroupCount Resource = "securityGroups"
	SecurityGroupRules Resource = "securityGroupRules"
	LoadBalancers      Resource = "loadBalancers"
)

// CompareResources puts cores, RAM and instances first, and the others in the order of their names.
func CompareResources(a, b Resource) int {
	rank := func(r Resource) int { return -slices.Index([]Resource{Instances, RAM, Cores}, r) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

// Of narrows a resource to one volume type, or to one server group.
func (r Resource) Of(name string) Resource { return r + "/" + Resource(name) }

// Split undoes [Resource.Of].
func (r Resource) Split() (whole Resource, name string) {
	before, name, _ := strings.Cut(string(r), "/")
	return Resource(before), name
}

// Usage is one quota, and how much of it is taken.
type Usage struct {
	Limit int `yaml:"limit"`
	Used  int `yaml:"used"`
}

// NoLimit is the Limit of a resource without a quota.
const NoLimit = -1

// Text returns the file with one sorted line for each item, so that a refresh gives a small diff.
func (f *File) Text() string {
	var text strings.Builder
	text.WriteString("# Written by `cmp cloud`.\n")
	for _, reason := range f.LeftOut {
		fmt.Fprintf(&text, "# %s\n", reason)
	}
	fmt.Fprintf(&text, "version: %d\ntaken: %s\n", Version, f.Taken.UTC().Format(time.RFC3339))
	fmt.Fprintf(&text, "project: %s\n", line(f.Project))
	for _, section := range sections() {
		items, isRead := f.Sections[section]
		if len(items) > 0 {
			fmt.Fprintf(&text, "%s:\n", section)
		} else if isRead {
			fmt.Fprintf(&text, "%s: []\n", section)
		}
		byName := func(a, b Item) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) }
		for _, item := range slices.SortedFunc(slices.Values(items), byName) {
			item.Tags = slices.Sorted(slices.Values(item.Tags))
			fmt.Fprintf(&text, "  - %s\n", line(item))
		}
	}
	if len(f.Quota) > 0 {
		text.WriteString("quota:\n")
	}
	for _, resource := range slices.SortedFunc(maps.Keys(f.Quota), CompareResources) {
		fmt.Fprintf(&text, "  %s: %s\n", line(resource), line(f.Quota[resource]))
	}
	return text.String()
}

// line returns a value as YAML on one line.
func line[Value Item | Usage | Resource](value Value) string {
	var node yaml.Node
	_ = node.Encode(value) // These types cannot fail to encode.
	flatten(&node)
	text, _ := yaml.Marshal(&node)
	return strings.TrimSuffix(string(text), "\n")
}

func flatten(node *yaml.Node) {
	if node.Kind != yaml.ScalarNode {
		node.Style = yaml.FlowStyle
	} else if strings.ContainsAny(node.Value, "\n\u2028\u2029") {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, inner := range node.Content {
		flatten(inner)
	}
}
