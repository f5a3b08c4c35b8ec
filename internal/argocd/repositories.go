package argocd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/store"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// gitTimeout is what Argo CD allows one run of git.
const gitTimeout = 90 * time.Second

// Checkout is a repository's or a chart's files on disk.
type Checkout struct {
	workspace.Root
	// Revision is the commit, or the chart's version.
	Revision string

	// The rest is for a checkout of the user's. Clone is its directory with git's data, and Origin that remote's URL.
	Clone, Origin string
	// Remotes maps the repositories that it stands for, by [fetch.RepositoryKey], to the names of their remotes.
	Remotes map[string]string
	// Branches are the revisions beside HEAD that Root stands for. If there are none, it stands for every revision.
	Branches []string
}

// NewCheckout describes a checkout of the user's as the disk has it. It stands for its own remotes.
func NewCheckout(dir string) Checkout {
	remotes := git.Remotes(dir)
	checkout := Checkout{
		Root: workspace.Root{Dir: dir}, Revision: git.Revision(dir),
		Clone: dir, Origin: redact.URL(remotes["origin"]), Remotes: map[string]string{},
	}
	for _, name := range slices.Sorted(maps.Keys(remotes)) {
		// A remote on this disk does not say which repository it is.
		if url := remotes[name]; strings.Contains(url, ":") && !strings.HasPrefix(url, "file:") {
			checkout.Remotes[fetch.RepositoryKey(url)] = name
		}
	}
	return checkout
}

// StandsFor tells whether the checkout is one of a repository.
func (c Checkout) StandsFor(repoURL string) bool {
	_, found := c.Remotes[fetch.RepositoryKey(repoURL)]
	return found
}

// IsAt tells whether Root holds a source's repository at its revision.
func (c Checkout) IsAt(source SourceAddress) bool {
	revision := strings.TrimPrefix(cmp.Or(source.TargetRevision, "HEAD"), "refs/heads/")
	return c.StandsFor(source.RepoURL) &&
		(c.Branches == nil || revision == "HEAD" || slices.Contains(c.Branches, revision))
}

// NormalURL is what Argo CD compares. Unlike [fetch.RepositoryKey], it keeps the protocol and a final slash.
func NormalURL(written string) string {
	written = strings.ToLower(strings.TrimSpace(written))
	user, host, hasUser := strings.Cut(written, "@")
	if hasUser && !strings.ContainsAny(user, "/:") && !strings.Contains(host, "@") {
		written = "ssh://" + strings.Replace(written, ":", "/", 1)
	}
	parsed, err := url.Parse(strings.TrimSuffix(written, ".git"))
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(parsed.String(), "ssh://")
}

// Repositories decides where the files of a source come from.
type Repositories struct {
	// Checkouts are the user's. The first is the one that the command runs in, and a later one wins.
	Checkouts []Checkout
	// Network must have a Store, unless only directories are planned.
	Network fetch.Config
}

// OwnBases returns the user's checkouts by the [fetch.GitBase.Key] of the remote bases that they stand for. After a
// merge, kustomize clones what such a checkout holds. A dry run has none, since it gives what kustomize gives today.
func (r Repositories) OwnBases() map[string]workspace.Root {
	roots := map[string]workspace.Root{}
	for _, own := range r.Checkouts {
		for repository := range own.Remotes {
			for _, branch := range own.Branches {
				roots[repository+" HEAD"], roots[repository+" "+branch] = own.Root, own.Root
			}
		}
	}
	return roots
}

