package argocd

import (
	"context"
	"errors"
	"fmt"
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

// artifact returns the files of an oci:// source. Its URL names the artifact itself, so chart: means nothing beside it.
func (r Repositories) artifact(ctx context.Context, source SourceAddress) (Checkout, error) {
	if source.TargetRevision == "" {
		return Checkout{}, errors.New("targetRevision is missing, and Argo CD needs it for an OCI artifact")
	}
	unpacked, err := fetch.New(r.Network).Artifact(ctx, source.RepoURL, source.TargetRevision)
	if err != nil {
		err = fmt.Errorf("%s at %s: %w", redact.URL(source.RepoURL), source.TargetRevision, err)
		return Checkout{}, finding.FailureOf(err, finding.Broken)
	}
	return fetched(unpacked), nil
}

// hostedChart returns the unpacked chart of a source that names one.
func (r Repositories) hostedChart(ctx context.Context, source SourceAddress) (Checkout, error) {
	chart := fetch.Chart{Repository: source.RepoURL, Name: source.Chart, Version: source.TargetRevision, IsSource: true}
	if !strings.Contains(source.RepoURL, "://") {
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
