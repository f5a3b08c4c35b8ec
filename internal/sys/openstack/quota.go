package openstack

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
)

// resourceNames gives the file's name for each of a service's own.
type resourceNames map[string]cloudfile.Resource

func computeQuota(ctx context.Context, client *gophercloud.ServiceClient, project string) (quotas, error) {
	return readQuota(ctx, client, client.ServiceURL("os-quota-sets", project, "detail"), resourceNames{
		"instances": cloudfile.Instances, "cores": cloudfile.Cores, "ram": cloudfile.RAM,
		"server_group_members": cloudfile.ServerGroupMembers,
	}.get)
}

func networkQuota(ctx context.Context, client *gophercloud.ServiceClient, project string) (quotas, error) {
	return fromExtension(readQuota(ctx, client, client.ServiceURL("quotas", project, "details.json"), resourceNames{
		"network": cloudfile.NetworkCount, "subnet": cloudfile.SubnetCount, "router": cloudfile.RouterCount,
		"port": cloudfile.Ports, "floatingip": cloudfile.FloatingIPCount,
		"security_group": cloudfile.SecurityGroupCount, "security_group_rule": cloudfile.SecurityGroupRules,
	}.get))
}

func volumeQuota(ctx context.Context, client *gophercloud.ServiceClient, project string) (quotas, error) {
	names := resourceNames{"volumes": cloudfile.Volumes, "gigabytes": cloudfile.VolumeSize}
	url := client.ServiceURL("os-quota-sets", project) + "?usage=true"
	return readQuota(ctx, client, url, func(key string) cloudfile.Resource {
		if whole, volumeType, isOfType := strings.Cut(key, "_"); isOfType && names[whole] != "" {
			return names[whole].Of(volumeType)
		}
		return names[key]
	})
}

func (n resourceNames) get(key string) cloudfile.Resource { return n[key] }

// readQuota decodes the reply itself. The library's types drop the quotas of volume types, and give a limit of 0 for
// one that the reply lacks.
func readQuota(
	ctx context.Context, client *gophercloud.ServiceClient, url string, resourceOf func(string) cloudfile.Resource,
) (quotas, error) {
	var reply map[string]map[string]json.RawMessage
	if _, err := client.Get(ctx, url, &reply, nil); err != nil { //nolint:bodyclose // The library closes it.
		return nil, err
	}
	found := quotas{}
	for _, set := range reply {
		for key, raw := range set {
			if resourceOf(key) == "" {
				continue
			}
			// Neutron says used, and the others in_use. Some releases of Neutron give reserved as a string.
			var detail struct {
				Limit, Used int
				InUse       int `json:"in_use"`
				Reserved    json.Number
			}
			if err := json.Unmarshal(raw, &detail); err != nil {
				return nil, err
			}
			reserved, _ := detail.Reserved.Int64() // Nothing is reserved if it is absent.
			used := detail.Used + detail.InUse + int(reserved)
			found[resourceOf(key)] = cloudfile.Usage{Limit: max(detail.Limit, cloudfile.NoLimit), Used: max(used, 0)}
		}
	}
	if len(found) == 0 {
		return nil, errors.New("the reply holds no quota")
	}
	return found, nil
}
