// Package openstack reads one project of an OpenStack cloud. After logging in it sends only GETs.
package openstack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/pagination"

	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
)

// service is one of OpenStack's APIs, and what is read from it.
type service struct {
	name  string
	open  func(*gophercloud.ProviderClient, gophercloud.EndpointOpts) (*gophercloud.ServiceClient, error)
	lists []listing
	// quota is nil for a service without one.
	quota func(ctx context.Context, client *gophercloud.ServiceClient, project string) (quotas, error)
}

type listing struct {
	section cloudfile.Section
	read    func(context.Context, *gophercloud.ServiceClient) ([]cloudfile.Item, error)
}

type quotas = map[cloudfile.Resource]cloudfile.Usage

func services() []service {
	return []service{
		{"compute (Nova)", openstack.NewComputeV2, []listing{
			{cloudfile.Flavors, readFlavors}, {cloudfile.ServerGroups, readServerGroups}, {cloudfile.Zones, readZones},
		}, computeQuota},
		{"image (Glance)", openstack.NewImageV2, []listing{{cloudfile.Images, readImages}}, nil},
		{"network (Neutron)", openstack.NewNetworkV2, []listing{
			{cloudfile.Networks, readNetworks}, {cloudfile.Subnets, readSubnets}, {cloudfile.Routers, readRouters},
			{cloudfile.SecurityGroups, readSecurityGroups}, {cloudfile.FloatingIPs, readFloatingIPs},
		}, networkQuota},
		{"volume (Cinder)", openstack.NewBlockStorageV3, []listing{{cloudfile.VolumeTypes, readVolumeTypes}}, volumeQuota},
	}
}

// Read reads the project of a cloud in clouds.yaml or, for no name, that of the OS_* variables. What the login may not
// read is left out. Any other failure is an error that names the service.
func Read(ctx context.Context, name string) (*cloudfile.File, error) {
	login, err := findLogin(name)
	if err != nil {
		return nil, err
	}
	provider, project, err := login.connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("identity (Keystone): %w", plain(err))
	}
	file := &cloudfile.File{
		Taken: time.Now(), Project: project, Sections: map[cloudfile.Section][]cloudfile.Item{}, Quota: quotas{},
	}
	for _, s := range services() {
		client, err := s.open(provider, login.endpoints)
		if err == nil {
			err = s.read(ctx, client, file)
		} else {
			err = leaveOut(file, s.name, err)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, plain(err))
		}
	}
	if len(file.Sections)+len(file.Quota) == 0 {
		return nil, fmt.Errorf("no service could be read; %s", file.LeftOut[0])
	}
	return file, nil
}

func (s service) read(ctx context.Context, client *gophercloud.ServiceClient, file *cloudfile.File) error {
	for _, list := range s.lists {
		if items, err := list.read(ctx, client); err == nil {
			file.Sections[list.section] = items
		} else if err := leaveOut(file, fmt.Sprintf("%s of %s", list.section, s.name), err); err != nil {
			return err
		}
	}
	if s.quota == nil {
		return nil
	}
	quota, err := s.quota(ctx, client, file.Project.ID)
	if err != nil {
		return leaveOut(file, "the quota of "+s.name, err)
	}
	maps.Copy(file.Quota, quota)
	return nil
}

// leaveOut notes a part that the cloud lacks or keeps from the login. It returns any other error.
func leaveOut(file *cloudfile.File, part string, err error) error {
	var reason string
	switch reply, _ := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err); {
	case errors.As(err, new(*gophercloud.ErrEndpointNotFound)):
		reason = "the catalog has no endpoint for it in this region and interface"
	case reply.Actual == http.StatusUnauthorized || reply.Actual == http.StatusForbidden:
		reason = fmt.Sprintf("this login may not read it (%d %s)", reply.Actual, http.StatusText(reply.Actual))
	case errors.Is(err, errNoExtension):
		reason = errNoExtension.Error()
	default:
		return err
	}
	file.LeftOut = append(file.LeftOut, "left out "+part+": "+reason)
	return nil
}

// plain drops the body of a failed reply, which is the server's to fill.
func plain(err error) error {
	if reply, is := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err); is {
		return fmt.Errorf("%s %s: %d %s", reply.Method, reply.URL, reply.Actual, http.StatusText(reply.Actual))
	}
	return err
}

var errCircle = errors.New("the pages of a list repeat")

// all returns the items of every page.
func all[Reply any](
	ctx context.Context, pager pagination.Pager,
	extract func(pagination.Page) ([]Reply, error), convert func(Reply) cloudfile.Item,
) (items []cloudfile.Item, err error) {
	seen := map[string]bool{}
	err = pager.EachPage(ctx, func(_ context.Context, page pagination.Page) (bool, error) {
		replies, err := extract(page)
		known := len(items)
		for _, reply := range replies {
			if item := convert(reply); !seen[item.ID+" "+item.Name] {
				items, seen[item.ID+" "+item.Name] = append(items, item), true
			}
		}
		if err == nil && len(items) == known {
			err = errCircle
		}
		return true, err
	})
	return items, err
}
