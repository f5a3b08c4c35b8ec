// Package pipeline joins the stages: it turns flags and Argo CD's variables into apps, renders them,
// and validates what comes out.
package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline/settings"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// App is one Application. It is plain data, so it can be handed to another process.
type App struct {
	Name    string
	Sources []Source
	// HasStandIns is set if a parent's encrypted value went into the Application, so that it is not the real one.
	HasStandIns bool
}

// Source is one render of an app.
type Source struct {
	// Root is empty outside any repository.
	Root, Dir string
	// Label stands before the names of the files in messages, if they were fetched.
	Label string
	// Native is set for a source that Argo CD renders without the plugin.
	Native   *native.Source
	Settings settings.App
	Facts    render.Facts
	Env      map[string]string
	// Served is all that the cluster serves, or nil if that is not known.
	Served []string
	// Policy is how the Application applies its objects, or nil if there is no Application.
	Policy *apply.Policy
}

// Planner makes apps from what the command was given. Its errors are faults of usage or of a setting.
type Planner struct {
	// Environ is the process's own.
	Environ  []string
	Discover detect.Mode
	// Downloads fetches other repositories and hosted charts. If it is nil, nothing is fetched.
	Downloads argocd.Downloads
	// KustomizeBuildOptions is that setting of argocd-cm, or nil if it is not known.
	KustomizeBuildOptions *string
	// Ancestry is set by Below.
	Ancestry argocd.Ancestry

	// The rest are flags.
	Parameters                             []argocd.Parameter
	Env, Repos, APIVersions                []string
	Name, Namespace, KubeVersion, RepoRoot string
}

// Directory returns the app in a directory, as Argo CD's variables describe it or else as a local run.
func (p Planner) Directory(dir string) (App, error) {
	replay, err := p.replay(dir)
	if err != nil {
		return App{}, err
	}
	if dir, err = workspace.Physical(dir); err != nil {
		return App{}, err
	}
	call := argocd.Call{Root: replay.Root, Dir: dir}
	if !argocd.NewEnvironment(p.Environ).FromArgoCD() {
		if call, err = argocd.Local(dir, replay); err != nil {
			return App{}, err
		}
	}
	source, err := p.source(call, argocd.NewEnvironment(slices.Concat(call.Environ, p.Environ)))
	facts := &source.Facts
	facts.Name, facts.Namespace = cmp.Or(p.Name, facts.Name), cmp.Or(p.Namespace, facts.Namespace)
	facts.KubeVersion = cmp.Or(replay.KubeVersion, facts.KubeVersion)
	if p.APIVersions != nil {
		facts.APIVersions = p.APIVersions
	}
	return App{Name: source.Facts.Name, Sources: []Source{source}}, err
}

// Application returns the app that an Application describes, in the checkout that holds dir.
func (p Planner) Application(application argocd.Application, dir string) (App, error) {
	replay, err := p.replay(dir)
	if err != nil {
		return App{}, err
	}
	calls, err := application.Calls(replay)
	if err != nil {
		return App{}, err
	}
	app := App{Name: application.Name}
	for _, call := range calls {
		// As in the sidecar, the process's own variables are defaults.
		source, err := p.source(call, argocd.NewEnvironment(slices.Concat(p.Environ, call.Environ)))
		if err != nil {
			return App{}, application.Fault(nil, err)
		}
		source.Policy = apply.PolicyOf(application.Object)
		app.Sources = append(app.Sources, source)
	}
	return app, nil
}

// Below returns the planner for the Applications and ApplicationSets that an Application renders.
func (p Planner) Below(application argocd.Application, dir string) Planner {
	replay, _ := p.replay(dir) // the Application's own plan has reported a fault
	p.Ancestry, p.Name, p.Namespace = replay.Below(application), "", ""
	return p
}

// Expand returns the Applications of an ApplicationSet. clusters is nil if they are not known.
func (p Planner) Expand(set manifest.Object, dir string, clusters []appset.Cluster) appset.Result {
	open := func(repoURL, revision, within string) (*workspace.Workspace, error) {
		replay, err := p.replay(dir)
		if err != nil {
			return nil, err
		}
		checkout, err := replay.Open(repoURL, revision, within)
		if err != nil {
			return nil, err
		}
		return workspace.Labelled(checkout.Root, checkout.Label)
	}
	return appset.Expand(set, appset.Inputs{Open: open, Clusters: clusters})
}

// Check finds the faults in the flags alone.
func (p Planner) Check() error {
	_, err := p.replay(".")
	if err == nil {
		_, err = p.source(argocd.Call{}, nil)
	}
	return err
}

// Level returns an app's validation level. For one that has no sources, it is that of the flags.
func (p Planner) Level(app App, standard finding.Level) finding.Level {
	flags, _ := settings.Parse(nil, p.Parameters)
	for _, source := range app.Sources {
		flags = source.Settings
	}
	return cmp.Or(flags.Validation, standard)
}

// Root returns the root of the repository that holds dir, or "" if there is none.
func (p Planner) Root(dir string) (string, error) {
	for _, path := range []string{dir, cmp.Or(p.RepoRoot, dir)} {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return "", fmt.Errorf("%s is not a directory", path)
		}
	}
	if p.RepoRoot != "" {
		return workspace.Physical(p.RepoRoot)
	}
	return workspace.FindRoot(dir)
}

func (p Planner) replay(dir string) (argocd.Replay, error) {
	root, err := p.Root(dir)
	replay := argocd.Replay{
		Repositories: argocd.Repositories{
			Root: root, Given: map[string]string{}, Ancestry: p.Ancestry, Downloads: p.Downloads,
		},
		Name: p.Name, Namespace: p.Namespace, APIVersions: p.APIVersions,
		Discover: p.Discover, KustomizeBuildOptions: p.KustomizeBuildOptions,
	}
	if p.KubeVersion != "" {
		parsed, err := version.ParseGeneric(p.KubeVersion)
		if err != nil {
			return replay, fmt.Errorf("--kube-version: %q is not a version such as 1.34.0", p.KubeVersion)
		}
		replay.KubeVersion = parsed.String()
	}
	for _, entry := range p.Repos {
		url, checkout, found := strings.Cut(entry, "=")
		if !found {
			return replay, errors.New("--repo takes URL=DIR")
		}
		replay.Given[url] = checkout
	}
	return replay, err
}

// isCoreAPI tells a list of all that a cluster serves from one that only adds a few APIs to Helm's.
func isCoreAPI(entry string) bool { return entry == "v1" || strings.HasPrefix(entry, "v1/") }

func (p Planner) source(call argocd.Call, env argocd.Environment) (Source, error) {
	source := Source{
		Root: call.Root, Dir: call.Dir, Label: call.Label, Native: call.Native,
		Facts: env.Facts(), Env: env.PluginEnv(),
	}
	if p.APIVersions == nil {
		source.Served = argocd.NewEnvironment(p.Environ).Facts().APIVersions
	} else if slices.ContainsFunc(p.APIVersions, isCoreAPI) {
		source.Served = p.APIVersions
	}
	for _, entry := range p.Env {
		name, value, found := strings.Cut(entry, "=")
		if !found || name == "" {
			return source, errors.New("--env takes NAME=VALUE")
		}
		source.Env[name] = value
	}
	parameters, err := env.Parameters()
	if err == nil {
		source.Settings, err = settings.Parse(parameters, p.Parameters)
	}
	if source.Settings.HelmValuesFiles == nil {
		source.Settings.HelmValuesFiles = call.ValueFiles
	}
	return source, err
}
