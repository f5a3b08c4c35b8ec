package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// cloudReplies have the shapes of OpenStack Zed's, by the request's path and query. $ stands for the server.
var cloudReplies = map[string]string{
	"/nova/v2.1/": `
		{"version": {"id": "v2.1", "status": "CURRENT", "version": "2.93", "min_version": "2.1"}}`,
	"/nova/v2.1/flavors/detail": `
		{"flavors": [{"id": "2", "name": "small", "ram": 2048, "disk": 20, "swap": "", "vcpus": 2}],
		"flavors_links": [{"rel": "next", "href": "$/nova/v2.1/flavors/detail?marker=2"}]}`,
	"/nova/v2.1/flavors/detail?marker=2": `
		{"flavors": [{"id": "3", "name": "diskless", "ram": 512, "disk": 0, "swap": "", "vcpus": 1}]}`,
	"/nova/v2.1/os-server-groups": `
		{"server_groups": [{"id": "g1", "name": "b", "members": ["s1", "s2"]}]}`,
	"/nova/v2.1/os-server-groups?offset=1": `
		{"server_groups": [{"id": "g2", "name": "a", "members": []}]}`,
	"/nova/v2.1/os-server-groups?offset=2": `
		{"server_groups": []}`,
	"/nova/v2.1/os-availability-zone": `
		{"availabilityZoneInfo": [{"zoneName": "nova", "zoneState": {"available": true}, "hosts": null}]}`,
	"/nova/v2.1/os-quota-sets/p1/detail": `
		{"quota_set": {"id": "p1", "cores": {"limit": 20, "in_use": 1, "reserved": 2}, "key_pairs": {"limit":
		100}}}`,
	"/glance/": `
		{"versions": [{"id": "v2.15", "status": "CURRENT"}]}`,
	"/glance/v2/images": `
		{"images": [{"id": "i1", "name": "node", "status": "active", "size": 1024, "min_disk": 20, "tags": ["z",
		"a"]}], "next": "/v2/images?marker=i1"}`,
	"/glance/v2/images?marker=i1": `
		{"images": [{"id": "i2", "name": "node", "status": "queued", "size": null}]}`,
	"/glance/v2/images?member_status=all&visibility=all": `
		{"images": [{"id": "i1", "name": "node", "status": "active"}]}`,
	"/glance/v2/images?member_status=all&os_hidden=true&visibility=all": `
		{"images": [{"id": "i3", "name": "hidden", "status": "active"}]}`,
	"/neutron/": `
		{"versions": [{"id": "v2.0", "status": "CURRENT"}]}`,
	"/neutron/v2.0/networks": `
		{"networks": [{"id": "n1", "name": "outside", "router:external": true, "project_id": "p0"}]}`,
	"/neutron/v2.0/subnets": `
		{"subnets": [{"id": "s1", "name": "", "network_id": "n1", "cidr": "192.0.2.0/24", "ip_version": 4}]}`,
	"/neutron/v2.0/routers": `
		{"routers": []}`,
	"/neutron/v2.0/security-groups": `
		{"security_groups": [{"id": "c1", "name": "default", "project_id": "p1"}]}`,
	"/neutron/v2.0/floatingips": `
		{"floatingips": [{"id": "f1", "floating_ip_address": "192.0.2.7"}]}`,
	"/neutron/v2.0/quotas/p1/details.json": `
		{"quota": {"port": {"limit": -1, "used": 3, "reserved": 0}}}`,
	"/cinder/v3/": `
		{"versions": [{"id": "v3.0", "status": "CURRENT"}]}`,
	"/cinder/v3/p1/types?is_public=None": `
		{"volume_types": [{"id": "t1", "name": "fast_ssd", "description": null}]}`,
	"/cinder/v3/p1/os-quota-sets/p1?usage=true": `
		{"quota_set": {"id": "p1", "backup_gigabytes": {"limit": 1}, "gigabytes": {"limit": 300, "in_use": 7,
		"reserved": 0}, "gigabytes_fast_ssd": {"limit": 50, "in_use": 7, "reserved": 0}}}`,
}

