package argocd

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

const ociScheme = "oci://"

// IsGit is false for a source in a Helm repository or an OCI registry.
func (s SourceAddress) IsGit() bool {
	return s.Chart == "" && !strings.HasPrefix(s.RepoURL, ociScheme)
}

// hostedChart returns the unpacked chart of a source that is not in git.
func (r Repositories) hostedChart(ctx context.Context, source SourceAddress) (Checkout, error) {
	chart := fetch.Chart{Repository: source.RepoURL, Name: source.Chart, Version: source.TargetRevision}
	switch {
	case strings.HasPrefix(source.RepoURL, ociScheme):
		// Such a URL names the artifact itself, and Argo CD looks at no chart: beside it.
		if path.Clean(source.Path) != "." {
			return Checkout{}, finding.Skip("it is a directory in an OCI artifact, and cmp pulls only Helm charts")
		}
		chart.Repository, chart.Name = path.Split(strings.TrimSuffix(source.RepoURL, "/"))
		if strings.HasPrefix(chart.Version, "sha256:") {
			chart.Name, chart.Version = chart.Name+"@"+chart.Version, ""
		}
	case !strings.Contains(source.RepoURL, "://"):
		// This is how Argo CD writes a registry that holds charts.
		chart.Repository = ociScheme + source.RepoURL
	}
	if source.TargetRevision == "" {
		return Checkout{}, errors.New("targetRevision is missing, and Argo CD needs it for a chart")
	}
	unpacked, err := fetch.New(r.Network).Unpack(ctx, chart)
	if err != nil {
		err = fmt.Errorf("chart %s of %s: %w", chart.Name, redact.URL(chart.Repository), err)
		return Checkout{}, finding.FailureOf(err, finding.Broken)
	}
	return fetched(unpacked), nil
}
