package kinds

import (
	"reflect"
	"slices"
	"sync"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// App is the objects of one app, with the namespace that Argo CD gives to those that name none.
type App struct {
	Name, Namespace string
	Objects         []manifest.Object
	// Levels give each member its Level.
	Levels finding.Levels
	// Policy is nil if the app's Application is not known.
	Policy *apply.Policy
	// Charts gives each member its Chart.
	Charts map[manifest.ID]string
}

// Member is one object of a [Set].
type Member struct {
	manifest.Object
	ID manifest.ID
	// App is the name of the app that renders the object.
	App string
	// Level is that of the findings about the object.
	Level finding.Level
	// Policy is that of its app.
	Policy *apply.Policy
	// Chart is the name of the chart that the object installs, if that has been rendered.
	Chart string
	// Shadows are the objects of earlier apps that have the same ID.
	Shadows []*Member
}

// Is tells whether the member is of that kind.
func (m *Member) Is(group, kind string) bool { return m.ID.Group == group && m.ID.Kind == kind }

// Attach returns a finding as one about the member, with the severity that its Refusal gives.
func (m *Member) Attach(f finding.Finding) finding.Finding {
	f.App, f.Object, f.Origin, f.Level, f.Severity = m.App, new(m.Ref()), m.Origin, m.Level, finding.Warning
	if f.Refusal == finding.Always || f.Refusal == finding.AsNew {
		f.Severity = finding.Error
	}
	return f
}

// AttachAll is [Member.Attach] for several findings.
func (m *Member) AttachAll(faults []finding.Finding) []finding.Finding {
	var findings []finding.Finding
	for _, fault := range faults {
		findings = append(findings, m.Attach(fault))
	}
	return findings
}

// Distinct drops the findings that repeat an earlier one, as those on a template do that several groups use.
// It takes findings that [Member.Attach] has returned.
func Distinct(findings []finding.Finding) []finding.Finding {
	type identity struct {
		object             manifest.Ref
		app, path, message string
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		id := identity{*f.Object, f.App, f.Path.String(), f.Message}
		isRepeat := seen[id]
		seen[id] = true
		return isRepeat
	})
}

// Set is all the objects that are bound for one cluster, from whichever app. A nil Set is empty.
type Set struct {
	members []*Member
	byID    map[manifest.ID]*Member
	byKind  map[groupKind][]*Member
	cache   sync.Map
}

// Cached returns what build works out about a set, or about one member of it, and calls build only the first time.
// The type of the result tells one question from another. The caller must not change the result.
func Cached[T any](s *Set, member *Member, build func() T) T {
	if s == nil {
		return build()
	}
	type question struct {
		member *Member
		result reflect.Type
	}
	once, _ := s.cache.LoadOrStore(question{member, reflect.TypeFor[T]()}, sync.OnceValue(build))
	return once.(func() T)()
}

type groupKind struct{ group, kind string }

// NewSet gathers the objects of the apps. Of two with the same ID it keeps the later, as Argo CD does within an app.
// An object without a name is left out, since nothing can refer to it.
func NewSet(scopes Scopes, apps ...App) *Set {
	set := &Set{byID: map[manifest.ID]*Member{}, byKind: map[groupKind][]*Member{}}
	for _, app := range apps {
		for _, object := range app.Objects {
			if id := scopes.ID(object, app.Namespace); id.Name != "" {
				set.add(Member{
					Object: object, ID: id, App: app.Name, Level: app.Levels.Of(object), Policy: app.Policy, Chart: app.Charts[id],
				})
			}
		}
	}
	return set
}

func (s *Set) add(member Member) {
	if earlier := s.byID[member.ID]; earlier != nil {
		member.Shadows = earlier.Shadows
		if earlier.App != member.App {
			shadow := *earlier
			shadow.Shadows = nil
			member.Shadows = append(member.Shadows, &shadow)
		}
		*earlier = member
		return
	}
	kind := groupKind{member.ID.Group, member.ID.Kind}
	s.members = append(s.members, &member)
	s.byID[member.ID] = &member
	s.byKind[kind] = append(s.byKind[kind], &member)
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
func (s *Set) Get(id manifest.ID) *Member {
	if s == nil {
		return nil
	}
	return s.byID[id]
}

// Resolve returns the member that a reference names, or nil. An empty namespace on either side matches any other:
// the kind may have none, or the app's destination may not be known.
func (s *Set) Resolve(id manifest.ID) *Member {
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
