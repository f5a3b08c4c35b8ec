package openstack

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
)

type item = cloudfile.Item

// lab is a project with one member, and a record of all that was created for it.
type lab struct {
	admin, member   session
	project, user   string
	want            map[cloudfile.Section][]item
	flavors, images []string
}

func TestAgainstOpenStack(t *testing.T) {
	root := os.Getenv("OPENSTACK_ROOT")
	if root == "" {
		t.Skip("run `make openstack`")
	}
	l := newLab(start(t, root))
	step := func(name string, run func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			l.admin.t, l.member.t = t, t
			run(t)
		})
	}
	for _, seed := range []func(){l.seedCompute, l.seedImages, l.seedNetworks, l.seedVolumes} {
		step("seed", func(*testing.T) { seed() })
	}
	step("file", l.testFile)
	step("credential", l.testCredential)
	step("references", l.testReferences)
	step("quota", l.testQuota)
}

func newLab(admin session) *lab {
	l := &lab{admin: admin, want: map[cloudfile.Section][]item{}}
	l.project = admin.create("keystone", "/v3/projects", "project", object{"name": "lab"})
	l.user = admin.create("keystone", "/v3/users", "user", object{"name": "ci", "password": "ci-password"})
	role := admin.idOf("roles", "member")
	admin.call("PUT", "keystone", fmt.Sprintf("/v3/projects/%s/users/%s/roles/%s", l.project, l.user, role), nil)
	l.member = admin.as("ci", "ci-password", "lab")
	return l
}

func (l *lab) expect(section cloudfile.Section, created item) {
	l.want[section] = append(l.want[section], created)
}

func (l *lab) seedCompute() {
	for _, f := range []struct {
		name            string
		vcpus, ram, gib int
		isPrivate       bool
	}{
		{"tiny", 1, 512, 1, false}, {"small", 2, 2048, 20, false}, {"wide", 6, 1024, 20, false},
		{"diskless", 2, 2048, 0, false}, {"granted", 3, 4096, 19, true}, {"withheld", 2, 2048, 20, true},
	} {
		id := l.admin.create("nova", "/v2.1/flavors", "flavor", object{
			"name": f.name, "vcpus": f.vcpus, "ram": f.ram, "disk": f.gib, "os-flavor-access:is_public": !f.isPrivate,
		})
		if l.flavors = append(l.flavors, f.name); f.name == "withheld" {
			continue
		} else if f.isPrivate {
			l.admin.call("POST", "nova", "/v2.1/flavors/"+id+"/action", object{"addTenantAccess": object{"tenant": l.project}})
		}
		size := cloudfile.Flavor{VCPUs: f.vcpus, RAMMiB: f.ram, DiskGiB: &f.gib}
		l.expect(cloudfile.Flavors, item{ID: id, Name: f.name, Flavor: size})
	}
	for i := range 5 {
		name := fmt.Sprint("spread-", i)
		fields := object{"name": name, "policies": []string{"soft-anti-affinity"}}
		id := l.member.create("nova", "/v2.1/os-server-groups", "server_group", fields)
		l.expect(cloudfile.ServerGroups, item{ID: id, Name: name})
	}
	l.expect(cloudfile.Zones, item{Name: "nova", Status: "active"})
}

