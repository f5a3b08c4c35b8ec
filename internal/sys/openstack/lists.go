package openstack

import (
	"context"
	"errors"
	"net/http"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/blockstorage/v3/volumetypes"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/availabilityzones"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/flavors"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servergroups"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/external"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/routers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/subnets"
	"github.com/gophercloud/gophercloud/v2/pagination"

	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
)

type item = cloudfile.Item

func readFlavors(ctx context.Context, client *gophercloud.ServiceClient) ([]item, error) {
	return all(ctx, flavors.ListDetail(client, nil), flavors.ExtractFlavors, func(f flavors.Flavor) item {
		return item{ID: f.ID, Name: f.Name, Flavor: cloudfile.Flavor{VCPUs: f.VCPUs, RAMMiB: f.RAM, DiskGiB: &f.Disk}}
	})
}

// readServerGroups pages by offset, since Nova cuts this list without a link to the rest.
func readServerGroups(ctx context.Context, client *gophercloud.ServiceClient) (items []item, err error) {
	for {
		pager := servergroups.List(client, servergroups.ListOpts{Offset: len(items)})
		page, err := all(ctx, pager, servergroups.ExtractServerGroups, func(g servergroups.ServerGroup) item {
			return item{ID: g.ID, Name: g.Name, Members: len(g.Members)}
		})
		if err != nil || len(page) == 0 {
			return items, err
		} else if len(items) > 0 && page[0].ID == items[0].ID {
			// The server ignores the offset, and so gave the whole list at once.
			return items, nil
		}
		items = append(items, page...)
	}
}

func readZones(ctx context.Context, client *gophercloud.ServiceClient) ([]item, error) {
	// This list has only one page.
	page, err := availabilityzones.List(client).AllPages(ctx)
	if err != nil {
		return nil, err
	}
	zones, err := availabilityzones.ExtractAvailabilityZones(page)
	items := make([]item, len(zones))
	for i, zone := range zones {
		if items[i] = (item{Name: zone.ZoneName, Status: cloudfile.Active}); !zone.ZoneState.Available {
			items[i].Status = "unavailable"
		}
	}
	return items, err
}

// readImages starts with the list that the provider searches by name. The others add what only an ID finds.
func readImages(ctx context.Context, client *gophercloud.ServiceClient) (items []item, err error) {
	seen := map[string]bool{}
	for i, options := range []images.ListOpts{
		{},
		{Visibility: "all", MemberStatus: images.ImageMemberStatusAll},
		{Visibility: "all", MemberStatus: images.ImageMemberStatusAll, Hidden: true},
	} {
		list, err := all(ctx, images.List(client, options), images.ExtractImages, func(image images.Image) item {
			needs := cloudfile.Image{
				MinDiskGiB: image.MinDiskGigabytes, MinRAMMiB: image.MinRAMMegabytes, SizeBytes: image.SizeBytes,
				Unlisted: i > 0,
			}
			return item{ID: image.ID, Name: image.Name, Status: string(image.Status), Tags: image.Tags, Image: needs}
		})
		if err != nil {
			return nil, err
		}
		for _, image := range list {
			if !seen[image.ID] {
				items, seen[image.ID] = append(items, image), true
			}
		}
	}
	return items, nil
}

func readNetworks(ctx context.Context, client *gophercloud.ServiceClient) ([]item, error) {
	type network struct {
		networks.Network
		external.NetworkExternalExt
	}
	extract := func(page pagination.Page) (list []network, err error) {
		err = networks.ExtractNetworksInto(page, &list)
		return list, err
	}
	return all(ctx, networks.List(client, nil), extract, func(n network) item {
		return item{ID: n.ID, Name: n.Name, Tags: n.Tags, Neutron: cloudfile.Neutron{
			Description: n.Description, ProjectID: n.ProjectID, External: n.External,
		}}
	})
}

func readSubnets(ctx context.Context, client *gophercloud.ServiceClient) ([]item, error) {
	return all(ctx, subnets.List(client, nil), subnets.ExtractSubnets, func(s subnets.Subnet) item {
		return item{ID: s.ID, Name: s.Name, Tags: s.Tags, Neutron: cloudfile.Neutron{
			Description: s.Description, ProjectID: s.ProjectID, NetworkID: s.NetworkID, CIDR: s.CIDR,
			IPVersion: s.IPVersion, GatewayIP: s.GatewayIP, IPv6AddressMode: s.IPv6AddressMode, IPv6RAMode: s.IPv6RAMode,
		}}
	})
}

var errNoExtension = errors.New("the cloud lacks that extension")

// fromExtension is for what Neutron serves only if its operator has chosen to.
func fromExtension[Result any](result Result, err error) (Result, error) {
	if gophercloud.ResponseCodeIs(err, http.StatusNotFound) {
		err = errNoExtension
	}
	return result, err
}

func readRouters(ctx context.Context, client *gophercloud.ServiceClient) ([]item, error) {
	pager := routers.List(client, routers.ListOpts{})
	return fromExtension(all(ctx, pager, routers.ExtractRouters, func(r routers.Router) item {
		return item{ID: r.ID, Name: r.Name, Tags: r.Tags, Neutron: cloudfile.Neutron{
			Description: r.Description, ProjectID: r.ProjectID,
		}}
	}))
}

func readSecurityGroups(ctx context.Context, client *gophercloud.ServiceClient) ([]item, error) {
	pager := groups.List(client, groups.ListOpts{})
	return fromExtension(all(ctx, pager, groups.ExtractGroups, func(g groups.SecGroup) item {
		return item{ID: g.ID, Name: g.Name, Tags: g.Tags, Neutron: cloudfile.Neutron{
			Description: g.Description, ProjectID: g.ProjectID,
		}}
	}))
}

func readFloatingIPs(ctx context.Context, client *gophercloud.ServiceClient) ([]item, error) {
	pager := floatingips.List(client, nil)
	return fromExtension(all(ctx, pager, floatingips.ExtractFloatingIPs, func(ip floatingips.FloatingIP) item {
		return item{ID: ip.ID, Name: ip.FloatingIP}
	}))
}

func readVolumeTypes(ctx context.Context, client *gophercloud.ServiceClient) ([]item, error) {
	return all(ctx, volumetypes.List(client, nil), volumetypes.ExtractVolumeTypes, func(t volumetypes.VolumeType) item {
		return item{ID: t.ID, Name: t.Name}
	})
}
