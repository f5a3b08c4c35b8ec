package validate

import (
	"cmp"
	"slices"
	"strings"

	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// identityFaults judges apiVersion and kind. served is Options.APIVersions.
func (k *kind) identityFaults(schemas *catalog.Catalog, syncDir string, served []string) ([]fault, error) {
	isServed, hint := serves(served, k.gvk)
	switch {
	case k.Other != nil && (!k.Other.Kubernetes || !isServed):
		return []fault{unknownVersion(k.gvk, *k.Other)}, nil
	case isServed || k.Rendered:
		return nil, nil
	case k.API == nil && k.Spec == nil:
		if faults, err := nearMiss(schemas, k.gvk, syncDir); err != nil || faults != nil {
			return faults, err
		}
	}
	if len(served) == 0 {
		return nil, nil
	}
	return []fault{{code: codeNotServed, path: manifest.Keys("apiVersion"), warning: true, hint: hint,
		message: "the cluster does not serve " + k.gvk.Kind + " in " + k.gvk.GroupVersion().String()}}, nil
}

// serves tells whether the list has the kind. If not, the hint says what it has instead.
func serves(served []string, gvk kinds.GroupVersionKind) (found bool, hint string) {
	apiVersion := gvk.GroupVersion().String()
	// A list without kinds can only be taken at its word.
	listsKinds := slices.ContainsFunc(served, func(entry string) bool { return strings.HasPrefix(entry, apiVersion+"/") })
	if slices.Contains(served, apiVersion+"/"+gvk.Kind) || !listsKinds && slices.Contains(served, apiVersion) {
		return true, ""
	}
	var instead []string
	for _, entry := range served {
		if other, sameKind := strings.CutSuffix(entry, "/"+gvk.Kind); sameKind {
			instead = append(instead, other)
		}
	}
	if instead == nil {
		return false, ""
	}
	return false, "it serves that kind in " + strings.Join(instead, ", ")
}

func unknownVersion(gvk kinds.GroupVersionKind, other catalog.OtherVersions) fault {
	f := fault{code: codeUnknownVersion, path: manifest.Keys("apiVersion"), schema: other.Label, warning: other.Kubernetes,
		message: gvk.Kind + " is not known at version " + gvk.Version, hint: "its CRD serves no version"}
	if len(other.Versions) > 0 {
		f.hint = "use " + strings.Join(other.Versions, ", ")
	}
	if !other.Kubernetes {
		f.hint += ", or supply a CRD that serves " + gvk.Version
	}
	return f
}

// nearMiss looks for a known kind that differs a little in its name or in its group.
func nearMiss(schemas *catalog.Catalog, gvk kinds.GroupVersionKind, syncDir string) ([]fault, error) {
	var names, groups []string
	for _, name := range schemas.Kinds(syncDir) {
		if name != gvk.Kind && !near(gvk.Kind, name) {
			continue
		}
		known, err := schemas.Versions(name, syncDir)
		if err != nil {
			return nil, err
		}
		for _, other := range known {
			// A spec schema has a kind and no group.
			specOnly := other.Group == "" && other.Version != "v1" && strings.Contains(gvk.Group, ".")
			if other.Kind != gvk.Kind && (other.Group == gvk.Group || specOnly) {
				names = append(names, other.Kind)
			} else if other.Kind == gvk.Kind && nearGroup(gvk.Group, other.Group) && (groups == nil || other.Version == gvk.Version) {
				groups = append(groups, other.GroupVersion().String())
			}
		}
	}
	f := fault{code: codeUnknownKind, warning: true, message: "no schema for " + gvk.Kind + " in " + gvk.GroupVersion().String() + ", so it is unchecked"}
	switch {
	case len(groups) > 0:
		f.path, f.hint = manifest.Keys("apiVersion"), "did you mean "+groups[len(groups)-1]+"?"
	case len(names) > 0:
		f.path, f.hint = manifest.Keys("kind"), "did you mean "+suggest.Nearest(gvk.Kind, names)+"?"
	default:
		return nil, nil
	}
	return []fault{f}, nil
}

func near(written, known string) bool {
	return max(len(written)-len(known), len(known)-len(written)) <= 2 && suggest.Nearest(written, []string{known}) != ""
}

// nearGroup is careful, since many groups have a Cluster or a Config. A group without a dot is no CRD's.
func nearGroup(written, known string) bool {
	return written != known && (!strings.Contains(written, ".") || known != "" && near(written, known) ||
		strings.HasSuffix(known, "."+written))
}

// identity is what makes two objects the same one to Argo CD.
type identity struct{ group, kind, namespace, name string }

func identify(ref manifest.Ref, namespace string) identity {
	return identity{ref.Group(), ref.Kind, cmp.Or(ref.Namespace, namespace), ref.Name}
}

func markDuplicates(cases []subject, namespace string) {
	seen := make(map[identity]*subject, len(cases))
	for i := range cases {
		s := &cases[i]
		id := identify(s.ref, namespace)
		if s.kind != nil && s.kind.crd() != nil && s.kind.crd().ClusterScoped {
			id.namespace = ""
		}
		if earlier := seen[id]; earlier != nil && id.name != "" && s.level != Off {
			name := manifest.Keys("metadata", "name")
			s.faults = append(s.faults, fault{code: codeDuplicateObject, path: name, warning: true,
				message: "the same object is also in ", other: earlier.Origin, hint: "Argo CD would apply only the last"})
		}
		seen[id] = s
	}
}
