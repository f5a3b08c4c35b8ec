package validate

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// identityFaults judges apiVersion and kind.
func (k *kind) identityFaults(schemas *catalog.Catalog, syncDir string) ([]finding.Finding, error) {
	isServed := k.serves(k.gvk)
	if k.Other != nil && !k.Other.Advisory {
		// The cluster's own word counts for more than a schema, unless the sync itself replaces the CRD.
		f := k.unknownVersion()
		f.Severity = warningIf(isServed && !k.Rendered)
		return []finding.Finding{f}, nil
	}
	if isServed || k.Rendered {
		return nil, nil
	}
	// If the release is not known, a list of APIs says more than a guess at it.
	faults := kubernetes.NotServed(k.gvk, k.release)
	if faults != nil && (k.release != nil || len(k.served) == 0) {
		return faults, nil
	}
	if k.Other != nil {
		return []finding.Finding{k.unknownVersion()}, nil
	}
	if k.API == nil && k.Spec == nil {
		if faults, err := nearMiss(schemas, k.gvk, syncDir); err != nil || faults != nil {
			return faults, err
		}
	}
	if len(k.served) == 0 {
		return nil, nil
	}
	// Another app may yet install the kind's CRD.
	f := finding.Finding{Code: finding.APINotServed, Path: manifest.Keys("apiVersion"), Severity: finding.Warning,
		Message: "the cluster does not serve " + k.gvk.Kind + " in " + k.gvk.GroupVersion().String()}
	if homes := k.homesOf(k.gvk.Kind); homes != nil {
		f.Hint = "it serves that kind in " + strings.Join(homes, ", ")
	}
	return []finding.Finding{f}, nil
}

func (k *kind) unknownVersion() finding.Finding {
	gvk, other := k.gvk, k.Other
	f := finding.Finding{Code: finding.UnknownVersion, Path: manifest.Keys("apiVersion"), Schema: other.Label,
		Severity: warningIf(other.Advisory),
		Message:  gvk.Kind + " is not known at version " + gvk.Version, Hint: "its CRD serves no version"}
	if len(other.Versions) > 0 {
		f.Hint = "use " + strings.Join(other.Versions, ", ")
	}
	if k.Rendered {
		f.Hint += ", or have that CRD serve " + gvk.Version
	} else if other.Label != catalog.KubernetesLabel {
		f.Hint += ", or supply a CRD that serves " + gvk.Version
	}
	return f
}

// nearMiss looks for a known kind that differs a little in its name or in its group.
func nearMiss(schemas *catalog.Catalog, gvk schema.GroupVersionKind, syncDir string) ([]finding.Finding, error) {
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
			} else if other.Kind == gvk.Kind && nearGroup(gvk.Group, other.Group) &&
				(groups == nil || other.Version == gvk.Version) {
				groups = append(groups, other.GroupVersion().String())
			}
		}
	}
	message := "no schema for " + gvk.Kind + " in " + gvk.GroupVersion().String() + ", so it is unchecked"
	f := finding.Finding{Code: finding.UnknownKind, Severity: finding.Warning, Message: message}
	switch {
	case len(groups) > 0:
		f.Path, f.Hint = manifest.Keys("apiVersion"), "did you mean "+groups[len(groups)-1]+"?"
	case len(names) > 0:
		f.Path, f.Hint = manifest.Keys("kind"), "did you mean "+suggest.Nearest(gvk.Kind, names)+"?"
	default:
		return nil, nil
	}
	return []finding.Finding{f}, nil
}

// near takes no digit for a typo, since that is how kinds such as IPv4Pool and IPv6Pool differ.
func near(written, known string) bool {
	const digits = "0123456789"
	return strings.ContainsAny(written, digits) == strings.ContainsAny(known, digits) &&
		max(len(written)-len(known), len(known)-len(written)) <= 2 && suggest.Nearest(written, []string{known}) != ""
}

// nearGroup is careful, since many groups have a Cluster or a Config. A group without a dot is no CRD's.
func nearGroup(written, known string) bool {
	return written != known && (!strings.Contains(written, ".") || known != "" && near(written, known) ||
		strings.HasSuffix(known, "."+written))
}

func markDuplicates(cases []subject, scopes kinds.Scopes, namespace string) {
	seen := make(map[manifest.ID]*subject, len(cases))
	for i := range cases {
		s := &cases[i]
		if apply.Skipped(s.Object) {
			continue
		}
		id := scopes.ID(s.Object, namespace)
		if s.kind != nil && s.kind.crd() != nil && s.kind.crd().ClusterScoped {
			id.Namespace = ""
		}
		if earlier := seen[id]; earlier != nil && id.Name != "" && s.level != finding.Off {
			name := manifest.Keys("metadata", "name")
			s.faults = append(s.faults, finding.Finding{Code: finding.DuplicateObject, Path: name, Severity: finding.Warning,
				Message: "the same object is also in ", Other: earlier.Origin, Hint: "Argo CD would apply only the last"})
		}
		seen[id] = s
	}
}
