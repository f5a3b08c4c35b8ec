// Package argocd reads what Argo CD sends a plugin, and turns an Application into the sources that it would render.
package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// StockNamespace is where the stock manifests install Argo CD.
const StockNamespace = "argocd"

// Application is an Argo CD Application, read as far as it decides what is rendered and where that goes.
type Application struct {
	// Name and Namespace are the Application's own.
	Name, Namespace string
	Project         string
	Destination     Destination
	Object          manifest.Object

	sources []appSource
	// multiple is true for spec.sources, even with one entry.
	multiple bool
}

// Destination is where an Application's objects go. It names the cluster by Server or by Name.
type Destination struct {
	Server    string `json:"server,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// IsApplication tells whether an object is an Argo CD Application.
func IsApplication(object manifest.Object) bool { return isKind(object, "Application") }

// IsApplicationSet tells whether an object is an Argo CD ApplicationSet.
func IsApplicationSet(object manifest.Object) bool { return isKind(object, "ApplicationSet") }

func isKind(object manifest.Object, kind string) bool {
	return object.Text("kind") == kind && strings.HasPrefix(object.Text("apiVersion"), "argoproj.io/")
}

// NewApplication reads an Application. After an error, the result still has its name and its object.
func NewApplication(object manifest.Object) (Application, *finding.Failure) {
	app := Application{Name: object.Ref().Name, Namespace: object.Ref().Namespace, Object: object}
	var fields struct {
		Metadata struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
		Spec struct {
			Project        string           `json:"project"`
			Destination    Destination      `json:"destination"`
			Source         map[string]any   `json:"source"`
			Sources        []map[string]any `json:"sources"`
			SourceHydrator struct {
				DrySource map[string]any `json:"drySource"`
			} `json:"sourceHydrator"`
		} `json:"spec"`
	}
	if err := Recode(object.Data, &fields); err != nil {
		return app, app.Failure(nil, err)
	}
	if app.Name == "" {
		return app, app.Failure(nil, errors.New("metadata.name is missing"))
	}
	spec := fields.Spec
	app.Project, app.Destination = cmp.Or(spec.Project, "default"), spec.Destination

	field, written := manifest.Keys("spec", "source"), []map[string]any{spec.Source}
	switch {
	case spec.SourceHydrator.DrySource != nil:
		field, written = manifest.Keys("spec", "sourceHydrator", "drySource"), []map[string]any{spec.SourceHydrator.DrySource}
	case len(spec.Sources) > 0:
		written, app.multiple = spec.Sources, true
	case spec.Source == nil:
		return app, app.Failure(nil, errors.New("it has neither spec.source nor spec.sources"))
	}
	for i, data := range written {
		if app.multiple {
			field = manifest.Keys("spec", "sources").Index(i)
		}
		source, err := readSource(data)
		if err != nil {
			return app, app.Failure(field, err)
		}
		// Argo CD's normalisation of spec.sources works on copies, so there an empty section still counts.
		if !app.multiple {
			source.dropEmptySections()
		}
		source.field = field
		app.sources = append(app.sources, source)
	}
	return app, nil
}

// Failure places an error at a field of the Application, or at its top if the path is empty.
func (a Application) Failure(field manifest.Path, err error) *finding.Failure {
	reason := "Application/" + a.Name + ": "
	if len(field) > 0 {
		reason += field.String() + ": "
	}
	inner := finding.FailureOf(err, finding.Broken)
	return &finding.Failure{Field: field, Reason: reason + err.Error(), Cause: inner.Cause, Need: inner.Need}
}

// refs lists the names by which a path could try to reach another source.
func (a Application) refs() []string {
	refs := []string{"values"}
	for _, source := range a.sources {
		if source.Ref != "" {
			refs = append(refs, source.Ref)
		}
	}
	return refs
}

// QualifiedName is the name that an Argo CD in some namespace gives a plugin. That may be empty for the stock one.
func (a Application) QualifiedName(controlPlane string) string {
	if a.Namespace != "" && a.Namespace != cmp.Or(controlPlane, StockNamespace) {
		return a.Namespace + "_" + a.Name
	}
	return a.Name
}

// GitSourcesIn returns all that names a git repository in an Application or an ApplicationSet. A path that is a
// template or a pattern is cut short before that part.
func GitSourcesIn(object manifest.Object) (sources []SourceAddress) {
	manifest.Walk(object.Data["spec"], func(_ manifest.Path, value any) {
		fields, _ := value.(map[string]any)
		var source SourceAddress
		if fields["repoURL"] == nil || Recode(fields, &source) != nil || strings.Contains(source.RepoURL, "{{") {
			return
		}
		for _, key := range []string{"directories", "files"} {
			if pattern, found := manifest.Keys(key).Index(0).Key("path").Get(fields); found {
				source.Path = fmt.Sprint(pattern)
			}
		}
		if i := strings.IndexAny(source.Path, "{*?["); i >= 0 {
			source.Path = path.Dir(source.Path[:i])
		}
		if strings.Contains(source.TargetRevision, "{{") {
			source.TargetRevision = ""
		}
		if source.IsGit() {
			sources = append(sources, source)
		}
	})
	return sources
}

// Sources returns where the Application's sources lie, without any credential.
func (a Application) Sources() []SourceAddress {
	addresses := make([]SourceAddress, len(a.sources))
	for i, source := range a.sources {
		addresses[i] = source.SourceAddress
		addresses[i].RepoURL = redact.URL(source.RepoURL)
	}
	return addresses
}

// RepoURLs returns each source's repository as it is written, with its field.
func (a Application) RepoURLs() iter.Seq2[manifest.Path, string] {
	return func(yield func(manifest.Path, string) bool) {
		for _, source := range a.sources {
			if !yield(source.field.Key("repoURL"), source.RepoURL) {
				return
			}
		}
	}
}
