package redact

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Each document's scalars are hidden if they are 4711 or hold "hide", and shown otherwise.
func TestMayShow(t *testing.T) {
	docs, err := manifest.Decode("values.yaml", []byte(`
db: {pw: hide, adminPassword: 4711, port: 5432, url: "postgres://app:hide@db/app"}
webhook: https://hooks.example.com/T0/hide
notify: https://hooks.example.com/T0/hide2HOOK
auth: {enabled: true, username: hide, existingSecret: db-login}
clouds: {openstack: {region: hide}}
env: [{name: DB_PASSWORD, value: hide}, {name: REGION, value: east}]
valueFrom: {secretKeyRef: {name: db, key: password}}
tolerations: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
tls: {key: hide, secretName: web-tls}
args: [--token=hide, --verbose]
image: registry.example.com/web@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
externalNetworkId: 5283f642-8bd8-48b6-8608-fa3006ff4539
machine: {flavor: l3.nano, sshKeyName: ops, ipFamily: ipv4Address, apiVersion: v1beta1}
certManager: {chart: {version: v1.15.0}}
---
apiVersion: v1
kind: Secret
type: Opaque
metadata: {name: db, annotations: {kubectl.kubernetes.io/last-applied-configuration: hide}}
stringData: {name: hide, count: 4711}
`))
	if err != nil {
		t.Fatal(err)
	}
	for _, doc := range docs {
		manifest.Walk(doc.Value, func(at manifest.Path, value any) {
			want := true
			manifest.Walk(value, func(_ manifest.Path, inner any) {
				text, _ := scalarText(inner)
				want = want && text != "4711" && !strings.Contains(text, "hide")
			})
			if got := MayShow(doc.Value, at); got != want {
				t.Errorf("MayShow(%s) = %v", at, got)
			}
		})
	}
}
