package openstack

import (
	"fmt"
	"net"
	"strings"
	"unicode/utf8"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// ports returns the spec of each port of a machine.
func (s spec) ports() []spec {
	const security = "disablePortSecurity"
	fields := []field{
		{security, security, "!enablePortSecurity", uncompared},
		{"securityGroupFilters", "securityGroups", "securityGroups", uncompared},
	}
	var ports []spec
	for _, port := range s.items("ports") {
		ports = append(ports, s.within(port, fields))
	}
	return ports
}

func (s spec) machine() {
	s.tags()
	if s.version() == v1beta1 && s.has("flavor") && s.has("flavorID") {
		s.warn(finding.IgnoredField, s.at("flavor"), "is ignored beside flavorID", "keep one of the two")
	}
	for _, device := range s.items("additionalBlockDevices") {
		s.blockDevice(device)
	}
	names := map[string]bool{}
	for _, port := range s.ports() {
		port.port()
		// The provider looks a port up by its name and network before it makes one.
		name := fmt.Sprintln(port.get("nameSuffix"), port.get("network"))
		if port.has("nameSuffix") && names[name] {
			s.never(port.at("nameSuffix"), "is that of an earlier port on this network, so the server gets one port twice",
				"give each port its own")
		}
		names[name] = true
	}
}

const novaTag = "use at most 60 characters, and no comma or slash"

func isNovaTag(text string) bool {
	return text != "" && utf8.RuneCountInString(text) <= 60 && !strings.ContainsAny(text, ",/")
}

// tags checks those of a cluster or a machine, all of which go on each server.
func (s spec) tags() {
	for _, tag := range s.items("tags") {
		if !isNovaTag(tree.Text(tag.Value)) {
			s.never(tag, "is no tag that Nova takes, so no server is made", novaTag)
		}
	}
}

func (s spec) blockDevice(device tree.Node) {
	switch name := device.Text("name"); {
	case name == "root":
		s.never(device.At("name"), "is reserved for the root disk, so no server is made", "choose another name")
	case !isNovaTag(name):
		s.never(device.At("name"), "is no tag that Nova takes for a device, so no server is made", novaTag)
	}
	storage := device.At("storage")
	switch storage.Text("type") {
	case "Volume":
	case "Local":
		if !tree.Blank(storage.Get("volume")) {
			s.warn(finding.IgnoredField, storage.Key("volume"), "is ignored for the type Local", "use the type Volume")
		}
	default:
		s.never(storage.Key("type"), "is no type that the provider can build, so no server is made", "write Local or Volume")
	}
}

func (s spec) port() {
	if s.isOn("disablePortSecurity") && s.has("securityGroups") {
		s.never(s.at("securityGroups"), "cannot be given while port security is off, so the provider refuses each machine",
			"remove the groups, or turn port security on")
	}
	if _, err := net.ParseMAC(s.text("macAddress")); err != nil && s.has("macAddress") {
		s.never(s.at("macAddress"), "is no MAC address, so Neutron refuses the port", "")
	}
	for _, field := range s.texts("fixedIPs[].ipAddress") {
		if !isAddress(tree.Text(field.Value)) {
			s.never(field, "is no IP address, so Neutron refuses the port", "")
		}
	}
	for _, allowed := range s.items("allowedAddressPairs") {
		if !isAddressOrNetwork(allowed.Text("ipAddress")) && !s.isOn("disablePortSecurity") {
			s.never(allowed.At("ipAddress"), "is neither an IP address nor a network, so Neutron refuses the port", "")
		}
	}
}
