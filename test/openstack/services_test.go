// Package openstack compares cmp with real Keystone, Glance, Placement, Nova, Neutron and Cinder. `make openstack`
// unpacks them, and runs the tests in a network namespace that has only loopback. Nova has its fake hypervisor.
package openstack

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// common is the configuration that all services share.
const common = `[DEFAULT]
transport_url = fake:/
my_ip = 127.0.0.1
host = test
state_path = $HOME
use_stderr = true
auth_strategy = keystone
api_paste_config = $HOME/api-paste.ini
[database]
connection = sqlite:///$HOME/main.db
sqlite_synchronous = false
[oslo_concurrency]
lock_path = $HOME
[oslo_messaging_notifications]
driver = noop
[keystone_authtoken]
www_authenticate_uri = $KEYSTONE
interface = public
$LOGIN
`

const login = `auth_type = password
auth_url = $KEYSTONE
username = admin
password = admin-password
project_name = admin
user_domain_id = default
project_domain_id = default
region_name = RegionOne
valid_interfaces = public`

// service has a type and a path for the catalog, and configuration of its own.
type service struct{ name, kind, path, config string }

// services are in the order in which they start. Their lists have pages of two items. Cinder has no service_type,
// so it refuses every access rule.
var services = []service{
	{"keystone", "identity", "/v3", `[fernet_tokens]
key_repository = $HOME/keys
[fernet_receipts]
key_repository = $HOME/keys
[identity]
password_hash_rounds = 4`},
	{"glance", "image", "", `service_type = image
[DEFAULT]
limit_param_default = 2
[paste_deploy]
flavor = keystone
[glance_store]
filesystem_store_datadir = $HOME/images`},
	{"placement", "placement", "", `[placement_database]
connection = sqlite:///$HOME/main.db
sync_on_startup = true`},
	{"neutron", "network", "", `service_type = network
[DEFAULT]
core_plugin = ml2
service_plugins = router
pagination_max_limit = 2
notify_nova_on_port_status_changes = false
notify_nova_on_port_data_changes = false
dhcp_agent_notification = false
[ml2]
type_drivers = local
tenant_network_types = local`},
	{"cinder", "volumev3", "/v3/%(project_id)s", `[DEFAULT]
osapi_max_limit = 2
[coordination]
backend_url = file://$HOME`},
	{"nova", "compute", "/v2.1", `service_type = compute
[DEFAULT]
compute_driver = fake.FakeDriver
[api]
max_limit = 2
[api_database]
connection = sqlite:///$HOME/api.db
[vnc]
enabled = false
[glance]
valid_interfaces = public
[neutron]
$LOGIN
[placement]
$LOGIN`},
}

// object is decoded JSON.
type object = map[string]any

// session calls the services with one token.
type session struct {
	t     *testing.T
	urls  map[string]string
	token string
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

// start runs all services until the test ends, and returns the administrator's session.
func start(t *testing.T, root string) session {
	admin := session{t: t, urls: map[string]string{}}
	for _, s := range services {
		listener := must(net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
		admin.urls[s.name] = "http://" + listener.Addr().String()
		if s.name != "keystone" {
			id := admin.create("keystone", "/v3/services", "service", object{"type": s.kind, "name": s.name})
			admin.create("keystone", "/v3/endpoints", "endpoint", object{
				"service_id": id, "interface": "public", "region_id": "RegionOne", "url": admin.urls[s.name] + s.path,
			})
		}
		s.serve(t, root, admin.urls["keystone"]+"/v3", listener)
		if s.name == "keystone" {
			admin = admin.as("admin", "admin-password", "admin")
		}
	}
	return admin
}

func (s service) serve(t *testing.T, root, keystone string, listener *net.TCPListener) {
	home := t.TempDir()
	config := strings.ReplaceAll(common+s.config+"\n", "$LOGIN", login)
	config = strings.NewReplacer("$HOME", home, "$KEYSTONE", keystone).Replace(config)
	write(t, filepath.Join(home, strings.Replace(s.name, "glance", "glance-api", 1)+".conf"), config)
	for _, paste := range must(filepath.Glob(root + "/usr/share/" + s.name + "-common/*api-paste.ini")) {
		write(t, filepath.Join(home, filepath.Base(paste)), string(must(os.ReadFile(paste))))
	}
	libraries := must(filepath.Glob(root + "/usr/lib/*-linux-gnu"))[0]
	command := exec.Command("/usr/bin/python3", "serve.py", s.name, home)
	command.Env = []string{
		"HOME=" + home, "PYTHONPATH=" + root + "/usr/lib/python3/dist-packages", "PYTHONWARNINGS=ignore",
		fmt.Sprintf("LD_LIBRARY_PATH=%[1]s:%[1]s/blas:%[1]s/lapack", libraries), "PATH=/usr/bin:/bin",
	}
	log := filepath.Join(root, s.name+".log")
	command.ExtraFiles, command.Stderr = []*os.File{must(listener.File())}, must(os.Create(log))
	output := must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, _, _ = command.Process.Kill(), command.Wait(), listener.Close()
	})
	for lines := bufio.NewScanner(output); lines.Text() != "ready"; {
		if !lines.Scan() {
			t.Fatalf("%s did not start; see %s", s.name, log)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// as logs in with a password.
func (s session) as(user, password, project string) session {
	domain := object{"id": "default"}
	return s.with(object{
		"identity": object{
			"methods":  []string{"password"},
			"password": object{"user": object{"name": user, "password": password, "domain": domain}},
		},
		"scope": object{"project": object{"name": project, "domain": domain}},
	})
}

func (s session) with(auth object) session {
	s.token = ""
	reply := s.send("POST", "keystone", "/v3/auth/tokens", object{"auth": auth})
	if s.token = reply.header.Get("X-Subject-Token"); s.token == "" {
		s.t.Fatalf("the login was refused: %v", reply.body)
	}
	return s
}

type reply struct {
	status int
	header http.Header
	body   object
}

// send takes JSON, or the bytes of an image.
func (s session) send(method, service, path string, body any) reply {
	data, isImage := body.([]byte)
	contentType := "application/octet-stream"
	if body != nil && !isImage {
		data, contentType = must(json.Marshal(body)), "application/json"
	}
	request := must(http.NewRequest(method, s.urls[service]+path, bytes.NewReader(data)))
	if body != nil {
		request.Header.Set("Content-Type", contentType)
	}
	request.Header.Set("X-OpenStack-Nova-API-Version", "2.38")
	if s.token != "" {
		request.Header.Set("X-Auth-Token", s.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	got := reply{status: response.StatusCode, header: response.Header}
	_ = json.NewDecoder(response.Body).Decode(&got.body) // Some replies have no body.
	return got
}

// call requires success.
func (s session) call(method, service, path string, body any) object {
	s.t.Helper()
	got := s.send(method, service, path, body)
	if got.status >= http.StatusMultipleChoices {
		s.t.Fatalf("%s %s %s: %d %v", method, service, path, got.status, got.body)
	}
	return got.body
}

// create returns the ID of the new resource.
func (s session) create(service, path, key string, fields object) string {
	s.t.Helper()
	return s.call("POST", service, path, object{key: fields})[key].(object)["id"].(string)
}

// idOf returns the ID of one of Keystone's resources.
func (s session) idOf(list, name string) string {
	return s.call("GET", "keystone", "/v3/"+list+"?name="+name, nil)[list].([]any)[0].(object)["id"].(string)
}
