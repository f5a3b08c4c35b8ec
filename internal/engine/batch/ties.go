package batch

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// referrers are the kinds that the library rewrites to follow the objects that they name. The kinds that replicas
// can name are among them.
var referrers = []string{
	"APIService", "ClusterRole", "ClusterRoleBinding", "CronJob", "DaemonSet", "Deployment", "HorizontalPodAutoscaler",
	"Ingress", "Job", "MutatingWebhookConfiguration", "Node", "PersistentVolume", "PersistentVolumeClaim", "Pod",
	"PodTemplate", "ReplicaSet", "ReplicationController", "Role", "RoleBinding", "Service", "ServiceAccount",
	"StatefulSet", "StorageClass", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
}

// referents are the other kinds that a referrer can name. Those that a generator makes are among them.
var referents = []string{"ConfigMap", "IngressClass", "PriorityClass", "Secret", "ValidatingAdmissionPolicy"}

// traits are what a tree's kustomizations do that can tie objects together.
type traits struct {
	generates, setsNamespace, addsAffix bool
	// merges is set if there is a strategic merge patch, and drops if one of those may delete an object.
	merges, drops bool
	// repeats is set if a file or directory is listed twice.
	repeats bool
	// patched lists what the patches without a target name. Each of those must find exactly one object.
	patched []name
	// inputs are the resolved paths of the files that patches and generators read.
	inputs []string
}

// note adds a kustomization's traits. It reports false if a patch could turn an object into another.
func (t *tree) note(k *kustomization, dir string) bool {
	t.setsNamespace = t.setsNamespace || k.Namespace != ""
	t.addsAffix = t.addsAffix || k.NamePrefix+k.NameSuffix != ""
	annotations := strings.Join(slices.Collect(maps.Keys(k.CommonAnnotations)), " ")
	if !t.noteGenerators(k, dir) || strings.Contains(annotations, ownKey) {
		return false
	}
	patches := slices.Concat(k.Patches, k.PatchesJson6902) //nolint:staticcheck // Deprecated fields still work.
	for _, entry := range k.PatchesStrategicMerge {        //nolint:staticcheck // As above.
		if _, err := Nodes([]byte(entry)); err == nil {
			patches = append(patches, types.Patch{Patch: string(entry)})
		} else {
			patches = append(patches, types.Patch{Path: string(entry)})
		}
	}
	return !slices.ContainsFunc(patches, func(patch types.Patch) bool { return !t.notePatch(patch, dir) })
}

// noteGenerators reports false if a generator's file is not a local one.
func (t *tree) noteGenerators(k *kustomization, dir string) bool {
	var entries []string
	for _, generator := range k.ConfigMapGenerator {
		entries = slices.Concat(entries, generator.FileSources, generator.EnvSources)
	}
	for _, generator := range k.SecretGenerator {
		entries = slices.Concat(entries, generator.FileSources, generator.EnvSources)
	}
	t.generates = t.generates || len(k.ConfigMapGenerator)+len(k.SecretGenerator) > 0
	for _, entry := range entries {
		// A file may be given as key=path.
		parent, base, err := t.CleanedAbs(within(dir, entry[strings.IndexByte(entry, '=')+1:]))
		if err != nil {
			return false
		}
		t.inputs = append(t.inputs, parent.Join(base))
	}
	return true
}

func (t *tree) notePatch(patch types.Patch, dir string) bool {
	text := []byte(strings.TrimSpace(patch.Patch))
	if patch.Path != "" {
		file, content, err := t.load(dir, patch.Path)
		if err != nil {
			return false
		}
		text, t.inputs = content, append(t.inputs, file)
	}
	if patch.Options != nil && *patch.Options != (types.PatchArgs{}) || bytes.Contains(text, []byte(ownKey)) {
		return false
	}
	nodes, err := Nodes(text)
	if err != nil || len(nodes) == 0 {
		return keepsIdentity(text)
	}
	t.merges = true
	for _, node := range nodes {
		t.drops = t.drops || node.Field("$patch") != nil
		if patch.Target == nil {
			t.patched = append(t.patched, name{node.GetKind(), node.GetName()})
		}
	}
	return true
}

// keepsIdentity tells whether a JSON patch leaves alone the fields that name an object.
func keepsIdentity(patch []byte) bool {
	type operation struct {
		Op   string `json:"op"`
		Path string `json:"path"`
		From string `json:"from"`
	}
	var operations []operation
	if yaml.Unmarshal(patch, &operations) != nil {
		return false
	}
	identity := []string{"", "/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/namespace"}
	return !slices.ContainsFunc(operations, func(o operation) bool {
		return slices.Contains(identity, o.Path) || o.Op == "move" && slices.Contains(identity, o.From)
	})
}

// suspects returns the pieces that could be tied, which are the only ones worth parsing before their build. A kind or
// an annotation stands in the text as it is spelt, unless it has an escape or lies in a list, which the library
// decodes.
func (t *tree) suspects() []*piece {
	if t.drops {
		return t.pieces
	}
	words := slices.Concat(t.tiedKinds(), referents, []string{ownKey, `\`, "List"})
	for _, patch := range t.patched {
		if !slices.Contains(words, patch.kind) {
			words = append(words, patch.kind)
		}
	}
	return slices.DeleteFunc(slices.Clone(t.pieces), func(p *piece) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(p.text, []byte(word)) })
	})
}

// mayCollide tells whether two objects could come to have one identity. The library refuses that at once, while
// batches see it only in their results, from which a patch may have dropped one of the two.
func (t *tree) mayCollide() bool {
	seen := map[name]bool{}
	for _, p := range t.pieces {
		for _, object := range p.objects {
			if seen[object] {
				return true
			}
			seen[object] = true
		}
	}
	return t.addsAffix || t.repeats
}

// tiedKinds returns the kinds that are tied whatever other objects there are. The referents may join them.
func (t *tree) tiedKinds() []string {
	kinds := slices.Clone(referrers)
	if t.setsNamespace {
		// The library renames these.
		kinds = append(kinds, "Namespace")
	}
	return kinds
}

// partition sets the pieces that must be built together apart from those that may be built in any company.
func (t *tree) partition() (tied, loose []*piece) {
	tiedKinds := t.tiedKinds()
	if t.generates || slices.ContainsFunc(t.pieces, func(p *piece) bool { return p.holds(referrers) }) {
		tiedKinds = append(tiedKinds, referents...)
	}
	for _, p := range t.pieces {
		if p.holds(tiedKinds) || slices.ContainsFunc(p.objects, t.mayBePatched) {
			tied = append(tied, p)
		} else {
			loose = append(loose, p)
		}
	}
	return tied, loose
}

func (p *piece) holds(kinds []string) bool {
	return slices.ContainsFunc(p.objects, func(object name) bool { return slices.Contains(kinds, object.kind) })
}

// mayBePatched tells whether a patch without a target could name an object, by any name that it has on its way.
func (t *tree) mayBePatched(object name) bool {
	return slices.ContainsFunc(t.patched, func(patch name) bool {
		return patch == object || t.addsAffix && patch.kind == object.kind && strings.Contains(patch.name, object.name)
	})
}
