package openstack

import (
	"fmt"
	"net"
	"strings"
	"unicode/utf8"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func machineSpecOf(object manifest.Object) spec {
	if object.Ref().Kind == machineKind {
		return newSpec(object, manifest.Keys("spec"), machineFields())
	}
	return newSpec(object, manifest.Keys("spec", "template", "spec"), machineFields())
}

// machineFaults returns what keeps the provider from building a machine, or those that are made from a template.
func machineFaults(object manifest.Object) []finding.Finding {
	s := machineSpecOf(object)
	s.machine()
	return *s.faults
}

// ports returns the spec of each port of a machine.
func (s spec) ports() []spec {
	const security = "disablePortSecurity"
	fields := []field{
		{security, security, "!enablePortSecurity", uncompared},
		{"securityGroupFilters", "securityGroups", "securityGroups", uncompared},
	}
	var ports []spec
	for path := range s.items("ports") {
		ports = append(ports, s.within(path, fields))
	}
	return ports
}

func (s spec) machine() {
	s.tags()
	if s.version() == v1beta1 && s.has("flavor") && s.has("flavorID") {
		s.warn(finding.IgnoredField, s.path("flavor"), "is ignored beside flavorID", "keep one of the two")
	}
	for path, device := range s.items("additionalBlockDevices") {
		s.blockDevice(path, device)
	}
	names := map[string]bool{}
	for _, port := range s.ports() {
		port.port()
		// The provider looks a port up by its name and network before it makes one.
		name := fmt.Sprintln(port.get("nameSuffix"), port.get("network"))
		if port.has("nameSuffix") && names[name] {
			s.never(port.path("nameSuffix"), "is that of an earlier port on this network, so the server gets one port twice",
				"give each port its own")
		}
		names[name] = true
	}
}

const novaTag = "use at most 60 characters, and no comma or slash"

func isNovaTag(text string) bool {
	return text != "" && utf8.RuneCountInString(text) <= 60 && !strings.ContainsAny(text, ",/")
}

// tags judges those of a cluster or a machine, all of which go on each server.
func (s spec) tags() {
	for path, tag := range s.items("tags") {
		if !isNovaTag(tree.Text(tag)) {
			s.never(path, "is no tag that Nova takes, so no server is made", novaTag)
		}
	}
}

func (s spec) blockDevice(path manifest.Path, device any) {
	switch name := tree.Text(device, "name"); {
	case name == "root":
		s.never(path.Key("name"), "is reserved for the root disk, so no server is made", "choose another name")
	case !isNovaTag(name):
		s.never(path.Key("name"), "is no tag that Nova takes for a device, so no server is made", novaTag)
	}
	storage := path.Key("storage")
	switch tree.Text(device, "storage", "type") {
	case "Volume":
	case "Local":
		if !tree.Blank(tree.Get(device, "storage", "volume")) {
			s.warn(finding.IgnoredField, storage.Key("volume"), "is ignored for the type Local", "use the type Volume")
		}
	default:
		s.never(storage.Key("type"), "is no type that the provider can build, so no server is made", "write Local or Volume")
	}
}

func (s spec) port() {
	if s.isOn("disablePortSecurity") && s.has("securityGroups") {
		s.never(s.path("securityGroups"), "cannot be given while port security is off, so the provider refuses each machine",
			"remove the groups, or turn port security on")
	}
	if _, err := net.ParseMAC(s.text("macAddress")); err != nil && s.has("macAddress") {
		s.never(s.path("macAddress"), "is no MAC address, so Neutron refuses the port", "")
	}
	for path, fixed := range s.items("fixedIPs") {
		if address := tree.Text(fixed, "ipAddress"); address != "" && !isAddress(address) {
			s.never(path.Key("ipAddress"), "is no IP address, so Neutron refuses the port", "")
		}
	}
	for path, allowed := range s.items("allowedAddressPairs") {
		address := tree.Text(allowed, "ipAddress")
		if !isAddress(address) && !isNetwork(address) && !s.isOn("disablePortSecurity") {
			s.never(path.Key("ipAddress"), "is neither an IP address nor a network, so Neutron refuses the port", "")
		}
	}
}