func (l *lab) seedImages() {
	for _, image := range []struct {
		name, status, visibility string
		cloudfile.Image
	}{
		{"plain", "active", "public", cloudfile.Image{}},
		{"large", "active", "public", cloudfile.Image{MinDiskGiB: 20}},
		{"hungry", "active", "public", cloudfile.Image{MinRAMMiB: 2048}},
		{"twice", "active", "public", cloudfile.Image{}},
		{"twice", "queued", "public", cloudfile.Image{}},
		{"uploading", "queued", "public", cloudfile.Image{}},
		{"retired", "deactivated", "public", cloudfile.Image{}},
		{"hidden", "active", "public", cloudfile.Image{Unlisted: true}},
		{"communal", "active", "community", cloudfile.Image{Unlisted: true}},
		{"offered", "active", "shared", cloudfile.Image{Unlisted: true}},
		{"foreign", "active", "private", cloudfile.Image{}},
	} {
		id := l.admin.call("POST", "glance", "/v2/images", object{
			"name": image.name, "visibility": image.visibility, "os_hidden": image.name == "hidden", "tags": []string{"k8s"},
			"min_disk": image.MinDiskGiB, "min_ram": image.MinRAMMiB, "disk_format": "raw", "container_format": "bare",
		})["id"].(string)
		if image.status != "queued" {
			image.SizeBytes = 1024
			l.admin.call("PUT", "glance", "/v2/images/"+id+"/file", make([]byte, image.SizeBytes))
		}
		if image.status == "deactivated" {
			l.admin.call("POST", "glance", "/v2/images/"+id+"/actions/deactivate", nil)
		}
		if image.visibility == "shared" {
			l.admin.call("POST", "glance", "/v2/images/"+id+"/members", object{"member": l.project})
		}
		if image.visibility != "private" {
			l.expect(cloudfile.Images, item{
				ID: id, Name: image.name, Status: image.status, Tags: []string{"k8s"}, Image: image.Image,
			})
		}
		l.images = append(l.images, "name: "+image.name, "id: "+id)
	}
}

func (l *lab) seedNetworks() {
	create := func(s session, section cloudfile.Section, key string, fields object, n cloudfile.Neutron) string {
		path := "/v2.0/" + strings.ReplaceAll(key, "_", "-") + "s"
		created := s.call("POST", "neutron", path, object{key: fields})[key].(object)
		id := created["id"].(string)
		n.ProjectID = created["project_id"].(string)
		l.expect(section, item{ID: id, Name: fields["name"].(string), Neutron: n})
		return id
	}
	outside := create(l.admin, cloudfile.Networks, "network",
		object{"name": "outside", "router:external": true}, cloudfile.Neutron{External: true})
	l.admin.create("neutron", "/v2.0/subnets", "subnet",
		object{"network_id": outside, "cidr": "192.0.2.0/24", "ip_version": 4})
	for i := range 3 {
		name, cidr := fmt.Sprint("nodes-", i), fmt.Sprintf("10.%d.0.0/24", i)
		const text = "two\nlines: {}"
		network := create(l.member, cloudfile.Networks, "network",
			object{"name": name, "description": text}, cloudfile.Neutron{Description: text})
		create(l.member, cloudfile.Subnets, "subnet",
			object{"name": name, "network_id": network, "cidr": cidr, "ip_version": 4},
			cloudfile.Neutron{NetworkID: network, CIDR: cidr, IPVersion: 4, GatewayIP: fmt.Sprintf("10.%d.0.1", i)})
		create(l.member, cloudfile.Routers, "router", object{"name": name}, cloudfile.Neutron{})
		create(l.member, cloudfile.SecurityGroups, "security_group", object{"name": name}, cloudfile.Neutron{})
		address := l.member.call("POST", "neutron", "/v2.0/floatingips",
			object{"floatingip": object{"floating_network_id": outside}})["floatingip"].(object)
		l.expect(cloudfile.FloatingIPs, item{ID: address["id"].(string), Name: address["floating_ip_address"].(string)})
	}
	l.admin.call("PUT", "neutron", "/v2.0/quotas/"+l.project, object{"quota": object{"network": 7, "floatingip": -1}})
}

func (l *lab) seedVolumes() {
	base := "/v3/" + l.admin.idOf("projects", "admin")
	for _, name := range []string{"fast_ssd", "slow", "archive"} {
		id := l.admin.create("cinder", base+"/types", "volume_type", object{"name": name})
		l.expect(cloudfile.VolumeTypes, item{ID: id, Name: name})
	}
	l.admin.call("PUT", "cinder", base+"/os-quota-sets/"+l.project,
		object{"quota_set": object{"gigabytes": 300, "gigabytes_fast_ssd": 50}})
	l.member.create("cinder", "/v3/"+l.project+"/volumes", "volume", object{"size": 7, "volume_type": "fast_ssd"})
}

// run runs the product with no other environment than is given.
func run(t *testing.T, dir string, environ []string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	var out, errs bytes.Buffer
	command := exec.Command(os.Getenv("CMP"), args...)
	command.Dir, command.Stdout, command.Stderr = dir, &out, &errs
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, environ...)
	err = command.Run()
	return out.String(), errs.String(), err
}

