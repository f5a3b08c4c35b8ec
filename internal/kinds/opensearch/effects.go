package opensearch

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func declared() []kinds.Declaration {
	const pace = "one at a time, each once the cluster is healthy"
	changed := []kinds.Outcome{
		{
			Fields: "general.version", Action: kinds.RestartPods,
			Summary: "restarts every node of the OpenSearch cluster NAME", Note: pace + "; an upgrade cannot be undone",
		},
		{
			Fields: kinds.Under("general", `image imagePullPolicy imagePullSecrets defaultRepo vendor command httpPort
				serviceAccount serviceName setVMMaxMapCount additionalConfig additionalVolumes pluginsList keystore grpc
				podSecurityContext securityContext hostAliases hostNetwork opensearchHome monitoring.enable
				monitoring.pluginUrl`) + "initHelper security.tls" +
				kinds.Under("nodePools[]", `resources jvm roles tolerations nodeSelector affinity topologySpreadConstraints
				labels annotations env priorityClassName probes additionalConfig sidecarContainers initContainers`),
			Action: kinds.RestartPods, Summary: "restarts nodes of the OpenSearch cluster NAME", Note: pace,
		},
		{
			Fields: "nodePools[].persistence.emptyDir nodePools[].persistence.hostPath", Action: kinds.DeleteData,
			Summary: "may lose data of the OpenSearch cluster NAME", Uncertain: true,
			Note: "the pool's nodes start again on other storage",
		},
		{Fields: "dashboards", Action: kinds.RestartPods, Summary: "changes the dashboards of the OpenSearch cluster NAME"},
		{
			Fields: kinds.Under("security.config", "securityConfigSecret adminSecret adminCredentialsSecret"),
			Action: kinds.ChangeAccess, Summary: "changes the users and roles of the OpenSearch cluster NAME",
		},
	}
	return []kinds.Declaration{
		{Group: group, Kind: clusterKind, Changed: changed},
		{Group: oldGroup, Kind: clusterKind, Changed: changed},
	}
}

// effects returns the clusters that are deleted, and the pools that go or shrink.
func effects(before, after *kinds.Set) []kinds.Effect {
	var found []kinds.Effect
	for _, old := range slices.Concat(before.OfKind(group, clusterKind), before.OfKind(oldGroup, clusterKind)) {
		if member := after.Get(old.ID); member != nil {
			found = append(found, lostNodes(old, member)...)
			continue
		}
		effect := kinds.NewEffect(kinds.DeleteData, old, "deletes the OpenSearch cluster "+old.ID.Name)
		effect.Note = "its nodes are deleted too, and with them all data that is on no volume claim"
		successor := old.ID
		successor.Group = group
		if after.Get(successor) != nil {
			effect.Note += ", unless the operator has moved them to the new object in " + group + " by then"
		}
		found = append(found, effect)
	}
	return found
}

func lostNodes(old, member *kinds.Member) []kinds.Effect {
	// The CRD's default for smartScaler applies only within a confMgmt block.
	management := tree.Map(member.Data, "spec", "confMgmt")
	drains := management != nil && management["smartScaler"] != false
	var found []kinds.Effect
	for path, pool := range tree.Match(old.Data, "spec.nodePools[]") {
		name := tree.Text(pool, "component")
		from, _ := tree.Int(pool, "replicas")
		verb, to := "deletes", 0
		reason := kinds.Reason{Label: "component", Object: member.Ref(), Path: path.Key("component"), From: name}
		if path, kept := samePool(member.Object, pool); kept != nil {
			verb = "shrinks"
			to, _ = tree.Int(kept, "replicas")
			reason.Label, reason.Path, reason.From, reason.To = "replicas", path.Key("replicas"), int64(from), int64(to)
		}
		if to >= from {
			continue
		}
		effect := kinds.NewEffect(kinds.DeleteObject, member,
			verb+" the pool "+name+" of the OpenSearch cluster "+member.ID.Name)
		effect.Reasons = []kinds.Reason{reason}
		switch {
		case hasRole(pool, "data") && !drains:
			effect.Action, effect.Uncertain = kinds.DeleteData, to > 0
			effect.Note = "without confMgmt.smartScaler no shard is moved first, so one with no copy elsewhere is lost"
		case hasRole(pool, "master", "cluster_manager") && to == 0:
			effect.Action, effect.Uncertain = kinds.DeleteData, true
			effect.Note = "the cluster's state is lost if that leaves it without a quorum of managers"
		case hasRole(pool, "data"):
			effect.Note = "the operator moves the shards to other nodes first"
		}
		found = append(found, effect)
	}
	return found
}

// samePool returns the pool of another revision that has a pool's name, or nil.
func samePool(other manifest.Object, pool any) (manifest.Path, any) {
	for path, candidate := range tree.Match(other.Data, "spec.nodePools[]") {
		if tree.Text(candidate, "component") == tree.Text(pool, "component") {
			return path, candidate
		}
	}
	return nil, nil
}

func hasRole(pool any, roles ...string) bool {
	return slices.ContainsFunc(tree.List(pool, "roles"), func(role any) bool {
		return slices.Contains(roles, tree.Text(role))
	})
}
