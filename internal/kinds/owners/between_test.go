package owners

import (
	"testing"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/test/kindstest"
)

func TestDanglingReferences(t *testing.T) {
	const provider = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: OpenStackCluster, "
	objects := []string{
		"apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: a}, spec: {infrastructureRef: {" +
			provider + "name: lab}}",
		provider + "metadata: {name: lab}, spec: {identityRef: {name: cloud}}",
		"apiVersion: v1, kind: Secret, metadata: {name: cloud}",
	}
	const absent = "names OpenStackCluster/lab, which no checked app renders for this cluster; "
	for _, test := range []struct {
		from, to string
		base     *kinds.Set
		want     string
	}{
		{"metadata: {name: lab}", "metadata: {name: lab, namespace: lab}", nil, ""},
		{"metadata: {name: lab}", "metadata: {name: east-lab}", nil, absent + "did you mean east-lab?"},
		{"metadata: {name: lab}", "metadata: {name: lab, namespace: east}", nil,
			absent + "it is in the namespace east, and not in lab"},
		{"metadata: {name: cloud}", "metadata: {name: other}", nil, ""},
		{"metadata: {name: cloud}", "metadata: {name: other}", kindstest.Set(t, objects...),
			"names Secret/cloud, which this change stops rendering; keep that object, or name another"},
	} {
		got := ""
		for _, f := range Between(test.base, kindstest.Set(t, kindstest.Edited(t, objects, test.from, test.to)...)) {
			got += f.Message + "; " + f.Hint
		}
		if got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", test.to, got, test.want)
		}
	}
}
