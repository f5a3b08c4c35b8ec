// Package catalog finds the schemas that judge a kind, for validation and for `cmp explain`.
//
// Opening a catalog only indexes its sources. A schema is parsed and compiled when a kind first asks for it.
package catalog

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/openstack"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Sources are the places that come before the built-in schemas, in their order of authority.
type Sources struct {
	// Rendered are objects, of which the CRDs count.
	Rendered []manifest.Object
	Cluster  Cluster
	// Files may be nil. Schemas are names in it.
	Files   Files
	Schemas []string
	// SchemaDirs are paths of the operating system.
	SchemaDirs []string
	// Fetch gets those of Schemas that are URLs, and may be nil. KubeVersion is for the placeholders in them.
	Fetch       Fetch
	KubeVersion string
}

// Catalog is an index of schemas. Once the calls of SyncDir are over, it is safe for concurrent use.
type Catalog struct {
	files  Files
	remote remote
	// providers holds, for a folded kind, whatever may define it, in order of authority.
	providers map[string][]provider
	// spelling gives a folded kind back as it is written.
	spelling map[string]string
	// The spec layer: the app's own schemas, those of each schema/openstack-sync, other sources', and the operator's.
	own, elsewhere, operator specIndex
	nearby                   map[string]specIndex
}

// provider returns what one file or object defines.
type provider func() ([]offer, error)

// offer is one version of a kind in the API layer.
type offer struct {
	kinds.GroupVersionKind
	label string
	// loose is set where only a file's name gave the kind, which then has no case, and perhaps no group.
	loose    bool
	unserved bool
	// final is set for a CRD that the sync itself installs, which leaves the cluster no other version.
	final bool
	// envelope is set for a built-in CRD that leaves spec to the spec layer.
	envelope bool
	// supplied is not set for what is built in. advisory is that of the API.
	supplied, advisory bool
	// load leaves Label and Advisory empty.
	load func() (API, error)
}

func (o offer) defines(kind kinds.GroupKind) bool {
	if o.loose {
		inGroup := o.Group == kind.Group || o.Group == "" && strings.Contains(kind.Group, ".")
		return fold(o.Kind) == fold(kind.Kind) && inGroup
	}
	return o.GroupKind() == kind
}

// API is a schema for a whole object. One of CRD, JSON and Type is set.
type API struct {
	// Label names the schema in messages.
	Label string
	CRD   *CRD
	JSON  *JSONSchema
	// Type is the Go type of one of Kubernetes' own kinds, or one that the kind's owner gives.
	Type reflect.Type
	// Advisory is set for a built-in schema that may not stop a sync, since the cluster may run another release.
	Advisory bool
}

// Match is what the catalog has for one version of a kind.
type Match struct {
	// API and Spec are the two layers. Either may be nil.
	API  *API
	Spec *Spec
	// Other is set instead if the kind is known, but not at this version.
	Other *OtherVersions
	// Rendered tells that a CRD among the rendered objects defines the kind.
	Rendered bool
}

// OtherVersions lists the versions at which a kind is served.
type OtherVersions struct {
	Versions []string
	// Advisory is that of the schemas that have those versions.
	Advisory bool
	Label    string
}

// Open indexes the sources. It fails if one is missing or cannot be read.
func Open(sources Sources) (*Catalog, error) {
	c := &Catalog{
		files: sources.Files, providers: map[string][]provider{}, spelling: map[string]string{},
		own: specIndex{}, elsewhere: specIndex{}, operator: specIndex{}, nearby: map[string]specIndex{},
	}
	c.remote = remote{fetch: sources.Fetch, kubeVersion: sources.KubeVersion}
	for _, object := range slices.Backward(sources.Rendered) {
		// Of two objects with one name, Argo CD applies the last.
		c.addRendered(object, "among these objects")
	}
	if err := c.addCluster(sources.Cluster); err != nil {
		return nil, err
	}
	for _, name := range sources.Schemas {
		if err := c.addOwn(name); err != nil {
			return nil, err
		}
	}
	for _, dir := range sources.SchemaDirs {
		if err := c.addOperators(dir); err != nil {
			return nil, fmt.Errorf("CMP_SCHEMA_DIRS: %w", err)
		}
	}
	for _, builtin := range builtinOffers() {
		c.addOffer(builtin)
	}
	return c, nil
}

func (c *Catalog) add(kind string, p provider) {
	key := fold(kind)
	c.providers[key] = append(c.providers[key], p)
	if known := c.spelling[key]; known == "" || known == key {
		c.spelling[key] = kind
	}
}

func (c *Catalog) addOffer(o offer) {
	c.add(o.Kind, func() ([]offer, error) { return []offer{o}, nil })
}

