package addons

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/clusterapi"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// source is a reference to a Secret or a ConfigMap from which an addon takes values or manifests.
type source struct {
	kinds.Reference
	// key is empty if the reference names none.
	key        string
	isOptional bool
}

func sourcesOf(member *kinds.Member) []source {
	var found []source
	// Without a kind, each reference names its own.
	add := func(kind, pattern string) {
		for path, ref := range tree.Match(member.Data, "spec."+pattern) {
			to := member.Beside("", cmp.Or(kind, tree.Text(ref, "kind")), tree.Text(ref, "name"))
			found = append(found, source{
				kinds.Reference{Path: path.Key("name"), To: to, External: true},
				cmp.Or(tree.Text(ref, "key"), tree.Text(ref, "valuesKey")), tree.Get(ref, "optional") == true,
			})
		}
	}
	switch member.ID.Group {
	case providerGroup:
		for _, list := range []string{"valuesSources[]", "manifestSources[]"} {
			add("ConfigMap", list+".configMap")
			add("Secret", list+".secret")
		}
	case fluxGroup:
		add("", "valuesFrom[]")
	case clusterAPIGroup:
		add("", "resources[]")
	case k3sGroup:
		add("Secret", "valuesSecrets[]")
	}
	return found
}

// references returns the sources that an addon cannot do without. Any of them may come from outside Git.
func references(member *kinds.Member) []kinds.Reference {
	var found []kinds.Reference
	for _, source := range sourcesOf(member) {
		if !source.isOptional {
			found = append(found, source.Reference)
		}
	}
	return found
}

// contentsOf returns the keys of a Secret or a ConfigMap, which may be nil.
func contentsOf(member *kinds.Member) map[string]string {
	if member == nil {
		return nil
	}
	data := map[string]string{}
	for _, field := range []string{"data", "stringData"} {
		for key, value := range tree.Map(member.Data, field) {
			if data[key] = tree.Text(value); member.ID.Kind == "Secret" && !sops.IsStandIn(value) {
				_, data[key] = kinds.SecretValue(member.Object, key)
			}
		}
	}
	return data
}

// dataOf returns the keys of a Secret or a ConfigMap beside an addon. An empty Secret is for another tool to fill.
func dataOf(set *kinds.Set, addon *kinds.Member, kind, name string) (map[string]string, error) {
	data := contentsOf(set.Get(addon.Beside("", kind, name)))
	if data == nil || len(data) == 0 && kind == "Secret" {
		return nil, finding.Skip("Git does not have its %s", kind)
	}
	return data, nil
}

// textIn returns one key of a Secret or a ConfigMap.
func textIn(set *kinds.Set, addon *kinds.Member, kind, name, key string) (string, error) {
	data, err := dataOf(set, addon, kind, name)
	if _, found := data[key]; err == nil && !found {
		return "", fmt.Errorf("%s/%s has no key %s", kind, name, key)
	}
	return data[key], err
}

// changedSources returns a reason, with no values, for each key that differs in what the addon reads.
func changedSources(before, after *kinds.Set, member *kinds.Member) []kinds.Reason {
	var reasons []kinds.Reason
	texts := []any{member.Data["spec"]}
	for _, source := range sourcesOf(member) {
		reasons = append(reasons, changedKeys(before.Resolve(source.To), after.Resolve(source.To), source.key)...)
		texts = append(texts, contentsOf(after.Resolve(source.To)))
	}
	// The provider's templates can read the credentials of the cluster's infrastructure, and it watches those too.
	if member.ID.Group == providerGroup && strings.Contains(fmt.Sprint(texts), "cloud_identity") {
		cluster := clusterapi.Find(after, clusterapi.ClusterOf(after, member))
		if cluster != nil && cluster.Infrastructure != nil {
			id := member.Beside("", "Secret", cluster.Derived().Text("spec", "identityRef", "name"))
			reasons = append(reasons, changedKeys(before.Resolve(id), after.Resolve(id), "")...)
		}
	}
	return slices.Concat(reasons, fluxSourceChanges(before, after, member))
}

func changedKeys(old, source *kinds.Member, only string) []kinds.Reason {
	if old == nil || source == nil {
		return nil
	}
	var reasons []kinds.Reason
	from, to := contentsOf(old), contentsOf(source)
	for _, key := range manifest.KeysOf(from, to) {
		at := manifest.Keys("stringData", key)
		if tree.At(source.Data, at) == nil {
			at = manifest.Keys("data", key)
		}
		if (only == "" || key == only) && !sameValues(from[key], to[key]) {
			reasons = append(reasons, kinds.Reason{Label: key + " of " + source.ID.String(), Object: source.Ref(), Path: at})
		}
	}
	return reasons
}

// sameValues looks past comments and layout in a text that is one YAML map.
func sameValues(from, to string) bool {
	var old, values map[string]any
	return from == to || !strings.Contains(from+to, "\n---") && yaml.Unmarshal([]byte(from), &old) == nil &&
		yaml.Unmarshal([]byte(to), &values) == nil && reflect.DeepEqual(old, values)
}
