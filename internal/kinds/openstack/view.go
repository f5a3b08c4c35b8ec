package openstack

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// webhookView returns a copy of a spec without the differences that the provider's webhook cannot see.
// It keeps the names of the spec's own version, so that paths are the author's.
func (s spec) webhookView() spec {
	edit := decoded
	if s.version() == v1alpha7 {
		edit = converted
	}
	return s.within(tree.Node{Value: tree.Map(tree.Rewrite(tree.Place{"spec"}, tree.Map(s.root.Value), edit))}, s.fields)
}

// decoded stands for decoding a hub version into Go. Most optional fields are pointers or slices there, which
// keep false, "" and [] apart from nothing. These are the others.
func decoded(at tree.Place, value any) any {
	if _, isList := value.([]any); isList || !tree.Blank(value) {
		return value
	}
	switch at.Name() {
	case "spec.sshKeyName", "spec.trunk", "rootVolume.type", "volume.type", "identityRef.region",
		"externalRouterIPs.fixedIP", "externalIPs.fixedIP", "controlPlaneEndpoint.host", "controlPlaneEndpoint.port":
		return nil
	}
	if at.Up(1) == "filter" && !slices.Contains([]string{"image", "serverGroup", "flavor"}, at.Up(2)) {
		return nil
	}
	return value
}

// converted stands for the conversion from v1alpha7 to v1beta1, which drops most blank values.
func converted(at tree.Place, value any) any {
	if at.Up(1) == "serverMetadata" {
		entry, _ := value.(string)
		return entry[:min(len(entry), 255)]
	}
	switch at.Up(0) {
	case "network", "subnet", "router", "securityGroups", "securityGroupFilters":
		value = convertedFilter(value)
	}
	switch at.Name() {
	case "identityRef.kind", "spec.instanceID", "spec.floatingIP":
		return nil
	case "spec.apiServerPort":
		if port, _ := value.(int64); port < 0 || port >= 65535 {
			return nil
		}
	case "spec.router", "spec.bastion", "spec.identityRef", "spec.providerID", "spec.flavor", "spec.flavorID",
		"spec.configDrive", "spec.rootVolume", "storage.volume", "fixedIPs.subnet",
		"ports.network", "ports.adminStateUp", "ports.trunk", "ports.disablePortSecurity", "ports.propagateUplinkStatus":
		return value
	case ".spec":
		spec := tree.Map(value)
		if spec["nodeCidr"] == nil {
			delete(spec, "dnsNameservers")
		}
		if spec["imageUUID"] != nil {
			delete(spec, "image")
		}
		if spec["cloudName"] != nil && tree.Blank(spec["identityRef"]) {
			delete(spec, "identityRef")
		}
		return value
	}
	if tree.Blank(value) {
		return nil
	}
	return value
}

// convertedFilter keeps only the ID of a filter that has one, and drops empty tags from any other.
func convertedFilter(value any) any {
	filter := tree.Map(value)
	if filter["id"] != nil {
		return map[string]any{"id": filter["id"]}
	}
	for _, key := range []string{"tags", "tagsAny", "notTags", "notTagsAny"} {
		if tags := strings.FieldsFunc(tree.Text(filter, key), func(r rune) bool { return r == ',' }); len(tags) > 0 {
			filter[key] = strings.Join(tags, ",")
		} else {
			delete(filter, key)
		}
	}
	return value
}
