package openstack

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
)

// group is a MachineDeployment. Its image is `name: NAME` or `id: ID`.
type group struct {
	name, flavor, image string
	replicas, surge     int
}

func (g group) objects() string {
	image := "{" + g.image + "}"
	if strings.HasPrefix(g.image, "name") {
		image = "{filter: " + image + "}"
	}
	return fmt.Sprintf(`---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackMachineTemplate
metadata: {name: %[1]s-%[2]s}
spec: {template: {spec: {flavor: %[2]s, image: %[3]s}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: %[1]s}
spec:
  clusterName: lab
  replicas: %[4]d
  rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: %[5]d, maxUnavailable: 0}}}
  selector: {matchLabels: {group: %[1]s}}
  template:
    metadata: {labels: {group: %[1]s}}
    spec:
      clusterName: lab
      bootstrap: {dataSecretName: join}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachineTemplate, name: %[1]s-%[2]s}
`, g.name, g.flavor, image, g.replicas, g.surge)
}

// warned returns the names of the objects that a plan gives a code to.
func (l *lab) warned(t *testing.T, code string, before, after []group) (names []string) {
	t.Helper()
	dir := t.TempDir()
	writeApp := func(groups []group) {
		text := "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: lab}, spec: {paused: false}}\n"
		for _, g := range groups {
			text += g.objects()
		}
		write(t, dir+"/app/objects.yaml", text)
	}
	if err := os.Mkdir(dir+"/app", 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, dir+"/app/.ytt", "")
	write(t, dir+"/cloud.yaml", l.cloudFile(t))
	writeApp(before)
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm base"} {
		must(exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).Output())
	}
	writeApp(after)
	stdout, stderr, err := run(t, dir, []string{"CMP_OFFLINE=true"},
		"plan", "app", "--base", "HEAD", "--cloud", "lab=cloud.yaml", "--validation", "warn", "--output", "json")
	var report struct {
		Findings []struct {
			Code   string
			Object struct{ Name string }
		}
	}
	if err != nil || json.Unmarshal([]byte(stdout), &report) != nil {
		t.Fatalf("%v\n%s%s", err, stdout, stderr)
	}
	for _, f := range report.Findings {
		if f.Code == code {
			names = append(names, f.Object.Name)
		}
	}
	return names
}

// flavorID gives the name itself for a flavor that the project cannot see.
func (l *lab) flavorID(name string) string {
	flavors := l.want[cloudfile.Flavors]
	if i := slices.IndexFunc(flavors, func(f item) bool { return f.Name == name }); i >= 0 {
		return flavors[i].ID
	}
	return name
}

// boot makes one server as the provider does, which needs exactly one image of a name. It returns "" if Nova refuses.
func (l *lab) boot(g group) (id string) {
	how, image, _ := strings.Cut(g.image, ": ")
	if how == "name" {
		found := l.member.call("GET", "glance", "/v2/images?name="+image, nil)["images"].([]any)
		if len(found) != 1 {
			return ""
		}
		image = found[0].(object)["id"].(string)
	}
	got := l.member.send("POST", "nova", "/v2.1/servers", object{"server": object{
		"name": g.name, "flavorRef": l.flavorID(g.flavor), "imageRef": image, "networks": "none",
	}})
	if got.status == http.StatusBadRequest || got.status == http.StatusForbidden {
		return ""
	} else if got.status != http.StatusAccepted {
		l.member.t.Fatalf("%+v: %d %v", g, got.status, got.body)
	}
	id = got.body["server"].(object)["id"].(string)
	l.await(id, "ACTIVE")
	return id
}

// await takes "" for a server that is gone.
func (l *lab) await(id, want string) {
	for ; ; time.Sleep(300 * time.Millisecond) {
		server, _ := l.member.send("GET", "nova", "/v2.1/servers/"+id, nil).body["server"].(object)
		if status, _ := server["status"].(string); status == want {
			return
		} else if status == "ERROR" {
			l.member.t.Fatalf("the server failed: %v", server["fault"])
		}
	}
}

