package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func TestSeverityFollowsWhatTheSyncWouldDo(t *testing.T) {
	pod := func(annotations, spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {" + annotations + "}}, spec: {" + spec + "}}"
	}
	const (
		sound    = "containers: [{name: a, image: a}]"
		noImage  = "containers: [{name: a}]"
		repeated = "containers: [{name: a, image: a, env: [{name: A}, {name: A}]}]"
		options  = "argocd.argoproj.io/sync-options: "
		secret   = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"
		partial  = "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackCluster, metadata: {name: a}, spec: {}}"
		cronJob  = "{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}}"
	)
	whole := strings.Replace(partial, "spec: {}",
		"spec: {identityRef: {name: b, cloudName: c}, network: {id: 6c90b532-7ba0-418a-a276-5ae55060b5b0}}", 1)
	large := "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: " + strings.Repeat("<", 45000) + "}}"
	clientSide := &apply.Policy{}
	serverSide := &apply.Policy{SyncOptions: []string{"ServerSideApply=true"}}
	for name, test := range map[string]struct {
		object, version string
		policy          *apply.Policy
		// The findings for a sync, and those for a review.
		forSync, forReview string
	}{
		"a wrong type":                    {pod("", sound+", hostPID: 1"), "", nil, "error wrong-type", "error wrong-type"},
		"a wrong type in a recent field":  {pod("", sound+", hostUsers: 1"), "", nil, "warning wrong-type", "error wrong-type"},
		"a wrong type in a deletion hook": {pod("helm.sh/hook: post-delete", sound+", hostPID: 1"), "", nil, "warning wrong-type", "error wrong-type"},
		"a test hook":                     {pod("helm.sh/hook: test", "hostPID: 1"), "", nil, "", ""},

		"a missing field":         {pod("", noImage), "", nil, "warning missing-field", "error missing-field"},
		"what may be a patch":     {pod("", noImage), "", serverSide, "", "warning missing-field"},
		"what is meant as one":    {pod(options+"Validate=false", noImage), "", serverSide, "", ""},
		"a wrong value in one":    {pod(options+"Validate=false", noImage+", dnsPolicy: a"), "", serverSide, "warning unsupported-value", "error unsupported-value"},
		"an unknown field":        {pod("", sound+", extra: 1"), "", clientSide, "warning unknown-field", "warning unknown-field"},
		"the same, server-side":   {pod("", sound+", extra: 1"), "", serverSide, "warning unknown-field", "error unknown-field"},
		"the same, newer cluster": {pod("", sound+", extra: 1"), "1.99.0", serverSide, "warning unknown-field", "warning unknown-field"},

		"a repeated key":             {pod("", repeated), "", nil, "warning duplicate-item", "warning duplicate-item"},
		"a repeated key, by request": {pod(options+"ServerSideApply=true", repeated), "", nil, "warning duplicate-item", "error duplicate-item"},
		"one port for two protocols": {pod("", "containers: [{name: a, image: a, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]}]"), "", serverSide, "", ""},
		"Force, server-side":         {pod(options+"Force=true", sound), "", serverSide, "warning invalid-annotation", "error invalid-annotation"},

		"a label that is overridden": {strings.Replace(whole, "name: a", "name: a, labels: {b: c, b: d}", 1), "", nil, "", "warning repeated-key"},
		"a label that is restated":   {strings.Replace(whole, "name: a", "name: a, labels: {b: c, b: c}", 1), "", nil, "", ""},
		"a forgotten separator":      {secret + secret, "", nil, "error repeated-key", "error repeated-key"},
		"a partial custom resource":  {partial, "", serverSide, "error missing-field", "error missing-field"},
		"the same, meant as a patch": {strings.Replace(partial, "name: a", "name: a, annotations: {"+options+"Validate=false}", 1), "", serverSide, "", "warning missing-field"},

		"a large object":              {large, "", nil, "warning invalid-metadata", "warning invalid-metadata"},
		"a large object, client-side": {large, "", clientSide, "warning invalid-metadata", "error invalid-metadata"},
		"a large object, server-side": {large, "", serverSide, "", ""},
		"a null annotation":           {pod("a: null", sound), "", nil, "warning invalid-metadata", "error invalid-metadata"},

		"a removed API":                 {cronJob, "1.25.0", nil, "error api-not-served", "error api-not-served"},
		"an API that is still there":    {cronJob, "1.24.9", nil, "", ""},
		"a removed API, version unsaid": {cronJob, "", nil, "", "warning api-not-served"},
		"a removed API without types": {"{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: a}}",
			"v1.30.1+k3s1", nil, "error api-not-served", "error api-not-served"},
		"a schema that came later": {"{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: a}, spec: {paused: 1}}",
			"", nil, "warning wrong-type", "error wrong-type"},
	} {
		for forSync, want := range map[bool]string{true: test.forSync, false: test.forReview} {
			opts := validate.Options{ForSync: forSync, KubeVersion: test.version, Policy: test.policy}
			var got []string
			for _, f := range judge(t, parse(t, "a", test.object), opts).Findings {
				got = append(got, fmt.Sprint(f.Severity, " ", f.Code))
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("%s, for a sync %t: got %q, want %q", name, forSync, got, want)
			}
		}
	}
}

func TestVersionThatTheClusterServesStopsNoSync(t *testing.T) {
	const version = "infrastructure.cluster.x-k8s.io/v9"
	objects := parse(t, "a", "{apiVersion: "+version+", kind: OpenStackCluster, metadata: {name: a}}")
	for served, fails := range map[string]bool{"v1": true, version + "/OpenStackCluster": false} {
		result := judge(t, objects, validate.Options{ForSync: true, APIVersions: []string{served}})
		if result.Failed != fails || len(result.Findings) != 1 {
			t.Errorf("with %s: %s", served, lines(result.Findings))
		}
	}
}