// filesOf returns the checkout that holds a source, and the source's directory in it.
func (r Repositories) filesOf(ctx context.Context, source SourceAddress) (checkout Checkout, dir string, err error) {
	switch {
	case source.Path == "" && source.Chart == "":
		return checkout, "", errNoPath
	case path.IsAbs(source.Path):
		return checkout, "", fmt.Errorf("path %s is absolute, which Argo CD refuses; leave out the leading /", source.Path)
	case source.IsGit():
		checkout, err = r.Checkout(ctx, source)
		return checkout, source.Path, err
	case source.TargetRevision == "":
		return checkout, "", errors.New("targetRevision is missing, and Argo CD needs it for a chart or an OCI artifact")
	case strings.HasPrefix(source.RepoURL, ociScheme):
		// The URL names the artifact itself, so chart: means nothing beside it.
		files, err := fetch.New(r.Network).Artifact(ctx, source.RepoURL, source.TargetRevision)
		if err != nil {
			err = fmt.Errorf("%s at %s: %w", redact.URL(source.RepoURL), source.TargetRevision, err)
		}
		return fetched(files), source.Path, err
	}
	chart := fetch.Chart{Repository: source.RepoURL, Name: source.Chart, Version: source.TargetRevision, IsSource: true}
	if !strings.Contains(source.RepoURL, "://") {
		// This is how Argo CD writes a registry that holds charts.
		chart.Repository = ociScheme + source.RepoURL
	}
	files, err := fetch.New(r.Network).Unpack(ctx, chart)
	if err != nil {
		err = fmt.Errorf("chart %s of %s: %w", chart.Name, redact.URL(chart.Repository), err)
	}
	return fetched(files), ".", err
}

// Checkout returns a git repository at a source's revision: from a checkout of the user's, or else fetched.
func (r Repositories) Checkout(ctx context.Context, source SourceAddress) (Checkout, error) {
	advice := "to use a checkout instead, name it with --repo " + redact.URL(source.RepoURL) + "=DIR"
	for _, own := range slices.Backward(r.Checkouts) {
		if !own.StandsFor(source.RepoURL) {
			continue
		}
		if own.IsAt(source) {
			return own, nil
		}
		if pinned, err := r.pinned(ctx, own, source); pinned.Dir != "" || err != nil {
			return pinned, err
		}
		advice = "the checkout lacks " + source.TargetRevision + " too, so fetch that into it"
		break
	}
	base := fetch.GitBase{
		URL: source.RepoURL, Ref: source.TargetRevision, Ranges: true, TagPrefix: source.TagPrefix,
		Submodules: true, Timeout: gitTimeout,
	}
	if base.Local() || path.IsAbs(base.URL) {
		return Checkout{}, finding.Skip("a path on this machine is never read on a repository's behalf; %s", advice)
	}
	clone, err := fetch.New(r.Network).Clone(ctx, base)
	if err != nil {
		// The client calls every repository a base.
		err = fmt.Errorf("cannot fetch %s: %w; %s", base, errors.Unwrap(err), advice)
	}
	return fetched(clone), err
}

func fetched(files fetch.Checkout) Checkout {
	return Checkout{Root: workspace.Root{Dir: files.Dir, Label: files.Label}, Revision: files.Commit}
}

// pinned returns another revision of a checkout, or nothing if its clone lacks that.
func (r Repositories) pinned(ctx context.Context, own Checkout, source SourceAddress) (Checkout, error) {
	clone, repository := git.In(own.Clone, r.Network.Environ).Offline(), fetch.RepositoryKey(source.RepoURL)
	revision := source.TagPrefix + source.TargetRevision
	return remembered(r, "pinned "+own.Clone+" "+repository+" "+revision, func() Checkout {
		if tag, err := fetch.HighestTag(clone.Tags(ctx), source.TagPrefix, source.TargetRevision); err == nil {
			revision = tag
		}
		commit := clone.Pinned(ctx, own.Remotes[repository], revision)
		if commit == "" {
			return Checkout{}
		}
		tree, err := clone.Export(ctx, commit, r.Network.Store)
		if err != nil {
			// A partial clone has the commit without its files.
			return Checkout{}
		}
		return Checkout{Root: workspace.Root{Dir: tree.Dir, Label: revision + "//", Lacking: tree.Lacking}, Revision: commit}
	})
}

// remembered computes a value once for all processes of the run.
func remembered[T any](r Repositories, key string, compute func() T) (value T, err error) {
	if r.Network.Store == "" {
		return compute(), nil
	}
	text, err := store.At(r.Network.Store).Bytes(key, func() ([]byte, error) { return json.Marshal(compute()) })
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}