const wantCloud = "# Written by `cmp cloud`.\n" + `version: 1
project: {id: p1, name: lab}
flavors:
  - {id: "3", name: diskless, vcpus: 1, ramMiB: 512, diskGiB: 0}
  - {id: "2", name: small, vcpus: 2, ramMiB: 2048, diskGiB: 20}
images:
  - {id: i3, name: hidden, status: active, unlisted: true}
  - {id: i1, name: node, status: active, tags: [a, z], minDiskGiB: 20, sizeBytes: 1024}
  - {id: i2, name: node, status: queued}
networks:
  - {id: n1, name: outside, projectID: p0, external: true}
subnets:
  - {id: s1, networkID: n1, cidr: 192.0.2.0/24, ipVersion: 4}
routers: []
securityGroups:
  - {id: c1, name: default, projectID: p1}
serverGroups:
  - {id: g2, name: a}
  - {id: g1, name: b, members: 2}
zones:
  - {name: nova, status: active}
volumeTypes:
  - {id: t1, name: fast_ssd}
floatingIPs:
  - {id: f1, name: 192.0.2.7}
quota:
  cores: {limit: 20, used: 3}
  ports: {limit: -1, used: 3}
  volumeGiB: {limit: 300, used: 7}
  volumeGiB/fast_ssd: {limit: 50, used: 7}
`

// serveCloud returns Keystone's URL. A changed reply is a body, a status, or "cut" for one that breaks off.
func serveCloud(t *testing.T, changed map[string]string) string {
	t.Helper()
	replies := maps.Clone(cloudReplies)
	maps.Copy(replies, changed)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		reply, isKnown := replies[r.RequestURI]
		var status int
		switch _, _ = fmt.Sscan(reply, &status); {
		case r.Method == http.MethodPost && r.RequestURI == "/v3/auth/tokens":
			logIn(w, r)
		case r.Method != http.MethodGet || !isKnown || r.Header.Get("X-Auth-Token") != "the-token":
			t.Errorf("unexpected request: %s %s", r.Method, r.RequestURI)
		case status > 0:
			http.Error(w, "the-token", status)
		case reply == "cut":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, `{"images": [`)
		default:
			fmt.Fprint(w, strings.ReplaceAll(reply, "$", "http://"+r.Host))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v3"
}

func logIn(w http.ResponseWriter, r *http.Request) {
	if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), `"right-secret"`) {
		http.Error(w, string(body), http.StatusUnauthorized)
		return
	}
	var catalog []string
	for kind, path := range map[string]string{
		"compute": "/nova/v2.1", "image": "/glance", "network": "/neutron", "volumev3": "/cinder/v3/p1",
	} {
		catalog = append(catalog, fmt.Sprintf(`{"type": %q, "endpoints": [{"interface": "public", "region": "One", "url": %q}]}`,
			kind, "http://"+r.Host+path))
	}
	w.Header().Set("X-Subject-Token", "the-token")
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, `{"token": {"project": {"id": "p1", "name": "lab"}, "catalog": [%s]}}`, strings.Join(catalog, ","))
}

func openrc(url string, more ...string) []string {
	return append([]string{
		"CMP_OFFLINE=false", "OS_AUTH_URL=" + url, "OS_USERNAME=ci", "OS_PASSWORD=right-secret", "OS_PROJECT_NAME=lab",
		"OS_USER_DOMAIN_NAME=Default", "OS_PROJECT_DOMAIN_ID=default",
	}, more...)
}

