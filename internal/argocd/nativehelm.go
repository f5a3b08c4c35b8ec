package argocd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/native"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// helmSection is a source's helm: section.
type helmSection struct {
	ReleaseName  string          `json:"releaseName"`
	ValueFiles   []string        `json:"valueFiles"`
	Values       string          `json:"values"`
	ValuesObject json.RawMessage `json:"valuesObject"`
	Parameters   []struct {
		namedValue
		ForceString bool `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
	IgnoreMissingValueFiles bool     `json:"ignoreMissingValueFiles"`
	SkipCrds                bool     `json:"skipCrds"`
	SkipTests               bool     `json:"skipTests"`
	SkipSchemaValidation    bool     `json:"skipSchemaValidation"`
	Namespace               string   `json:"namespace"`
	KubeVersion             string   `json:"kubeVersion"`
	APIVersions             []string `json:"apiVersions"`
	Version                 string   `json:"version"`
	// PassCredentials changes no object. Our credentials and their reach come from repositories.yaml.
	PassCredentials bool `json:"passCredentials"`
}

func (s *site) readHelm(ctx context.Context, source *render.Source) error {
	helm, err := decodeSection[helmSection](native.Helm, s.Helm)
	if err != nil {
		return err
	}
	if v := helm.Version; v != "" && v != "v3" && (v != "v4" || !s.planner.ArgoCD.Release.AtLeast(5)) {
		return fmt.Errorf("helm.version is %q, which Argo CD %s refuses; leave it out", v, s.planner.ArgoCD.Release)
	}
	source.HelmReleaseName, source.HelmValues = helm.ReleaseName, helm.Values
	if object := string(helm.ValuesObject); object != "" && object != "null" {
		source.HelmValues = object
	}
	source.HelmSkipCRDs, source.HelmSkipTests = helm.SkipCrds, helm.SkipTests
	source.HelmIgnoreMissingValuesFiles = helm.IgnoreMissingValueFiles
	source.HelmParameters, source.HelmStringParameters = map[string]string{}, map[string]string{}
	for _, parameter := range helm.Parameters {
		if parameter.ForceString {
			source.HelmStringParameters[parameter.Name] = s.substitute(parameter.Value)
		} else {
			source.HelmParameters[parameter.Name] = s.substitute(parameter.Value)
		}
	}

	options := &source.Native
	options.ReleaseNamespace, options.SkipSchemaValidation = helm.Namespace, helm.SkipSchemaValidation
	options.KubeVersion, options.APIVersions = helm.KubeVersion, helm.APIVersions
	options.Refs, options.FileParameters = map[string]workspace.Root{}, map[string]string{}
	for i, written := range helm.ValueFiles {
		name, err := s.helmPath(ctx, sops.WithoutKey(written), options)
		if err != nil {
			return fmt.Errorf("helm.valueFiles[%d]: %w", i, err)
		}
		if _, err := sops.ParseReference(name); err != nil {
			scheme, _, _ := strings.Cut(name, "://")
			skip := finding.Skip("a plugin of Helm would fetch this %s:// file, and cmp runs none", scheme)
			return fmt.Errorf("helm.valueFiles[%d]: %w", i, skip)
		}
		source.HelmValuesFiles = append(source.HelmValuesFiles, name)
	}
	for i, file := range helm.FileParameters {
		if scheme, _, isURL := strings.Cut(file.Path, "://"); isURL {
			return finding.Skip("cmp takes helm.fileParameters only from a repository, and not from %s://", scheme)
		}
		if options.FileParameters[file.Name], err = s.helmPath(ctx, file.Path, options); err != nil {
			return fmt.Errorf("helm.fileParameters[%d]: %w", i, err)
		}
	}
	return nil
}

// helmPath substitutes the variables in a file's path. If it starts with the $name of another source, that part
// stays, and the source's repository is added to options.
func (s *site) helmPath(ctx context.Context, written string, options *native.Options) (string, error) {
	a := s.application
	if !a.multiple || !strings.HasPrefix(written, "$") {
		return s.substitute(written), nil
	}
	ref, rest, _ := strings.Cut(written, "/")
	isOther := func(s appSource) bool { return s.Ref == "" || "$"+s.Ref != ref }
	named := slices.DeleteFunc(slices.Clone(a.sources), isOther)
	switch {
	case len(named) == 0 || len(a.sources) == 1:
		return "", fmt.Errorf("no other source has `ref: %s`", ref[1:])
	case len(named) > 1:
		return "", fmt.Errorf("%d sources have `ref: %s`", len(named), ref[1:])
	case !named[0].IsGit():
		return "", fmt.Errorf("%s is a chart, and Argo CD can refer only to a git repository", ref)
	}
	checkout, err := s.planner.Checkout(ctx, named[0].SourceAddress)
	if err != nil {
		return "", err
	}
	options.Refs[ref] = checkout.Root
	return ref + "/" + s.substitute(rest), s.checkRevision(named[0].SourceAddress, checkout.Revision)
}

// checkRevision refuses a second revision of a repository, since Argo CD has one checkout of each.
func (s *site) checkRevision(source SourceAddress, commit string) error {
	refuse := func(other string) error {
		return fmt.Errorf("$%s is at revision %s, but another source has the same repository at %s, "+
			"which Argo CD refuses; give both one targetRevision",
			source.Ref, cmp.Or(source.TargetRevision, "HEAD"), cmp.Or(other, "HEAD"))
	}
	if NormalURL(source.RepoURL) == NormalURL(s.facts.RepoURL) && commit != s.facts.Revision {
		return refuse(s.facts.TargetRevision)
	}
	for _, earlier := range s.referred {
		if NormalURL(source.RepoURL) == NormalURL(earlier.RepoURL) && source.TargetRevision != earlier.TargetRevision {
			return refuse(earlier.TargetRevision)
		}
	}
	s.referred = append(s.referred, source)
	return nil
}
