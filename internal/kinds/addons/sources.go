package addons

import (
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// Sources returns the Secrets and ConfigMaps from which an addon takes its values or its manifests. Any of them may
// come from outside Git.
func Sources(member *kinds.Member) []kinds.Reference {
	secret, configMap := member.Beside("", "Secret", ""), member.Beside("", "ConfigMap", "")
	var found []kinds.Reference
	switch member.ID.Group {
	case providerGroup:
		for _, list := range []string{"spec.valuesSources[].", "spec.manifestSources[]."} {
			found = append(found, member.References(secret, list+"secret.name")...)
			found = append(found, member.References(configMap, list+"configMap.name")...)
		}
	case fluxGroup, clusterAPIGroup:
		for _, list := range []string{"spec.valuesFrom[]", "spec.resources[]"} {
			for path, ref := range tree.Match(member.Data, list) {
				if tree.Get(ref, "optional") != true {
					to := member.Beside("", tree.Text(ref, "kind"), tree.Text(ref, "name"))
					found = append(found, kinds.Reference{Path: path.Key("name"), To: to})
				}
			}
		}
	}
	return kinds.External(found)
}
