package kinds

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// ID is what makes two objects the same one to a cluster. Namespace is empty for a kind that has none.
type ID struct{ Group, Kind, Namespace, Name string }

// String returns Kind/name.
func (id ID) String() string { return id.Kind + "/" + id.Name }

// App is the objects of one app, with the namespace that Argo CD gives to those that name none.
type App struct {
	Name, Namespace string
	Objects         []manifest.Object
}

// Member is one object of a [Set].
type Member struct {
	manifest.Object
	ID ID
	// App is the name of the app that renders the object.
	App string
	// Shadows are the objects of earlier apps that have the same ID.
	Shadows []*Member
}

// Is tells whether the member is of that kind.
func (m *Member) Is(group, kind string) bool { return m.ID.Group == group && m.ID.Kind == kind }

// Set is all the objects that are bound for one cluster, from whichever app. A nil Set is empty.
type Set struct {
	members []*Member
	byID    map[ID]*Member
	byKind  map[groupKind][]*Member
}

type groupKind struct{ group, kind string }

// NewSet gathers the objects of the apps. Of two with the same ID it keeps the later, as Argo CD does within an app.
// An object without a name is left out, since nothing can refer to it.
func NewSet(apps ...App) *Set {
	set := &Set{byID: map[ID]*Member{}, byKind: map[groupKind][]*Member{}}
	declared := clusterScopedCustomKinds(apps)
	for _, app := range apps {
		for _, object := range app.Objects {
			ref := object.Ref()
			id := ID{Group: ref.Group(), Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, app.Namespace), Name: ref.Name}
			builtIn := yaml.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}
			if declared[groupKind{id.Group, id.Kind}] || openapi.IsCertainlyClusterScoped(builtIn) {
				id.Namespace = ""
			}
			if id.Name != "" {
				set.add(Member{Object: object, ID: id, App: app.Name})
			}
		}
	}
	return set
}

func (s *Set) add(member Member) {
	if earlier := s.byID[member.ID]; earlier != nil {
		member.Shadows = earlier.Shadows
		if earlier.App != member.App {
			member.Shadows = append(member.Shadows, &Member{Object: earlier.Object, ID: earlier.ID, App: earlier.App})
		}
		*earlier = member
		return
	}
	kind := groupKind{member.ID.Group, member.ID.Kind}
	s.members = append(s.members, &member)
	s.byID[member.ID] = &member
	s.byKind[kind] = append(s.byKind[kind], &member)
}

func clusterScopedCustomKinds(apps []App) map[groupKind]bool {
	found := map[groupKind]bool{}
	for _, app := range apps {
		for _, object := range app.Objects {
			if object.Text("kind") == "CustomResourceDefinition" && object.Text("spec", "scope") == "Cluster" {
				found[groupKind{object.Text("spec", "group"), object.Text("spec", "names", "kind")}] = true
			}
		}
	}
	return found
}

// All returns the members in the order in which they were given. The caller must not change the list.
func (s *Set) All() []*Member {
	if s == nil {
		return nil
	}
	return s.members
}

// OfKind returns the members of one kind, in the order of [Set.All].
func (s *Set) OfKind(group, kind string) []*Member {
	if s == nil {
		return nil
	}
	return slices.Clip(s.byKind[groupKind{group, kind}])
}

// Get returns the member with that ID, or nil.
func (s *Set) Get(id ID) *Member {
	if s == nil {
		return nil
	}
	return s.byID[id]
}

// Resolve returns the member that a reference names, or nil. An empty namespace on either side matches any other:
// the kind may have none, or the app's destination may not be known.
func (s *Set) Resolve(id ID) *Member {
	if member := s.Get(id); member != nil {
		return member
	}
	for _, member := range s.OfKind(id.Group, id.Kind) {
		if member.ID.Name == id.Name && (member.ID.Namespace == "" || id.Namespace == "") {
			return member
		}
	}
	return nil
}
