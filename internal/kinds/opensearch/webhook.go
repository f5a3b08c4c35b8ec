package opensearch

import (
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// isJudged tells whether the operator's webhook judges an object. The releases that take the old API group have none.
func isJudged(object manifest.Object) bool {
	ref := object.Ref()
	return ref.Group() == group && ref.Kind == clusterKind
}

// create returns the reasons why the operator's webhook would refuse a new object, and what its controller drops.
func create(object manifest.Object, _ kinds.Server) []finding.Finding {
	if !isJudged(object) {
		return roleFaults(object)
	}
	return slices.Concat(poolNames(object), certificates(object), roleFaults(object))
}

func poolNames(object manifest.Object) []finding.Finding {
	var faults []finding.Finding
	first := map[string]manifest.Path{}
	for path, pool := range tree.Match(object.Data, "spec.nodePools[]") {
		fault := finding.Finding{Code: finding.WebhookNodePool, Path: path.Key("component"), Refusal: finding.AsNew}
		fault.Hint = "the operator names each pool's StatefulSet and Service after it"
		switch name := tree.Text(pool, "component"); {
		case name == "":
			fault.Message = "must not be empty"
		case first[name] != nil:
			fault.Message = "must be unique, but " + first[name].String() + " has the same"
		default:
			first[name] = path
			continue
		}
		faults = append(faults, fault)
	}
	return faults
}

func certificates(object manifest.Object) []finding.Finding {
	var faults []finding.Finding
	refuse := func(path manifest.Path, message, hint string) {
		faults = append(faults, finding.Finding{
			Code: finding.WebhookTLS, Path: path, Message: message, Hint: hint, Refusal: finding.AsNew,
		})
	}
	path := manifest.Keys("spec", "security", "tls")
	layers := tree.At(object.Data, path)
	for _, name := range []string{"transport", "http"} {
		layer := tree.Map(layers, name)
		if layer["enabled"] == true && layer["generate"] != true && tree.Text(layer, "secret", "name") == "" {
			refuse(path.Key(name), "is enabled, but has no certificate", "set generate: true, or name a secret")
		}
	}
	// The operator signs in with an admin certificate: over HTTP from OpenSearch 2, and over transport before.
	name := "http"
	if version, err := semver.NewVersion(object.Text("spec", "general", "version")); err == nil && version.Major() < 2 {
		name = "transport"
	}
	layer := tree.Map(layers, name)
	hasAdmin := object.Text("spec", "security", "config", "adminSecret", "name") != ""
	if faults == nil && layer != nil && layer["enabled"] != false && layer["generate"] != true && !hasAdmin {
		refuse(path.Key(name), "has certificates of your own, so the operator cannot make its admin certificate",
			"name one in spec.security.config.adminSecret, or set generate: true")
	}
	return faults
}

// update returns the reasons why the operator's webhook would refuse a change, and why its controller would stop at it.
func update(before, after manifest.Object, _ kinds.Server) []finding.Finding {
	return slices.Concat(storageClasses(before, after), versionFaults(before, after), diskFaults(before, after))
}

// storageClasses refuses a new storage class for a pool that exists.
func storageClasses(before, after manifest.Object) []finding.Finding {
	if !isJudged(after) {
		return nil
	}
	class := manifest.Keys("persistence", "pvc", "storageClass")
	var faults []finding.Finding
	for path, pool := range tree.Match(after.Data, "spec.nodePools[]") {
		if _, old := samePool(before, pool); old != nil && tree.Text(tree.At(old, class)) != tree.Text(tree.At(pool, class)) {
			faults = append(faults, finding.Finding{
				Code:    finding.ImmutableField,
				Path:    slices.Concat(path, class),
				Message: "cannot change once the pool exists",
				Hint:    "add a pool with the new class, let the shards move, and then remove this one",
			})
		}
	}
	return faults
}

// references returns the Secrets that a cluster reads.
func references(member *kinds.Member) []kinds.Reference {
	var found []kinds.Reference
	for _, pattern := range []string{
		"security.config.adminSecret", "security.config.adminCredentialsSecret", "security.config.securityConfigSecret",
		"security.tls.http.secret", "security.tls.http.caSecret",
		"security.tls.transport.secret", "security.tls.transport.caSecret",
		"dashboards.opensearchCredentialsSecret", "dashboards.tls.secret", "dashboards.tls.caSecret",
		"general.keystore[].secret",
	} {
		found = append(found, member.References(member.Beside("", "Secret", ""), "spec."+pattern+".name")...)
	}
	return found
}