// openrc is what Horizon's file of that name exports.
func (l *lab) openrc() []string {
	return []string{
		"OS_AUTH_URL=" + l.admin.urls["keystone"], "OS_USERNAME=ci", "OS_PASSWORD=ci-password",
		"OS_USER_DOMAIN_NAME=Default", "OS_PROJECT_NAME=lab", "OS_PROJECT_DOMAIN_ID=default",
		"OS_REGION_NAME=RegionOne", "OS_INTERFACE=public",
	}
}

func (l *lab) cloudFile(t *testing.T) string {
	t.Helper()
	text, stderr, err := run(t, "", l.openrc(), "cloud")
	if err != nil || stderr != "" {
		t.Fatalf("%v\n%s", err, stderr)
	}
	return text
}

func (l *lab) testFile(t *testing.T) {
	text := l.cloudFile(t)
	t.Log(text)
	file := must(cloudfile.Parse("stdout", []byte(text)))
	// The services make these by themselves.
	isBuiltIn := func(i item) bool { return i.Name == "default" || i.Name == "__DEFAULT__" }
	byID := cmpopts.SortSlices(func(a, b item) bool { return a.ID < b.ID })
	for section, items := range file.Sections {
		file.Sections[section] = slices.DeleteFunc(items, isBuiltIn)
	}
	if diff := cmp.Diff(l.want, file.Sections, byID); diff != "" {
		t.Errorf("-created +read\n%s", diff)
	}
	for resource, want := range map[cloudfile.Resource]cloudfile.Usage{
		"cores": {Limit: 20}, "instances": {Limit: 10}, "ramMiB": {Limit: 51200}, "serverGroupMembers": {Limit: 10},
		"networks": {Limit: 7, Used: 3}, "floatingIPs": {Limit: -1, Used: 3}, "securityGroups": {Limit: 10, Used: 4},
		"volumeGiB": {Limit: 300, Used: 7}, "volumeGiB/fast_ssd": {Limit: 50, Used: 7}, "volumes/slow": {Limit: -1},
	} {
		if got := file.Quota[resource]; got != want {
			t.Errorf("%s: got %+v, want %+v", resource, got, want)
		}
	}
	stdout, stderr, err := run(t, "", append(l.openrc(), "OS_PASSWORD=wrong"), "cloud")
	if err == nil || stdout != "" || !strings.Contains(stderr, "identity (Keystone): the login was refused") {
		t.Errorf("a wrong password gave %v\n%s%s", err, stdout, stderr)
	}
}

// testCredential uses the access rules that the manual gives.
func (l *lab) testCredential(t *testing.T) {
	var rules []object
	for _, kind := range []string{"compute", "image", "network", "volumev3"} {
		rules = append(rules, object{"service": kind, "method": "GET", "path": "/**"})
	}
	id := l.member.create("keystone", "/v3/users/"+l.user+"/application_credentials", "application_credential",
		object{"name": "cmp", "secret": "credential-secret", "access_rules": rules})
	dir := t.TempDir()
	write(t, dir+"/clouds.yaml", fmt.Sprintf(`clouds:
  lab:
    auth_type: v3applicationcredential
    auth: {auth_url: %q, application_credential_id: %q, application_credential_secret: credential-secret}
`, l.admin.urls["keystone"]+"/v3", id))
	text, stderr, err := run(t, dir, nil, "cloud", "lab")
	if err != nil || !strings.Contains(stderr, "volume (Cinder): this login may not read it (401") {
		t.Fatalf("%v\n%s", err, stderr)
	}
	want := must(cloudfile.Parse("stdout", []byte(l.cloudFile(t)))).Sections
	delete(want, cloudfile.VolumeTypes)
	if diff := cmp.Diff(want, must(cloudfile.Parse("stdout", []byte(text))).Sections); diff != "" {
		t.Errorf("-with a password +with the credential\n%s%s", diff, stderr)
	}
	reader := l.member.with(object{"identity": object{
		"methods":                []string{"application_credential"},
		"application_credential": object{"id": id, "secret": "credential-secret"},
	}})
	status := reader.send("POST", "neutron", "/v2.0/networks", object{"network": object{}}).status
	if status != http.StatusUnauthorized {
		t.Errorf("the credential's POST got %d", status)
	}
}