func (l *lab) remove(ids ...string) {
	for _, id := range ids {
		l.member.call("DELETE", "nova", "/v2.1/servers/"+id, nil)
		l.await(id, "")
	}
}

// testReferences tries every flavor with the images that ask something of one, and every image with one flavor.
func (l *lab) testReferences(t *testing.T) {
	var groups []group
	for _, flavor := range append(l.flavors, "smal") {
		for _, image := range append(l.images, "name: plane", "id: 00000000-0000-4000-8000-000000000000") {
			if flavor == "small" || slices.Contains([]string{"name: plain", "name: large", "name: hungry"}, image) {
				groups = append(groups, group{fmt.Sprint("g", len(groups)), flavor, image, 1, 1})
			}
		}
	}
	warned, refused := l.warned(t, "cloud-reference", nil, groups), 0
	for _, g := range groups {
		id := l.boot(g)
		if isWarned := slices.Contains(warned, g.name+"-"+g.flavor); isWarned != (id == "") {
			t.Errorf("%+v: warned is %t, and the server is %q", g, isWarned, id)
		}
		if id == "" {
			refused++
		} else {
			l.remove(id)
		}
	}
	t.Logf("%d of %d servers were refused", refused, len(groups))
	if refused == 0 || refused == len(groups) {
		t.Error("the cases do not cover both outcomes")
	}
}

// carryOut makes a new machine whenever Cluster API may, and deletes an old one only when it must. It calls made after
// each new one, and reports whether Nova made them all.
func (l *lab) carryOut(old, g group, running []string, made func()) (left []string, isDone bool) {
	var fresh []string
	if old.flavor == g.flavor {
		running, fresh = nil, running
	}
	for len(fresh) < g.replicas {
		if len(running) > 0 && len(running)+len(fresh) >= g.replicas+g.surge {
			l.remove(running[0])
			running = running[1:]
			continue
		}
		id := l.boot(g)
		if id == "" {
			return append(running, fresh...), false
		}
		fresh = append(fresh, id)
		made()
	}
	return append(running, fresh...), true
}

// testQuota carries out each change three times: without a limit, to learn its peak from Nova, and then with that
// peak as the limit, and with one less.
func (l *lab) testQuota(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	flavors, quota := []string{"tiny", "small", "wide", "granted"}, "/v2.1/os-quota-sets/"+l.project
	pick := func() string { return flavors[random.IntN(len(flavors))] }
	for _, resource := range []string{"cores", "ram", "instances"} {
		old := group{"workers", pick(), "name: plain", 1 + random.IntN(2), 1 + random.IntN(2)}
		g := old
		if g.flavor, g.replicas = pick(), old.replicas+random.IntN(2); g == old {
			g.replicas++
		}
		peak := 0
		check := func(limit int, fits bool) {
			limits := object{"cores": -1, "ram": -1, "instances": -1}
			l.admin.call("PUT", "nova", quota, object{"quota_set": limits})
			running, _ := l.carryOut(group{}, old, nil, func() {})
			limits[resource] = limit
			l.admin.call("PUT", "nova", quota, object{"quota_set": limits})
			isWarned := len(l.warned(t, "cloud-quota", []group{old}, []group{g})) > 0
			running, isDone := l.carryOut(old, g, running, func() {
				usage := l.member.call("GET", "nova", quota+"/detail", nil)["quota_set"]
				peak = max(peak, int(usage.(object)[resource].(object)["in_use"].(float64)))
			})
			l.remove(running...)
			if isDone != fits || isWarned == isDone {
				t.Errorf("%+v to %+v with %d %s: warned is %t, and done is %t", old, g, limit, resource, isWarned, isDone)
			}
		}
		check(-1, true)
		check(peak, true)
		check(peak-1, false)
		t.Logf("%+v to %+v peaks at %d %s", old, g, peak, resource)
	}
}
