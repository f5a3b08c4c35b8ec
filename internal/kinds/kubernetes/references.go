package kubernetes

import (
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// references returns what a workload, an Ingress or a binding cannot do without. Any of it may come from outside Git,
// so only pruning it is a finding.
func references(member *kinds.Member) []kinds.Reference {
	var found []kinds.Reference
	add := func(pattern, group, kind string) {
		for path, name := range tree.Match(member.Data, pattern) {
			if tree.Get(tree.At(member.Data, path[:len(path)-1]), "optional") != true {
				to := manifest.ID{Group: group, Kind: kind, Namespace: member.ID.Namespace, Name: tree.Text(name)}
				found = append(found, kinds.Reference{Path: path, To: to, External: true})
			}
		}
	}
	switch member.ID.Kind {
	case "Pod":
		podReferences("spec.", add)
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job":
		podReferences("spec.template.spec.", add)
	case "CronJob":
		podReferences("spec.jobTemplate.spec.template.spec.", add)
	case "Ingress":
		add("spec.tls[].secretName", "", "Secret")
		add("spec.defaultBackend.service.name", "", "Service")
		add("spec.rules[].http.paths[].backend.service.name", "", "Service")
	case "RoleBinding", "ClusterRoleBinding":
		add("roleRef.name", member.ID.Group, member.Text("roleRef", "kind"))
	}
	return found
}

func podReferences(spec string, add func(pattern, group, kind string)) {
	add(spec+"serviceAccountName", "", "ServiceAccount")
	add(spec+"imagePullSecrets[].name", "", "Secret")
	add(spec+"volumes[].persistentVolumeClaim.claimName", "", "PersistentVolumeClaim")
	add(spec+"volumes[].secret.secretName", "", "Secret")
	add(spec+"volumes[].configMap.name", "", "ConfigMap")
	add(spec+"volumes[].projected.sources[].secret.name", "", "Secret")
	add(spec+"volumes[].projected.sources[].configMap.name", "", "ConfigMap")
	for _, container := range []string{spec + "initContainers[].", spec + "containers[]."} {
		add(container+"envFrom[].secretRef.name", "", "Secret")
		add(container+"envFrom[].configMapRef.name", "", "ConfigMap")
		add(container+"env[].valueFrom.secretKeyRef.name", "", "Secret")
		add(container+"env[].valueFrom.configMapKeyRef.name", "", "ConfigMap")
	}
}
