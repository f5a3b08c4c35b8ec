package cloud

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/openstack"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
)

// block is the spec of a cluster's infrastructure, or of a machine, in any of the provider's API versions.
type block struct {
	tree.Node
	member   *kinds.Member
	isHidden Hidden
}

func (b block) at(path string) block { return block{b.At(path), b.member, b.isHidden} }

// each is [tree.Node.Each] for blocks.
func (b block) each(patterns string) (blocks []block) {
	for _, node := range b.Each(patterns) {
		blocks = append(blocks, block{node, b.member, b.isHidden})
	}
	return blocks
}

// enables reads the switch in the block of a bastion or a load balancer.
func (b block) enables() bool { return openstack.IsEnabled(b.member.Ref().Version(), b.Value) }

const encrypted = "encrypted values"

// query picks items of one section, by an ID or by a filter.
type query struct {
	// block is the field that holds the ID or the name, or else the whole filter.
	block
	section cloudfile.Section
	id      string
	filter  map[string]any
	// unknown says why nobody can tell what the query picks.
	unknown string
}

// queries reads each field that the patterns lead to. A bare text is an ID if its key says so, and otherwise a name.
func (b block) queries(section cloudfile.Section, patterns string) (found []query) {
	for _, field := range b.each(patterns) {
		q := query{block: field, section: section}
		switch text, isText := field.Value.(string); {
		case tree.Blank(field.Value):
			continue
		case isText && strings.HasSuffix(strings.ToUpper(field.Name()), "ID"):
			q.id = text
		case isText:
			q.filter = map[string]any{"name": text}
		case field.Text("id") != "":
			q.block, q.id = field.at("id"), field.Text("id")
		case field.Has("imageRef"):
			q.unknown = "images that an imageRef names"
		case field.Has("filter"):
			q.block, q.filter = field.at("filter"), tree.Map(field.Value, "filter")
		default:
			q.filter = tree.Map(field.Value)
		}
		if q.Has("name") {
			q.block = q.at("name")
		}
		if b.isHidden(b.member, field.Path) || sops.IsStandIn(q.id+q.name()) {
			q.unknown = encrypted
		}
		found = append(found, q)
	}
	return found
}

func (q query) name() string { return tree.Text(q.filter, "name") }

// String words what is sought, as in `flavor "m.small"`.
func (q query) String() string {
	noun := strings.TrimSuffix(plural(q.section), "s")
	switch {
	case q.id != "":
		return fmt.Sprintf("%s with the ID %q", noun, q.id)
	case q.name() == "":
		return noun + " that fits this filter"
	case len(q.filter) > 1:
		return fmt.Sprintf("%s %q that fits this filter", noun, q.name())
	}
	return fmt.Sprintf("%s %q", noun, q.name())
}

func plural(section cloudfile.Section) string {
	return cmp.Or(map[cloudfile.Section]string{
		cloudfile.SecurityGroups: "security groups", cloudfile.ServerGroups: "server groups",
		cloudfile.VolumeTypes: "volume types", cloudfile.FloatingIPs: "floating IPs",
		cloudfile.Zones: "availability zones",
	}[section], string(section))
}

// find returns what a query picks. It reports false, and notes why, if that cannot be known.
func (p *Project) find(q query) (items []cloudfile.Item, isKnown bool) {
	all, isRead := p.Sections[q.section]
	if !isRead {
		q.unknown = plural(q.section) + " (not in the file)"
	}
	if q.unknown != "" {
		p.Skip(q.unknown)
		return nil, false
	}
	for _, item := range all {
		if p.picks(q, item) {
			items = append(items, item)
		}
	}
	return items, true
}

func (p *Project) picks(q query, item cloudfile.Item) bool {
	// Cinder takes a volume type's ID in place of its name.
	if q.id != "" || q.section == cloudfile.VolumeTypes && item.ID == q.name() {
		return item.ID == cmp.Or(q.id, q.name())
	}
	namesProject := q.filter["projectID"] != nil || q.filter["projectId"] != nil
	isForeign := item.ProjectID != "" && p.Project.ID != "" && item.ProjectID != p.Project.ID
	if item.Unlisted || q.section == cloudfile.SecurityGroups && isForeign && !namesProject {
		return false
	}
	for key, wanted := range q.filter {
		if !tree.Blank(wanted) && !fits(item, key, wanted) {
			return false
		}
	}
	return true
}

// fits applies one field of a filter, as Neutron and Glance do. Validation reports a field that is not known here.
func fits(item cloudfile.Item, key string, wanted any) bool {
	// v1alpha7 has one text with commas for a list of tags, and spells some keys in another way.
	tags := strings.FieldsFunc(tree.Text(wanted), func(r rune) bool { return r == ',' })
	for _, tag := range tree.List(wanted) {
		tags = append(tags, tree.Text(tag))
	}
	has := func(tag string) bool { return slices.Contains(item.Tags, tag) }
	hasAny, hasAll := slices.ContainsFunc(tags, has), len(slices.DeleteFunc(tags, has)) == 0
	key = strings.ToLower(strings.ReplaceAll(key, "_", ""))
	if result, isOfTags := map[string]bool{
		"tags": hasAll, "tagsany": hasAny, "nottags": !hasAll, "nottagsany": !hasAny,
	}[key]; isOfTags {
		return result
	}
	actual, isKnown := map[string]string{
		"name": item.Name, "description": item.Description, "projectid": item.ProjectID, "cidr": item.CIDR,
		"gatewayip": item.GatewayIP, "ipversion": fmt.Sprint(item.IPVersion),
		"ipv6addressmode": item.IPv6AddressMode, "ipv6ramode": item.IPv6RAMode,
	}[key]
	return !isKnown || actual == fmt.Sprint(wanted)
}
