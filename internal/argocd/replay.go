package argocd

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Replay is what a run outside Argo CD knows in place of a cluster and its repositories.
type Replay struct {
	// Root is the local checkout, or "" if there is none.
	Root string
	// Repos maps the URLs of repositories to their checkouts.
	Repos map[string]string
	// Name, Namespace, KubeVersion and APIVersions may be empty. The first two override the Application's own.
	Name, Namespace, KubeVersion string
	APIVersions                  []string
	// ClaimAll is CMP_DISCOVER=all: the plugin also gets a chart or kustomization whose source names no tool.
	ClaimAll bool
}

// Call is one run of the plugin, as Argo CD would start it.
type Call struct {
	// App names the app in messages.
	App string
	// Root and Dir are absolute. Root is "" only for a Local run outside any repository.
	Root, Dir string
	// Environ is what Argo CD would add to the sidecar's environment. The KUBE_* variables are empty, as under
	// the source hydrator, unless the Replay gives them.
	Environ []string
}

// QualifiedName is the name that Argo CD gives a plugin.
func (a Application) QualifiedName() string {
	if a.namespace != "" && a.namespace != controlPlaneNamespace {
		return a.namespace + "_" + a.Name
	}
	return a.Name
}

// Calls returns one call for each source that Argo CD renders, in order. Where Argo CD would not hand a source
// to this plugin, and the plugin cannot stand in for it exactly, the error wraps ErrNotOurs.
func (a Application) Calls(r Replay) ([]Call, error) {
	r.Name, r.Namespace = cmp.Or(r.Name, a.QualifiedName()), cmp.Or(r.Namespace, a.destination)
	var calls []Call
	for i, source := range a.sources {
		if a.multiple && source.Path == "" && source.Chart == "" {
			continue
		}
		call, err := a.call(source, r)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", a, source.field, err)
		}
		if len(a.sources) > 1 {
			call.App = fmt.Sprintf("%s (source %d)", a.Name, i+1)
		}
		calls = append(calls, call)
	}
	if len(calls) == 0 {
		return nil, fmt.Errorf("%s: no source has a path, so Argo CD renders nothing; write `path: .` for a repository's root", a)
	}
	return calls, nil
}

func (a Application) call(source appSource, r Replay) (Call, error) {
	if source.Chart != "" {
		return Call{}, fmt.Errorf("%w: chart %s comes from a Helm repository, not from a checkout", ErrNotOurs, source.Chart)
	}
	root, err := r.checkout(source.RepoURL, a.sources)
	if err != nil {
		// Do not ask for a checkout that would not help.
		return Call{}, cmp.Or(source.Plugin.refuseOtherPlugin(), err)
	}
	if path.IsAbs(source.Path) {
		return Call{}, fmt.Errorf("path %s is absolute, which Argo CD refuses; leave out the leading /", source.Path)
	}
	site, err := openSite(root, filepath.Join(root, source.Path))
	if err != nil {
		return Call{}, fmt.Errorf("path: %w", err)
	}
	defer site.files.Close()
	site.claimed = site.has(".ytt") || r.ClaimAll && site.nativeTool() != "directory"
	return a.replay(source, site, r)
}

// Local returns the call for a directory that no Application describes.
func Local(dir string, r Replay) (Call, error) {
	site, err := openSite(r.Root, dir)
	if err != nil {
		return Call{}, err
	}
	defer site.files.Close()
	site.claimed = true
	r.Name, r.Namespace = cmp.Or(r.Name, filepath.Base(site.absolute)), cmp.Or(r.Namespace, "default")
	source := appSource{Path: ".", TargetRevision: "HEAD"}
	if site.root != "" {
		source.Path, source.RepoURL = site.dir, redact.URL(git.Remotes(site.root)["origin"])
	}
	return Application{Name: r.Name, project: "default"}.replay(source, site, r)
}

// replay follows the repo-server from the point where it has the files.
func (a Application) replay(source appSource, site *appSite, r Replay) (Call, error) {
	tools, err := source.withOverrides(site.files, site.dir, r.Name)
	if err != nil {
		return Call{}, err
	}
	plugin := tools.Plugin
	switch {
	case plugin != nil:
		if err := cmp.Or(plugin.refuseOtherPlugin(), plugin.refuseReferences(a.refs())); err != nil {
			return Call{}, err
		}
		if plugin.Name == "" && !site.claimed && site.nativeTool() == "directory" {
			return Call{}, fmt.Errorf("%w: the plugin has no name, and discovery finds no .ytt, Chart.yaml or kustomization in %s",
				ErrNotOurs, site.dir)
		}
	case len(tools.named()) > 0 || !site.claimed:
		variables, err := a.variables(source, site, r)
		if err != nil {
			return Call{}, err
		}
		if plugin, err = site.standIn(tools, variables, &r); err != nil {
			return Call{}, err
		}
	}
	variables, err := a.variables(source, site, r)
	if err != nil {
		return Call{}, err
	}
	return Call{App: a.Name, Root: site.root, Dir: site.absolute, Environ: variables.environ(plugin)}, nil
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

func (a Application) variables(source appSource, site *appSite, r Replay) (buildVariables, error) {
	if r.KubeVersion != "" {
		parsed, err := version.ParseGeneric(r.KubeVersion)
		if err != nil {
			return nil, fmt.Errorf("%q is not a Kubernetes version such as 1.34.0", r.KubeVersion)
		}
		r.KubeVersion = parsed.String()
	}
	revision := git.Revision(site.root)
	return buildVariables{
		{"ARGOCD_APP_NAME", r.Name},
		{"ARGOCD_APP_NAMESPACE", r.Namespace},
		{"ARGOCD_APP_PROJECT_NAME", a.project},
		{"ARGOCD_APP_REVISION", revision},
		{"ARGOCD_APP_REVISION_SHORT", fmt.Sprintf("%.7s", revision)},
		{"ARGOCD_APP_REVISION_SHORT_8", fmt.Sprintf("%.8s", revision)},
		{"ARGOCD_APP_SOURCE_REPO_URL", source.RepoURL},
		{"ARGOCD_APP_SOURCE_PATH", source.Path},
		{"ARGOCD_APP_SOURCE_TARGET_REVISION", source.TargetRevision},
		{"KUBE_VERSION", r.KubeVersion},
		{"KUBE_API_VERSIONS", strings.Join(slices.Sorted(slices.Values(r.APIVersions)), ",")},
	}, nil
}

// appSite is an app's directory in its checkout.
type appSite struct {
	files          *workspace.Workspace
	root, absolute string
	// dir is the directory's name in files.
	dir string
	// claimed says that discovery gives the directory to this plugin even if the source names no tool.
	claimed bool
}

func openSite(root, dir string) (*appSite, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	site := &appSite{absolute: absolute, files: workspace.Unconfined(filepath.Dir(absolute))}
	if root != "" {
		if site.root, err = filepath.Abs(root); err != nil {
			return nil, err
		}
		if site.files, err = workspace.Confined(site.root); err != nil {
			return nil, err
		}
	}
	relative, _ := filepath.Rel(cmp.Or(site.root, "/"), absolute) // both are absolute
	site.dir = filepath.ToSlash(relative)
	info, err := site.files.Stat(site.dir)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is not a directory", dir)
	}
	if err != nil {
		site.files.Close()
		return nil, err
	}
	return site, nil
}

func (s *appSite) has(base string) bool {
	_, err := s.files.Stat(path.Join(s.dir, base))
	return err == nil
}
