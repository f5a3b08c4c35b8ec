package kubernetes_test

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestRestartedPods(t *testing.T) {
	const (
		image   = "template: {spec: {containers: [{name: c, image: 'app:2'}]}}"
		restart = "[image app:1 app:2]"
	)
	for name, test := range map[string]struct{ kind, change, want string }{
		"an image":      {"Deployment", image, restart},
		"an annotation": {"DaemonSet", "template: {metadata: {annotations: {a/b: c}}}", "[annotation a/b <nil> c]"},
		"a default":     {"Deployment", "template: {metadata: {labels: {}}, spec: {dnsPolicy: ClusterFirst}}", ""},
		"more replicas": {"Deployment", "replicas: 5", ""},
		"no replicas":   {"Deployment", image + ", replicas: 0", ""},
		"a pace": {"Deployment", image + ", strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 50%}}",
			restart + " (at most 0 unavailable, at most 50% extra)"},
		"all at once": {"Deployment", image + ", strategy: {type: Recreate}",
			restart + " (all pods stop before the new ones start)"},
		"a pause":      {"Deployment", image + ", paused: true", restart + " (not until the Deployment is resumed)"},
		"on deletion":  {"StatefulSet", image + ", updateStrategy: {type: OnDelete}", ""},
		"a ReplicaSet": {"ReplicaSet", image, ""},
		"a partition": {"StatefulSet", image + ", updateStrategy: {rollingUpdate: {partition: 2}}",
			restart + " (only those numbered 2 and up)"},
		"a partition that holds all": {"StatefulSet", image + ", updateStrategy: {rollingUpdate: {partition: 3}}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			set := func(change string) *kinds.Set {
				object := kindstest.Object(t, "apiVersion: apps/v1, kind: "+test.kind+", metadata: {name: a}",
					"spec: {replicas: 3, template: {spec: {containers: [{name: c, image: 'app:1'}]}}}", "spec: {"+change+"}")
				return kinds.NewSet(kinds.Scopes{}, kinds.App{Objects: []manifest.Object{object}})
			}
			got := kindstest.Describe(kubernetes.Owner().Effects(set(""), set(test.change)))
			if got = strings.TrimPrefix(got, "restart-pods: restarts the pods of "+test.kind+"/a "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
