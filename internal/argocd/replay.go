package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// Replay is what a run outside Argo CD knows in place of a cluster and its repositories.
type Replay struct {
	Repositories
	// Name, Namespace, KubeVersion and APIVersions may be empty. The first two override the Application's own.
	Name, Namespace, KubeVersion string
	APIVersions                  []string
	// Discover is the sidecar's CMP_DISCOVER.
	Discover detect.Mode
	// KustomizeBuildOptions is that setting of argocd-cm, or nil if it is not known.
	KustomizeBuildOptions *string
}

// Call is one render, as Argo CD would start it.
type Call struct {
	// Root and Dir are absolute. Root is "" only for a Local run outside any repository.
	Root, Dir string
	// Label stands before the names of the files, if they were fetched.
	Label string
	// Environ is what Argo CD would add to the sidecar's environment. The KUBE_* variables are empty, as under
	// the source hydrator, unless the Replay gives them.
	Environ []string
	// Native is set for a source that Argo CD renders without the plugin. Environ then holds, as parameters,
	// those of its options that the plugin has too.
	Native *native.Source
	// ValueFiles is such a source's helm.valueFiles. They are no parameter, since a plugin's paths cannot start with $.
	ValueFiles []string
}

// Calls returns one call for each source that Argo CD renders, in order. An error is a *Skipped or a *manifest.Error.
func (a Application) Calls(r Replay) ([]Call, error) {
	r.Name, r.Namespace = cmp.Or(r.Name, a.QualifiedName()), cmp.Or(r.Namespace, a.Destination.Namespace)
	var calls []Call
	for _, source := range a.sources {
		if a.multiple && source.Path == "" && source.Chart == "" {
			continue
		}
		call, err := a.call(source, r)
		if err != nil {
			return nil, a.Fault(source.field, err)
		}
		calls = append(calls, call)
	}
	if len(calls) == 0 {
		return nil, a.Fault(nil, errors.New(
			"no source has a path, so Argo CD renders nothing; write `path: .` for a repository's root"))
	}
	return calls, nil
}

func (a Application) call(source appSource, r Replay) (Call, error) {
	checkout, dir, err := a.files(source, r)
	if err != nil {
		// Do not ask for files that would not help.
		return Call{}, cmp.Or(source.Plugin.skipOther(), err)
	}
	site, err := openSite(checkout, filepath.Join(checkout.Root, dir))
	if err != nil {
		return Call{}, fmt.Errorf("path: %w", err)
	}
	defer site.files.Close()
	if source.toolSections, err = source.withOverrides(site.files, site.dir, r.Name); err != nil {
		return Call{}, err
	}
	claimed := cmp.Or(r.Discover, detect.Plugin).Claims(site.markers, source.Plugin != nil)
	switch {
	case source.Plugin != nil:
		if err := cmp.Or(source.Plugin.skipOther(), source.Plugin.refuseReferences(a.refs())); err != nil {
			return Call{}, err
		}
		if !claimed {
			err = source.Plugin.unclaimed(r.Discover, site)
		}
	case len(source.named()) > 0 || !claimed:
		return a.nativeCall(source, site, r)
	}
	if err != nil {
		return Call{}, err
	}
	return a.pluginCall(source, site, r)
}

// files returns the checkout that holds a source, and the source's directory in it.
func (a Application) files(source appSource, r Replay) (checkout Checkout, dir string, err error) {
	switch {
	case !source.isGit():
		checkout, err = r.hostedChart(source.SourceAddress)
		return checkout, ".", err
	case path.IsAbs(source.Path):
		return checkout, "", fmt.Errorf("path %s is absolute, which Argo CD refuses; leave out the leading /",
			source.Path)
	}
	checkout, err = r.checkout(source, a.sources)
	return checkout, source.Path, err
}

// Local returns the call for a directory that no Application describes.
func Local(dir string, r Replay) (Call, error) {
	site, err := openSite(userCheckout(r.Root), dir)
	if err != nil {
		return Call{}, err
	}
	defer site.files.Close()
	// In an Application's name, what stands before an underscore is its namespace.
	r.Name = cmp.Or(r.Name, strings.ReplaceAll(filepath.Base(site.absolute), "_", "-"))
	r.Namespace = cmp.Or(r.Namespace, "default")
	source := appSource{SourceAddress: SourceAddress{Path: ".", TargetRevision: "HEAD"}}
	if site.Root != "" {
		source.Path, source.RepoURL = site.dir, redact.URL(git.Remotes(site.Root)["origin"])
	}
	if source.toolSections, err = source.withOverrides(site.files, site.dir, r.Name); err != nil {
		return Call{}, err
	}
	app := Application{Name: r.Name, Project: "default"}
	if source.Plugin == nil && len(source.named()) > 0 {
		return app.nativeCall(source, site, r)
	}
	if source.Plugin != nil {
		if err := cmp.Or(source.Plugin.skipOther(), source.Plugin.refuseReferences(app.refs())); err != nil {
			return Call{}, err
		}
	}
	return app.pluginCall(source, site, r)
}

func (a Application) pluginCall(source appSource, site *appSite, r Replay) (Call, error) {
	variables, err := a.variables(source, site, r)
	if err != nil {
		return Call{}, err
	}
	return Call{Root: site.Root, Dir: site.absolute, Label: site.Label, Environ: variables.environ(source.Plugin)}, nil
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
	kubeVersion, err := plainKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, err
	}
	return buildVariables{
		{"ARGOCD_APP_NAME", r.Name},
		{"ARGOCD_APP_NAMESPACE", r.Namespace},
		{"ARGOCD_APP_PROJECT_NAME", a.Project},
		{"ARGOCD_APP_REVISION", site.Revision},
		{"ARGOCD_APP_REVISION_SHORT", fmt.Sprintf("%.7s", site.Revision)},
		{"ARGOCD_APP_REVISION_SHORT_8", fmt.Sprintf("%.8s", site.Revision)},
		{"ARGOCD_APP_SOURCE_REPO_URL", source.RepoURL},
		{"ARGOCD_APP_SOURCE_PATH", source.Path},
		{"ARGOCD_APP_SOURCE_TARGET_REVISION", source.TargetRevision},
		{"KUBE_VERSION", kubeVersion},
		{"KUBE_API_VERSIONS", strings.Join(slices.Sorted(slices.Values(r.APIVersions)), ",")},
	}, nil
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
