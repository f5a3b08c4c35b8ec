package validate

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Objects judges each object as the API server would on create, and its spec by the spec schema of its kind.
//
// An error means that a source of schemas is missing or broken. No verdict was reached, so it is a fault of the
// settings (exit status 2), whatever the level, unless that is Off.
func Objects(objects []manifest.Object, opts Options) (Result, error) {
	inspection, err := Inspect(objects, opts)
	return opts.Conclude(inspection, finding.Budget{}), err
}

// Inspect is the first half of [Objects], and [Options.Conclude] the second. It asks no origin for a position.
func Inspect(objects []manifest.Object, opts Options) (Inspection, error) {
	if opts.Levels().OfApp() == finding.Off {
		return collect(subjects(objects, &opts), finding.Off), nil
	}
	cases, err := open(objects, opts)
	if err != nil {
		return Inspection{}, err
	}
	if err := pair(cases, opts); err != nil {
		return Inspection{}, err
	}
	if err := validateAll(cases); err != nil {
		return Inspection{}, err
	}
	markDuplicates(cases, kinds.ScopesOf(objects), opts.Namespace)
	return collect(cases, opts.Levels().OfApp()), nil
}

// subject is one object and what has been found about it.
type subject struct {
	manifest.Object
	ref   manifest.Ref
	level finding.Level
	opts  *Options
	// load is shared by the objects of a kind. Its result is kept in kind, unless the level is Off.
	load   func() (*kind, error)
	kind   *kind
	faults []finding.Finding
	// updateFaults do not make the object invalid.
	updateFaults []finding.Finding
	// meant holds, by the path of an unknown field, the fields that it may have been meant to be.
	meant map[string][]manifest.Path
	// checked tells that a schema judged the object.
	checked bool
	// old is the object's earlier self, if the options have any.
	old *subject
}

func subjects(objects []manifest.Object, opts *Options) []subject {
	cases := make([]subject, len(objects))
	for i, object := range objects {
		cases[i] = subject{Object: object, ref: object.Ref(), level: opts.Levels().Of(object), opts: opts}
	}
	return cases
}

// open returns the subjects, each with the means to load its schemas.
func open(objects []manifest.Object, opts Options) ([]subject, error) {
	cluster, err := opts.cluster()
	if err != nil {
		return nil, err
	}
	schemas, err := catalog.Open(catalog.Sources{
		Rendered: objects, Cluster: opts.Neighbours,
		Files: opts.Files, Schemas: opts.Schemas, SchemaDirs: opts.SchemaDirs,
		Fetch: opts.Fetch, KubeVersion: opts.KubeVersion,
	})
	if err != nil {
		return nil, err
	}
	loaders, syncDirs := map[catalog.Query]func() (*kind, error){}, map[string]string{}
	cases := subjects(objects, &opts)
	for i, object := range objects {
		dir := opts.AppDir
		if i < len(opts.Dirs) {
			dir = opts.Dirs[i]
		}
		syncDir, known := syncDirs[dir]
		if !known {
			if syncDir, err = schemas.SyncDir(dir); err != nil {
				return nil, err
			}
			syncDirs[dir] = syncDir
		}
		ref := cases[i].ref
		_, hasSpec := object.Data["spec"].(map[string]any)
		query := catalog.Query{
			GroupVersionKind: schema.GroupVersionKind{Group: ref.Group(), Version: ref.Version(), Kind: ref.Kind},
			SyncDir:          syncDir, SpecOnly: hasSpec && ref.Name != "" && len(object.Data) == 4,
		}
		if loaders[query] == nil {
			loaders[query] = sync.OnceValues(func() (*kind, error) { return loadKind(schemas, query, cluster, opts) })
		}
		cases[i].load = loaders[query]
	}
	return cases, nil
}

// validateAll validates every subject that is not switched off. The error does not depend on timing.
func validateAll(cases []subject) error {
	_, err := parallel.Map(schedule(cases), func(i int) (none struct{}, err error) {
		if cases[i].kind, err = cases[i].load(); err == nil {
			cases[i].create()
			cases[i].updateFaults = cases[i].update()
		}
		return none, err
	})
	return err
}

// schedule puts one object of each kind first, so that the workers load different schemas side by side
// instead of waiting for the same one.
func schedule(cases []subject) []int {
	var first, rest []int
	seen := map[string]bool{}
	for i := range cases {
		switch name := cases[i].ref.Kind; {
		case cases[i].level == finding.Off:
		case seen[name]:
			rest = append(rest, i)
		default:
			first, seen[name] = append(first, i), true
		}
	}
	return append(first, rest...)
}

// collect counts the subjects, and gives each finding its object. A finding about a schema has the app's level.
func collect(cases []subject, level finding.Level) Inspection {
	result := Inspection{Summary: Summary{Objects: len(cases)}}
	var unchecked KindCounts
	var ofSchemas []finding.Finding
	used, seen := map[*kind]bool{}, map[*kind]bool{nil: true}
	for i := range cases {
		s := &cases[i]
		switch {
		case slices.ContainsFunc(s.faults, isError):
			result.Summary.Invalid++
		case s.checked:
			result.Summary.Valid++
		default:
			result.Summary.Unchecked++
			unchecked = append(unchecked, KindCount{s.ref.APIVersion, s.ref.Kind, 1})
		}
		if s.checked && !used[s.kind] {
			result.Schemas, used[s.kind] = append(result.Schemas, s.kind.labels...), true
		}
		for _, f := range slices.Concat(s.faults, s.updateFaults) {
			f.Object, f.Origin, f.Level = new(s.ref), s.Origin, s.level
			result.Findings = append(result.Findings, f)
		}
		if seen[s.kind] {
			continue
		}
		seen[s.kind] = true
		for _, f := range s.kind.ofSchema {
			if f.Level = level; !slices.ContainsFunc(ofSchemas, f.Equal) {
				ofSchemas = append(ofSchemas, f)
			}
		}
	}
	result.Findings, result.UncheckedKinds = append(result.Findings, ofSchemas...), KindCounts(nil).Plus(unchecked)
	return result
}
