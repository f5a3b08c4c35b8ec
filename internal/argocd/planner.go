package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// App is what Argo CD would render for one Application. It is plain data, so it can be handed to another process.
type App struct {
	Name    string
	Sources []render.Source
	// Served is all that the cluster serves, or nil if that is not known.
	Served []string
	// Policy is how the Application applies its objects, or nil if there is no Application.
	Policy *apply.Policy
}

// Ignore returns the rules of all sources.
func (a App) Ignore() (rules []string) {
	for _, source := range a.Sources {
		rules = append(rules, source.Ignore...)
	}
	return rules
}

// UnknownAPIs returns those of some APIs that the cluster may have from outside Git: nothing is known of their groups.
func (a App) UnknownAPIs(apis []string) []string {
	return lists.Filter(apis, func(api string) bool {
		group, _, _ := strings.Cut(api, "/")
		isOfGroup := func(known string) bool { return strings.HasPrefix(known, group+"/") }
		return len(a.Served) == 0 && strings.Contains(group, ".") &&
			!slices.ContainsFunc(a.Sources[0].Facts.APIVersions, isOfGroup)
	})
}

// WithAPIs returns the app for a cluster that has some more APIs.
func (a App) WithAPIs(apis ...string) App {
	a.Sources = slices.Clone(a.Sources)
	for i, source := range a.Sources {
		a.Sources[i].Facts.APIVersions = slices.Concat(source.Facts.APIVersions, apis)
	}
	return a
}

// Planner turns Applications and directories into the sources that Argo CD would render. It holds what a run
// knows in place of Argo CD and its clusters, and is plain data.
type Planner struct {
	Repositories `json:"-"`
	// Variables are the process's own.
	Variables Environment `json:"-"`
	// Discover is the sidecar's CMP_DISCOVER.
	Discover detect.Mode
	// ArgoCD is what is known about the instance.
	ArgoCD Config
	// Plugins holds the tool that each of some other plugins only wraps, by the plugin's name.
	Plugins map[string]native.Tool
	// IsNative has a directory rendered in Argo CD's own mode, unless it has .ytt.
	IsNative bool
	// ClusterAPIs are those that the destination is taken to have.
	ClusterAPIs []string `json:"-"`

	// The rest are flags, and may be empty. Name and Namespace replace the Application's own.
	Parameters                   []settings.Parameter
	Env, APIVersions             []string
	Name, Namespace, KubeVersion string
}

// Check finds the faults in the flags alone.
func (p Planner) Check() error {
	if _, err := plainKubeVersion(p.KubeVersion); err != nil {
		return fmt.Errorf("--kube-version: %q is not a version such as 1.34.0", p.KubeVersion)
	}
	_, err := p.withFlags(render.Source{}, nil)
	return err
}

// Flags returns an app whose one source has only what the flags give.
func (p Planner) Flags() App {
	source, _ := p.withFlags(render.Source{}, nil) // Check has reported a fault.
	return App{Sources: []render.Source{source}}
}

// Directory returns the app in a directory of the first checkout, as Argo CD's variables describe it, or else as a
// source with that path would be.
func (p Planner) Directory(ctx context.Context, dir string) (App, error) {
	checkout := p.Checkouts[0]
	parameters, err := p.Variables.Parameters()
	if err != nil {
		return App{}, err
	}
	if p.Variables.FromArgoCD() {
		source := render.Source{Root: checkout.Root, Dir: dir, Facts: p.facts(p.Variables.Facts(render.Facts{}))}
		source, err := p.withFlags(source, parameters)
		return p.app(source.Facts.Name, source), err
	}
	// In an Application's name, what stands before an underscore is its namespace.
	name := strings.ReplaceAll(path.Base(path.Join(checkout.Dir, dir)), "_", "-")
	facts := p.facts(p.Variables.Facts(render.Facts{
		Name: name, Namespace: "default", Project: "default",
		Revision: checkout.Revision, RepoURL: checkout.Origin, Path: dir, TargetRevision: "HEAD",
	}))
	s, err := p.open(Application{}, appSource{}, checkout, dir, facts)
	if err != nil {
		return App{}, err
	}
	defer s.files.Close()
	if parameters != nil {
		s.Plugin = &pluginSection{Parameters: parameters}
	}
	isNative := p.IsNative && !s.markers.Ytt
	source, err := s.source(ctx, s.Plugin != nil || len(s.named()) == 0 && !isNative)
	return p.app(facts.Name, source), err
}