// Query asks for the schemas of one version of a kind.
type Query struct {
	kinds.GroupVersionKind
	// SyncDir is a result of Catalog.SyncDir.
	SyncDir string
	// SpecOnly promises objects with nothing but apiVersion, kind, metadata and a map as spec. A sync plugin's
	// built-in CRD has nothing to say about those, so it is not loaded.
	SpecOnly bool
}

// Find returns the schemas of a kind.
func (c *Catalog) Find(query Query) (Match, error) {
	match, err := c.findAPI(query.GroupVersionKind, query.SpecOnly)
	if err != nil {
		return Match{}, err
	}
	file, found := c.findSpec(query.GroupVersionKind, query.SyncDir)
	if !found || match.Other != nil && (file.version == "" || match.Rendered) {
		return match, nil
	}
	// A spec schema that names a version vouches for it.
	spec, err := file.load()
	match.Other, match.Spec = nil, &spec
	if err == nil && spec.File != "" && openstack.IsSyncPlugin(query.Group) {
		spec.Credentials, err = credentials()
	}
	return match, err
}

// providersOf ends with Kubernetes' own kinds, which are listed only if the search gets that far.
func (c *Catalog) providersOf(kind string) []provider {
	kubernetes := func() ([]offer, error) { return kubernetesOffers()[fold(kind)], nil }
	return append(slices.Clip(c.providers[fold(kind)]), kubernetes)
}

func (c *Catalog) findAPI(gvk kinds.GroupVersionKind, specOnly bool) (Match, error) {
	var match Match
	for _, provide := range c.providersOf(gvk.Kind) {
		offers, err := provide()
		if err != nil {
			return match, err
		}
		refused := false
		for _, o := range offers {
			if !o.defines(gvk.GroupKind()) {
				continue
			}
			if o.Version == gvk.Version && !o.unserved {
				if o.envelope && specOnly {
					return Match{}, nil
				}
				api, err := o.load()
				api.Label, api.Advisory = o.label, o.advisory
				return Match{API: &api, Rendered: o.final}, err
			}
			if o.loose && o.Group == "" {
				continue
			}
			if match.Other == nil {
				match.Other = &OtherVersions{Label: o.label, Advisory: o.advisory}
			}
			if match.Other.Label != o.label {
				match.Other.Label = ""
			}
			if !o.unserved && !slices.Contains(match.Other.Versions, o.Version) {
				match.Other.Versions = append(match.Other.Versions, o.Version)
			}
			match.Rendered, refused = o.final, refused || o.final || o.Version == gvk.Version
		}
		if refused {
			return match, nil
		}
	}
	if api, err := c.remote.find(gvk); api != nil || err != nil {
		return Match{API: api}, err
	}
	return match, nil
}

// SuppliedVersions returns the versions that the CRDs of a kind serve, leaving out the built-in ones.
func (c *Catalog) SuppliedVersions(kind kinds.GroupKind) []string {
	var versions []string
	for _, provide := range c.providers[fold(kind.Kind)] {
		// Find reports a broken file, if an object needs it.
		offers, _ := provide()
		for _, o := range offers {
			if o.supplied && !o.unserved && o.defines(kind) {
				versions = append(versions, o.Version)
			}
		}
	}
	return versions
}

// Kinds returns the names of the kinds that may have a schema.
func (c *Catalog) Kinds(syncDir string) []string {
	names := maps.Clone(c.spelling)
	for key, offers := range kubernetesOffers() {
		names[key] = offers[0].Kind
	}
	for _, index := range []specIndex{c.own, c.nearby[syncDir], c.operator} {
		for key, files := range index {
			if names[key] == "" {
				names[key] = files[0].kind
			}
		}
	}
	return slices.Sorted(maps.Values(names))
}

// Versions returns each group and version at which a kind has a schema, in order of authority. The name's case
// and hyphens do not count. For a kind with a spec schema alone, the group is empty, and perhaps the version.
func (c *Catalog) Versions(name, syncDir string) ([]kinds.GroupVersionKind, error) {
	var all []offer
	for _, provide := range c.providersOf(name) {
		offers, err := provide()
		if err != nil {
			return nil, err
		}
		all = append(all, offers...)
	}
	var found []kinds.GroupVersionKind
	for _, o := range all {
		if o.loose {
			o.Kind = c.spelling[fold(name)]
		}
		if fold(o.Kind) == fold(name) && !o.unserved && !slices.Contains(found, o.GroupVersionKind) {
			found = append(found, o.GroupVersionKind)
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	for _, index := range []specIndex{c.own, c.nearby[syncDir], c.operator} {
		for _, file := range index[fold(name)] {
			found = append(found, kinds.GroupVersionKind{Version: file.version, Kind: file.kind})
		}
	}
	return found, nil
}

func fold(kind string) string { return strings.ToLower(strings.ReplaceAll(kind, "-", "")) }
