package openstack

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const identityKind = "OpenStackClusterIdentity"

// identity is the place where an object names its credentials for OpenStack.
type identity struct {
	// holder is a Secret, or an OpenStackClusterIdentity that names one.
	holder    kinds.Reference
	cloud     string
	cloudPath manifest.Path
}

func identitiesOf(member *kinds.Member) []identity {
	var found []identity
	holder := func(path manifest.Path, kind string) kinds.Reference {
		to := manifest.ID{Kind: "Secret", Namespace: member.ID.Namespace, Name: tree.Text(tree.At(member.Data, path))}
		if kind == "ClusterIdentity" {
			to = manifest.ID{Group: providerGroup, Kind: identityKind, Name: to.Name}
		}
		return kinds.Reference{Path: path, To: to, External: true}
	}
	for path, ref := range tree.Match(member.Data, "spec.cloudCredentialsRef") {
		secret := holder(path.Key("secretName"), "")
		found = append(found, identity{secret, tree.Text(ref, "cloudName"), path.Key("cloudName")})
	}
	if !strings.HasPrefix(member.ID.Kind, "OpenStack") {
		return found
	}
	for _, root := range []string{"spec.", "spec.template.spec."} {
		for _, block := range []string{"", "bastion.spec.", "bastion.instance."} {
			for path, ref := range tree.Match(member.Data, root+block+"identityRef") {
				cloudPath := path.Key("cloudName")
				if member.Ref().Version() == v1alpha7 {
					cloudPath = path[:len(path)-1].Key("cloudName")
				}
				cloud := tree.Text(tree.At(member.Data, cloudPath))
				found = append(found, identity{holder(path.Key("name"), tree.Text(ref, "type")), cloud, cloudPath})
			}
		}
	}
	return found
}

func references(member *kinds.Member) []kinds.Reference {
	if member.Is(providerGroup, identityKind) {
		return []kinds.Reference{{Path: tree.Path("spec.secretRef.name"), To: secretOf(member), External: true}}
	}
	var found []kinds.Reference
	// The provider waits for an Image that is absent, and reports no error.
	for _, machine := range []string{"spec.", "spec.template.spec.", "spec.bastion.spec."} {
		image := member.Beside("openstack.k-orc.cloud", "Image", "")
		found = append(found, kinds.External(member.References(image, machine+"image.imageRef.name"))...)
		pool := member.Beside(providerGroup, "OpenStackFloatingIPPool", "")
		found = append(found, kinds.External(member.References(pool, machine+"floatingIPPoolRef.name"))...)
	}
	for _, identity := range identitiesOf(member) {
		found = append(found, identity.holder)
	}
	return found
}

// secretOf names the Secret of an OpenStackClusterIdentity.
func secretOf(member *kinds.Member) manifest.ID {
	ref := tree.Get(member.Data, "spec", "secretRef")
	return manifest.ID{Kind: "Secret", Namespace: tree.Text(ref, "namespace"), Name: tree.Text(ref, "name")}
}

// secret returns the Secret with the credentials, or nil if the set lacks it.
func (i identity) secret(set *kinds.Set) *kinds.Member {
	holder := set.Resolve(i.holder.To)
	if holder != nil && holder.ID.Kind == identityKind {
		return set.Resolve(secretOf(holder))
	}
	return holder
}

// clouds returns the entries of a Secret's clouds.yaml. It returns nil for a text that is no such file: that may be
// a placeholder which another tool fills in.
func clouds(secret *kinds.Member) map[string]any {
	var file map[string]any
	if _, text := kinds.SecretValue(secret.Object, "clouds.yaml"); yaml.Unmarshal([]byte(text), &file) != nil {
		return nil
	}
	return tree.Map(file, "clouds")
}

// fault tells whether the Secret, if the set has it, lacks what the identity asks of it. It tells nothing of what
// the Secret has instead.
func (i identity) fault(set *kinds.Set) (finding.Finding, bool) {
	secret := i.secret(set)
	if secret == nil {
		return finding.Finding{}, false
	}
	fault := finding.Finding{Code: finding.DanglingReference, Refusal: finding.Never, Target: &secret.ID}
	if kinds.LacksKey(secret.Object, "clouds.yaml") {
		fault.Path, fault.Message = i.holder.Path, "leads to "+secret.ID.String()+", which has no key clouds.yaml"
		return fault, true
	}
	entries := clouds(secret)
	_, isListed := entries[i.cloud]
	fault.Path, fault.Message = i.cloudPath, "names no cloud in the clouds.yaml of "+secret.ID.String()
	fault.Hint = "use one of the keys under clouds in that file"
	return fault, entries != nil && i.cloud != "" && !isListed
}
