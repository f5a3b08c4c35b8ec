package cloud

import (
	"cmp"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// machine is the spec of a server: that of a template, or the bastion's.
type machine struct{ block }

// machineOf reports false for a group without an OpenStackMachineTemplate.
func (c *Cluster) machineOf(g *clusterapi.Group) (machine, bool) {
	template, _ := g.Template()
	if template == nil || !template.Is(providerGroup, templateKind) {
		return machine{}, false
	}
	return machine{c.blockOf(template, tree.Path("spec.template.spec"))}, true
}

// first returns the first of the queries, or one that picks nothing known. An ID wins over a name, so it comes first.
func (m machine) first(section cloudfile.Section, patterns string) query {
	return append(m.queries(section, patterns), query{
		block: m.block, section: section, unknown: "machines that name no " + plural(section),
	})[0]
}

func (m machine) flavor() query { return m.first(cloudfile.Flavors, "flavorID flavor") }
func (m machine) image() query  { return m.first(cloudfile.Images, "imageUUID image") }

func (m machine) serverGroups() []query {
	return m.queries(cloudfile.ServerGroups, "serverGroupID serverGroup")
}

// volume is one that Cinder makes for a machine.
type volume struct {
	sizeGiB int
	// isHidden tells that the size is only a stand-in.
	isHidden bool
	// types has one item, unless the volume has the default type.
	types []query
}

func volumeOf(b block, typePatterns string) (v volume) {
	for _, size := range b.each("sizeGiB diskSize") {
		v.sizeGiB, _ = tree.Int(size.Value)
		v.isHidden = b.isHidden(b.member, size.Path)
	}
	v.types = b.queries(cloudfile.VolumeTypes, typePatterns)
	return v
}

// rootVolume has no size if the machine boots from its flavor's disk.
func (m machine) rootVolume() volume {
	return volumeOf(m.at("rootVolume"), "type volumeType")
}

func (m machine) volumes() (volumes []volume) {
	if root := m.rootVolume(); root.sizeGiB > 0 || root.isHidden {
		volumes = append(volumes, root)
	}
	for _, device := range m.each("additionalBlockDevices[]") {
		if device.Get("storage.type") == "Volume" {
			volumes = append(volumes, volumeOf(device, "storage.volume.type"))
		}
	}
	return volumes
}

// Server is what the machines of a group are made from, for people to read. What is not known is empty.
type Server struct {
	// Flavor and Image are names, or IDs for which no cloud file gives the name.
	Flavor, Image string
	Size          cloudfile.Flavor
}

// ServerOf describes the machines of one of the cluster's groups. The project may be nil.
func (c *Cluster) ServerOf(g *clusterapi.Group, p *Project) Server {
	m, isKnown := c.machineOf(g)
	if !isKnown {
		return Server{}
	}
	describe := func(q query) (item cloudfile.Item) {
		if q.unknown == encrypted {
			return cloudfile.Item{Name: redact.Mask}
		}
		if p != nil {
			if items, _ := p.find(q); len(items) == 1 {
				item = items[0]
			}
		}
		item.Name = cmp.Or(item.Name, q.id, q.name(), q.Text("imageRef.name"))
		return item
	}
	flavor := describe(m.flavor())
	return Server{Flavor: flavor.Name, Image: describe(m.image()).Name, Size: flavor.Flavor}
}

// bastion reports false if the cluster has none.
func (b block) bastion() (machine, bool) {
	for _, spec := range b.each("bastion.spec bastion.instance") {
		return machine{spec}, b.at("bastion").enables()
	}
	return machine{}, false
}
