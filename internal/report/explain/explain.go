// Package explain shows the schema that would judge a kind: as text, as an API reference, or for an editor.
package explain

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	kinds "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/argocdcmp/argocd-cmp/internal/kinds/catalog"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/sys/suggest"
)

// Format is an output format.
type Format string

// The formats.
const (
	Text       Format = "text"
	Markdown   Format = "markdown"
	JSONSchema Format = "json-schema"
)

// Formats returns the names of the formats.
func Formats() []string { return []string{string(Text), string(Markdown), string(JSONSchema)} }

// Request names what to explain.
type Request struct {
	// Target is KIND[.FIELD...]. The kind's case does not count.
	Target string
	// APIVersion is a version, with or without its group. The default is the one that Kubernetes would prefer.
	APIVersion string
	Sources    catalog.Sources
	// Dir is the name in Sources.Files at which the search for schema/openstack-sync starts.
	Dir string
}

func (r Request) open() (schemas *catalog.Catalog, syncDir string, err error) {
	if schemas, err = catalog.Open(r.Sources); err == nil {
		syncDir, err = schemas.SyncDir(r.Dir)
	}
	return schemas, syncDir, err
}

// Subject is a kind, or one of its fields.
type Subject struct {
	gvk kinds.GroupVersionKind
	// others are the kind's other API versions.
	others []string
	labels []string
	// path is empty for the kind itself.
	path    string
	outline catalog.Outline
}

// Find loads the schemas of a kind. Every error is a fault of the request.
func Find(request Request) (Subject, error) {
	schemas, syncDir, err := request.open()
	if err != nil {
		return Subject{}, err
	}
	fields := strings.Split(request.Target, ".")
	known, err := schemas.Versions(fields[0], syncDir)
	if err != nil {
		return Subject{}, err
	}
	if len(known) == 0 {
		if nearest := suggest.Nearest(fields[0], schemas.Kinds(syncDir)); nearest != "" {
			return Subject{}, fmt.Errorf("no schema for the kind %q; did you mean %s?", fields[0], nearest)
		}
		return Subject{}, fmt.Errorf("no schema for the kind %q; name its CRD with --schemas", fields[0])
	}
	var subject Subject
	if err := subject.choose(known, request.APIVersion); err != nil {
		return Subject{}, err
	}
	match, err := schemas.Find(catalog.Query{GroupVersionKind: subject.gvk, SyncDir: syncDir})
	if err != nil {
		return Subject{}, err
	}
	if match.API == nil && match.Spec == nil {
		return Subject{}, errors.New(subject.gvk.Kind + " is not served at " + apiVersion(subject.gvk))
	}
	if match.API != nil {
		subject.labels = []string{match.API.Label}
	}
	if match.Spec != nil {
		subject.labels = slices.Compact(append(subject.labels, match.Spec.Label))
	}
	subject.outline = match.Outline()
	err = subject.descend(fields[1:])
	return subject, err
}

func apiVersion(gvk kinds.GroupVersionKind) string { return gvk.GroupVersion().String() }

func (s *Subject) choose(known []kinds.GroupVersionKind, wanted string) error {
	slices.SortStableFunc(known, func(a, b kinds.GroupVersionKind) int {
		return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
	})
	chosen := slices.IndexFunc(known, func(gvk kinds.GroupVersionKind) bool {
		return wanted == "" || wanted == gvk.Version || wanted == apiVersion(gvk) || gvk.Version == ""
	})
	for i, gvk := range known {
		if i != chosen && gvk.Version != "" {
			s.others = append(s.others, apiVersion(gvk))
		}
	}
	if chosen < 0 {
		return fmt.Errorf("no schema for %s at %q; there is one at %s", known[0].Kind, wanted, strings.Join(s.others, ", "))
	}
	s.gvk = known[chosen]
	return nil
}

// descend goes down to a field. A list or a map is passed through to what it holds.
func (s *Subject) descend(fields []string) error {
	for _, written := range fields {
		name, _, _ := strings.Cut(written, "[")
		known := inside(s.outline).Properties
		field, found := known[name]
		if !found {
			problem := fmt.Sprintf("%s has no field %q", s.name(), name)
			if nearest := suggest.Nearest(name, slices.Collect(maps.Keys(known))); nearest != "" {
				problem += "; did you mean " + nearest + "?"
			}
			return errors.New(problem)
		}
		s.outline, s.path = field, strings.TrimPrefix(s.path+"."+name, ".")
	}
	return nil
}

func (s Subject) name() string { return strings.TrimSuffix(s.gvk.Kind+"."+s.path, ".") }

// Write writes the subject in a format.
func (s Subject) Write(w io.Writer, format Format) error {
	var text string
	switch format {
	case JSONSchema:
		return s.writeJSONSchema(w)
	case Markdown:
		text = s.markdown()
	case Text:
		text = s.text()
	default:
		return fmt.Errorf("%q is not a format; use one of %s", format, strings.Join(Formats(), ", "))
	}
	_, err := io.WriteString(w, report.PrintableLines(text))
	return err
}
