package kubernetes

import (
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

const (
	soundDeployment = `apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {a: a}},
		template: {metadata: {labels: {a: a, b: b}}, spec: {containers: [{name: a, image: a}]}}}`
	soundJob = `apiVersion: batch/v1, kind: Job,
		spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}`
	soundService = "apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}"
)

func words(faults []finding.Finding) string {
	var lines []string
	for _, f := range faults {
		lines = append(lines, strings.TrimSuffix(f.Path.String()+": "+f.Message+"; "+f.Hint, "; "))
	}
	return strings.Join(lines, "\n")
}

func container(fields string) string {
	return "spec: {template: {spec: {containers: [{name: a, " + fields + "}]}}}"
}

func TestCreate(t *testing.T) {
	const (
		first   = "spec.template.spec.containers[0]."
		cronJob = `apiVersion: batch/v1, kind: CronJob,
			spec: {jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}`
	)
	for _, test := range []struct{ base, change, want string }{
		{soundDeployment, container("image: a, securityContext: {privileged: true}"), ""},
		{soundDeployment, container(""), first + "image: required field is missing"},
		{soundDeployment, container("image: a, imagePullPolicy: always"),
			first + `imagePullPolicy: must be one of "Always", "IfNotPresent", "Never"; did you mean "Always"?`},
		{soundDeployment, container("image: a, volumeMounts: [{name: v, mountPath: /v}]"),
			first + "volumeMounts[0].name: names no valid volume of the pod; add it to volumes, or correct the name"},
		{soundDeployment, container("image: a, resources: {limits: {cpu: 100m}, requests: {cpu: 200m}}"),
			first + "resources.requests: must be less than or equal to cpu limit"},
		{soundDeployment, "spec: {selector: {matchLabels: {a: b}}}",
			"spec.template.metadata.labels: `selector` does not match template `labels`"},
		{soundJob, "metadata: {name: null, generateName: a-}", ""},
		{soundJob, "spec: {template: {spec: {restartPolicy: null}}}",
			`spec.template.spec.restartPolicy: required field is missing; valid values: "OnFailure", "Never"`},
		{cronJob, "spec: {schedule: '@daily', timeZone: Europe/Oslo}", ""},
		{cronJob, "spec: {schedule: 'a b c d e'}", "spec.schedule: must be a cron schedule, such as 30 2 * * *"},
		{soundService, "spec: {type: LoadBalancer, externalTrafficPolicy: Local, clusterIP: 10.0.0.1}", ""},
		{soundService, "spec: {clusterIP: 10.0.0}", "spec.clusterIP: must be a valid IP address"},
		{soundService, "spec: {ipFamilies: [IPv6]}", ""},
		{soundService, "spec: {type: NodePort, ports: [{port: 80, nodePort: 8080}]}",
			"spec.ports[0].nodePort: must be from 30000 to 32767, unless the cluster sets --service-node-port-range"},
		{"apiVersion: v1, kind: Secret", "type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: hunter2}",
			`stringData[".dockerconfigjson"]: must be JSON`},
		{"apiVersion: v1, kind: Secret", "type: kubernetes.io/tls, stringData: {tls.crt: a}",
			`data["tls.key"]: required field is missing`},
	} {
		if got := words(create(named(t, test.base, test.change), kinds.Server{})); got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", test.change, got, test.want)
		}
	}
}

func TestRulesFollowTheRelease(t *testing.T) {
	// Any printable name is allowed by default since 1.32.
	object := named(t, soundDeployment, container("image: a, env: [{name: 'a:b'}]"))
	for _, minor := range []uint{20, 37, 30, 32, 31, 33, 34, 35, 36, 40} {
		faults := create(object, kinds.Server{Release: version.MajorMinor(1, minor)})
		if refused := len(faults) > 0; refused != (minor < 32) {
			t.Errorf("1.%d: got %q", minor, words(faults))
		}
	}
}

func TestARuleThatTheClusterMayLackOnlyWarns(t *testing.T) {
	object := named(t, soundDeployment, "kind: StatefulSet", container(""))
	for minor, want := range map[uint]finding.Refusal{29: finding.Never, 34: finding.AsNew} {
		faults := create(object, kinds.Server{Release: version.MajorMinor(1, minor)})
		if len(faults) != 1 || faults[0].Refusal != want {
			t.Errorf("1.%d: got %+v", minor, faults)
		}
	}
}

func TestMisshapenObjectsAreSurvived(t *testing.T) {
	for _, base := range []string{soundDeployment, soundJob, soundService} {
		sound := named(t, base)
		kindstest.Misshapen(sound, func(odd manifest.Object) {
			for _, fault := range append(create(odd, tested()), update(sound, odd, tested())...) {
				if fault.Code == "" || fault.Message == "" {
					t.Errorf("%v: incomplete fault %+v", odd.Data, fault)
				}
			}
		})
	}
}

func TestSurelyKnows(t *testing.T) {
	deployment := reflect.TypeFor[appsv1.Deployment]()
	for _, test := range []struct {
		path    string
		release *version.Version
		want    bool
	}{
		{"spec.replicas", nil, true},
		{"spec.replicas", version.MajorMinor(1, 20), false},
		{"spec.template.spec.containers[0].resources.limits.cpu", nil, true},
		{"spec.template.spec.hostUsers", nil, false},
		{"spec.template.spec.hostUsers", version.MajorMinor(1, 34), false},
		{"spec.template.spec.hostUsers", version.MajorMinor(1, 37), true},
	} {
		if got := SurelyKnows(deployment, tree.Path(test.path), test.release); got != test.want {
			t.Errorf("%s at %v: got %t", test.path, test.release, got)
		}
	}
}