func TestCloudReadsEveryPage(t *testing.T) {
	url := serveCloud(t, nil)
	entry := "clouds: {lab: {auth: {auth_url: " + url + ", application_credential_id: a%s}}}"
	home := files{
		"complete/clouds.yaml":  fmt.Sprintf(entry, ", application_credential_secret: right-secret"),
		"openstack/clouds.yaml": fmt.Sprintf(entry, ""),
	}.write(t, t.TempDir())
	environ := []string{"CMP_OFFLINE=false", "XDG_CONFIG_HOME=" + home, "OS_APPLICATION_CREDENTIAL_SECRET=right-secret"}
	for _, got := range []ending{
		runIn(t, home, openrc(url), "cloud"),
		runIn(t, home+"/complete", environ[:2], "cloud", "lab"),
		runIn(t, home, append(environ, "OS_CLOUD=lab"), "cloud"),
	} {
		text := regexp.MustCompile(`taken: \d.*Z\n`).ReplaceAllString(got.stdout, "")
		if diff := cmp.Diff(wantCloud, text); diff != "" || got.status != 0 || got.stderr != "" {
			t.Errorf("status %d\n%s%s", got.status, got.stderr, diff)
		}
	}
	// A file in the working directory gets no secret from the environment.
	runIn(t, home+"/openstack", environ, "cloud", "lab").want(t, exitUsage, "identity (Keystone)", "Secret")
}

func TestCloudLeavesOutWhatItMayNotRead(t *testing.T) {
	url := serveCloud(t, map[string]string{"/glance/v2/images?marker=i1": "403", "/neutron/v2.0/routers": "404"})
	got := runIn(t, t.TempDir(), openrc(url), "cloud")
	got.want(t, 0, "note: left out images of image (Glance): this login may not read it (403 Forbidden)",
		"# left out routers of network (Neutron): the cloud lacks that extension", "\nflavors:")
	if strings.Contains(got.stdout, "\nimages:") || strings.Contains(got.stdout, "\nrouters:") {
		t.Errorf("a part of a list is given as the whole:\n%s", got.stdout)
	}
}

func TestCloudPrintsNothingAfterAFailure(t *testing.T) {
	secrets := regexp.MustCompile(`-secret|the-token`)
	check := func(got ending, want string) {
		t.Helper()
		if got.want(t, exitUsage, want); got.stdout != "" || secrets.MatchString(got.stderr) {
			t.Errorf("it printed:\n%s%s", got.stdout, got.stderr)
		}
	}
	const secondPage = "/nova/v2.1/flavors/detail?marker=2"
	for _, test := range []struct{ request, reply, want string }{
		{"/glance/v2/images?marker=i1", "cut", "image (Glance): unexpected EOF"},
		{"/neutron/", "503", "network (Neutron): "},
		{"/neutron/v2.0/networks", "<html>", "network (Neutron): invalid character"},
		{"/cinder/v3/p1/os-quota-sets/p1?usage=true", "{}", "volume (Cinder): the reply holds no quota"},
		{secondPage, "500", "compute (Nova): GET http://127.0.0.1"},
		{secondPage, cloudReplies["/nova/v2.1/flavors/detail"], "compute (Nova): the pages of a list repeat"},
	} {
		check(runIn(t, t.TempDir(), openrc(serveCloud(t, map[string]string{test.request: test.reply})), "cloud"), test.want)
	}
	url := serveCloud(t, nil)
	dir := files{"clouds.yaml": "clouds: {empty: {}}", "odd/clouds.yaml": "clouds: {lab: {auth: a-secret}}"}.write(t, t.TempDir())
	check(runIn(t, dir, openrc(url, "OS_PASSWORD=wrong-secret"), "cloud"), "identity (Keystone): the login was refused")
	check(runIn(t, dir, openrc(url, "OS_REGION_NAME=Two"), "cloud"), "no service could be read")
	check(runIn(t, dir, openrc(url, "CMP_OFFLINE=true"), "cloud"), "CMP_OFFLINE forbids")
	check(runIn(t, dir, openrc(""), "cloud"), "the OS_* variables: no auth_url is given")
	check(runIn(t, dir, openrc(url), "cloud", "lab"), `clouds.yaml: cloud "lab" not found`)
	check(runIn(t, dir, openrc(url), "cloud", "empty"), "clouds.yaml: no auth_url is given")
	check(runIn(t, dir+"/odd", openrc(url), "cloud", "lab"), "line 1: cannot unmarshal")
}
