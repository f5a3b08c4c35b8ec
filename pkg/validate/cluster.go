package validate

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
)

// cluster is what the options say about the cluster. What is not known is nil.
type cluster struct {
	release *version.Version
	// served is Options.APIVersions.
	served []string
}

func (o Options) cluster() (cluster, error) {
	if o.KubeVersion == "" {
		return cluster{served: o.APIVersions}, nil
	}
	release, err := version.ParseGeneric(o.KubeVersion)
	if err != nil {
		return cluster{}, fmt.Errorf("the Kubernetes version %q is not a version such as 1.34.0", o.KubeVersion)
	}
	return cluster{release: release, served: o.APIVersions}, nil
}

// serves tells whether the list of APIs has the kind.
func (c cluster) serves(gvk schema.GroupVersionKind) bool {
	apiVersion := gvk.GroupVersion().String()
	// A list without kinds can only be taken at its word.
	listsKinds := slices.ContainsFunc(c.served, func(entry string) bool {
		return strings.HasPrefix(entry, apiVersion+"/")
	})
	return slices.Contains(c.served, apiVersion+"/"+gvk.Kind) || !listsKinds && slices.Contains(c.served, apiVersion)
}

// homesOf returns the API versions, of any group, in which the list has a kind of that name.
func (c cluster) homesOf(kind string) []string {
	var homes []string
	for _, entry := range c.served {
		if apiVersion, sameKind := strings.CutSuffix(entry, "/"+kind); sameKind {
			homes = append(homes, apiVersion)
		}
	}
	return homes
}

// versionsOf returns the versions in which the list has the kind.
func (c cluster) versionsOf(kind schema.GroupKind) []string {
	var versions []string
	for _, entry := range c.served {
		name, inGroup := strings.CutPrefix(entry, kind.Group+"/")
		name, _, _ = strings.Cut(name, "/")
		if inGroup && !slices.Contains(versions, name) && c.serves(kind.WithVersion(name)) {
			versions = append(versions, name)
		}
	}
	return versions
}