// Application returns the app that an Application describes. An error is a *finding.Failure.
func (p Planner) Application(ctx context.Context, application Application) (App, error) {
	app := p.app(application.Name)
	app.Policy = apply.PolicyOf(application.Object)
	app.Policy.Release = p.ArgoCD.Release
	for _, written := range application.sources {
		if application.multiple && written.Path == "" && written.Chart == "" {
			continue
		}
		source, err := p.source(ctx, application, written)
		if err != nil {
			return App{}, application.Failure(written.field, err)
		}
		app.Sources = append(app.Sources, source)
	}
	if len(app.Sources) == 0 {
		return App{}, application.Failure(manifest.Keys("spec", "sources"), errors.New(
			"no source has a path, so Argo CD renders nothing; write `path: .` for a repository's root"))
	}
	return app, nil
}

func (p Planner) source(ctx context.Context, application Application, written appSource) (render.Source, error) {
	checkout, dir, err := p.filesOf(ctx, written.SourceAddress)
	if err != nil && finding.FailureOf(err, finding.Broken).Cause != finding.Unavailable {
		// Do not ask for files that would not help.
		return render.Source{}, cmp.Or(written.Plugin.skipOther(), err)
	} else if err != nil {
		return render.Source{}, err
	}
	facts := p.facts(render.Facts{
		Name:      application.QualifiedName(p.ArgoCD.Namespace),
		Namespace: application.Destination.Namespace, Project: application.Project,
		Revision: checkout.Revision, RepoURL: written.RepoURL, Path: written.Path, TargetRevision: written.TargetRevision,
	})
	s, err := p.open(application, written, checkout, dir, facts)
	if err != nil {
		return render.Source{}, err
	}
	defer s.files.Close()
	claimed := cmp.Or(p.Discover, detect.Plugin).Claims(s.markers, s.Plugin != nil)
	isNamed := s.Plugin != nil && s.Plugin.Name != "" && p.Discover == detect.Named
	if s.Plugin != nil && !claimed && !isNamed {
		return render.Source{}, cmp.Or(s.Plugin.skipOther(), s.Plugin.refuseReferences(application.refs()), s.unclaimed())
	}
	return s.source(ctx, s.Plugin != nil || claimed && len(s.named()) == 0)
}

func (p Planner) app(name string, sources ...render.Source) App {
	app := App{Name: name, Sources: sources}
	if p.APIVersions == nil {
		app.Served = p.Variables.Facts(render.Facts{}).APIVersions
	} else if p.KnowsAllAPIs() {
		app.Served = p.APIVersions
	}
	return app
}

// KnowsAllAPIs tells a flag that lists all that a cluster serves from one that only adds a few APIs.
func (p Planner) KnowsAllAPIs() bool {
	isCore := func(api string) bool { return api == "v1" || strings.HasPrefix(api, "v1/") }
	return slices.ContainsFunc(p.APIVersions, isCore)
}

// facts lays the flags over an app's own facts.
func (p Planner) facts(facts render.Facts) render.Facts {
	kubeVersion, _ := plainKubeVersion(p.KubeVersion) // Check has reported a fault.
	facts.KubeVersion = cmp.Or(kubeVersion, facts.KubeVersion)
	facts.Name, facts.Namespace = cmp.Or(p.Name, facts.Name), cmp.Or(p.Namespace, facts.Namespace)
	if p.APIVersions != nil || len(facts.APIVersions) == 0 {
		facts.APIVersions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.APIVersions, p.ClusterAPIs))))
	}
	return facts
}

// withFlags completes a source with a plugin's parameters and then the flags. As in the sidecar, the process's own
// plugin.env gives defaults.
func (p Planner) withFlags(source render.Source, parameters []settings.Parameter) (render.Source, error) {
	env := p.Variables.PluginEnv()
	maps.Copy(env, source.Env)
	for _, entry := range p.Env {
		name, value, found := strings.Cut(entry, "=")
		if !found || name == "" {
			return source, errors.New("--env takes NAME=VALUE")
		}
		env[name] = value
	}
	source.Env = env
	return source, settings.Apply(&source.Settings, parameters, p.Parameters)
}

// plainKubeVersion drops a leading v and a vendor's suffix, as Argo CD does.
func plainKubeVersion(written string) (string, error) {
	if written == "" {
		return "", nil
	}
	parsed, err := version.ParseGeneric(written)
	if err != nil {
		return "", fmt.Errorf("%q is not a Kubernetes version such as 1.34.0", written)
	}
	return parsed.String(), nil
}
