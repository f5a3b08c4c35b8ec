package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

// Chart names a chart in a remote repository.
type Chart struct {
	// Repository is an https, http or oci URL, @name or alias:name.
	Repository string
	Name       string
	// Version is exact, a range, or empty for the newest release.
	Version string
	// Devel lets an empty Version choose a pre-release.
	Devel bool
	// IsSource tells that an Application names the chart. Unlike Helm, Argo CD counts a tag such as v1.0.0 in a range.
	IsSource bool
}

// source is a chart repository or a registry, seen for one chart.
type source interface {
	resolve(ctx context.Context, version string) (release, error)
	pull(ctx context.Context, r release) ([]byte, error)
}

// Archive is a packed chart.
type Archive struct {
	Data []byte
	// Warning is empty unless there is a doubt about the archive that Helm would pass over.
	Warning string
}

// Chart returns a chart's packed archive. An exact version that is in the cache costs no request.
// An error leaves it to the caller to name the chart.
func (c *Client) Chart(ctx context.Context, chart Chart) (Archive, error) {
	archive, err := c.chart(ctx, chart)
	if err != nil && chart.Version != "" {
		return Archive{}, fmt.Errorf("version %s: %w", chart.Version, err)
	}
	return archive, err
}

func (c *Client) chart(ctx context.Context, chart Chart) (Archive, error) {
	base, err := c.locate(&chart)
	if err != nil {
		return Archive{}, err
	}
	if chart.Version = strings.TrimSpace(chart.Version); chart.Version == "" && chart.Devel {
		chart.Version = ">0.0.0-0"
	}
	if chart.isPinned() {
		for _, version := range []string{c.mirrors.qualify(chart.Version), chart.Version} {
			if data, ok := c.cached(cacheKey(base, chart.Name, version)); ok {
				return Archive{Data: data}, nil
			}
		}
	}
	return c.askRepository(ctx, base, chart)
}

// guardFor asks the host rules about a chart that the cache did not give. The guard has its repository's settings.
func (c *Client) guardFor(base *url.URL, chart Chart) (g guard, err error) {
	switch err := c.rules.reach(endpointOf(base)); {
	case c.rules.offline && chart.isPinned():
		return g, fmt.Errorf("it is not in the cache, and %w", err)
	case c.rules.offline:
		return g, fmt.Errorf("only an exact version is served from the cache, and %w", err)
	case err != nil:
		return g, err
	}
	g = c.guard()
	g.settings, err = c.settingsFor(chart.Repository, base)
	return g, err
}

func (chart Chart) isPinned() bool {
	return isExact(chart.Version) || strings.Contains(chart.Name, "@sha256:")
}

// askRepository learns which release is meant, and downloads it unless the cache has it.
func (c *Client) askRepository(ctx context.Context, base *url.URL, chart Chart) (Archive, error) {
	g, err := c.guardFor(base, chart)
	if err != nil {
		return Archive{}, err
	}
	var from source = indexed{guard: g, base: base, name: chart.Name}
	if base.Scheme == "oci" {
		registry, err := newRegistry(g, base, chart.Name)
		if err != nil {
			return Archive{}, err
		}
		from, registry.takesAnyTag = registry, chart.IsSource
	}
	found, err := from.resolve(ctx, chart.Version)
	if err != nil {
		return Archive{}, err
	}
	if !chart.isPinned() {
		chart.Version = found.Version
	}
	// A registry's tag such as 1 or 1.2 moves with each release.
	mayMove := base.Scheme == "oci" && !chart.isPinned()
	if len(found.URLs) > 0 && c.mirrors.apply(found.URLs[0]) != found.URLs[0] {
		found.URLs[0], chart.Version = c.mirrors.apply(found.URLs[0]), c.mirrors.qualify(chart.Version)
	}
	key := cacheKey(base, chart.Name, chart.Version)
	if data, ok := c.cached(key); ok && !mayMove && found.fitsDigest(data) {
		return Archive{Data: data}, nil
	}
	data, err := from.pull(ctx, found)
	if err != nil {
		return Archive{}, err
	}
	if err := checkArchive(data); err != nil {
		return Archive{}, fmt.Errorf("what %s sent is not a whole chart archive: %w", display(base), err)
	}
	if !found.fitsDigest(data) {
		// It stays out of the cache, so that every render warns until the repository is fixed.
		const doubt = "%s %s does not have the digest that the index of %s lists; " +
			"the index is stale, or the archive was replaced"
		return Archive{Data: data, Warning: fmt.Sprintf(doubt, chart.Name, found.Version, display(base))}, nil
	}
	if !mayMove {
		c.cache.put(key, cacheEntry{hosts: *g.visited, archive: data})
	}
	return Archive{Data: data}, nil
}

// locate returns the URL of a chart's repository, unless the allow-list refuses it. If that has a mirror, the chart is
// changed to the mirror's, so that it does not get the login of a named repository.
func (c *Client) locate(chart *Chart) (*url.URL, error) {
	origin := *chart
	var err error
	if origin.Repository, err = c.RepositoryURL(chart.Repository); err != nil {
		return nil, err
	}
	mirrored := c.mirrors.chart(origin)
	if mirrored != origin {
		*chart = mirrored
	}
	address := mirrored.Repository
	scheme, _, _ := strings.Cut(strings.ToLower(address), "://")
	if !slices.Contains([]string{"https", "http", "oci"}, scheme) {
		const starts = "https://, http://, oci://, alias: or @"
		return nil, fmt.Errorf("repository %q must start with %s", redact.URL(address), starts)
	}
	return c.listedURL(address)
}

// cached holds back an archive that came by way of a host which this run may not reach. Offline, the cache holds only
// what the operator put there, so a private host need not be listed.
func (c *Client) cached(key string) ([]byte, bool) {
	entry, ok := c.cache.get(key)
	return entry.archive, ok && !slices.ContainsFunc(entry.hosts, func(text string) bool {
		text, wasPrivate := strings.CutPrefix(text, privateMark)
		host := parseEndpoint(text)
		if c.rules.offline {
			return c.rules.list(host) != nil
		}
		return c.rules.reach(host) != nil || wasPrivate && !c.rules.trusts(host)
	})
}

// cacheKey covers the URL's userinfo and query, so that one app's token does not unlock a chart for another app.
func cacheKey(base *url.URL, name, version string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		base.Scheme, base.User.String(), endpointOf(base).address(), strings.TrimSuffix(base.EscapedPath(), "/"),
		base.RawQuery, name, version,
	}))
	return hex.EncodeToString(sum[:])
}

// checkArchive keeps a login page, or a download that ended early without saying so, out of the cache.
func checkArchive(archive []byte) error {
	reader, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	reader.Multistream(false)
	// Helm's loader refuses a chart long before this size, in its own words.
	if _, err := io.CopyN(io.Discard, reader, 2*maxBody); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// Check refuses a chart of another name or version than the one asked for.
func (chart Chart) Check(found *helmchart.Metadata) error {
	// In a registry, a name may have a path before it and a digest after it.
	name, _, _ := strings.Cut(path.Base(chart.Name), "@")
	switch {
	case found.Name != name:
		return fmt.Errorf("%s is wanted, but the chart there is %s %s", name, found.Name, found.Version)
	case chart.Version != "" && !chartutil.IsCompatibleRange(chart.Version, found.Version):
		return fmt.Errorf("version %s is wanted, but the chart there is %s %s", chart.Version, name, found.Version)
	}
	return nil
}

// Unpack returns a chart's files as Argo CD unpacks them, so that a source's paths can name files in it.
func (c *Client) Unpack(ctx context.Context, chart Chart) (Checkout, error) {
	archive, err := c.Chart(ctx, chart)
	if err != nil {
		return Checkout{}, err
	}
	checkout, found, err := c.unpackChart(archive.Data)
	if err != nil {
		return Checkout{}, err
	}
	return checkout, chart.Check(found)
}

func (c *Client) unpackChart(archive []byte) (Checkout, *helmchart.Metadata, error) {
	dir, err := c.store.Dir(fmt.Sprintf("chart %x", sha256.Sum256(archive)), func(dir string) error {
		return chartutil.Expand(dir, bytes.NewReader(archive))
	})
	if err != nil {
		return Checkout{}, nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != 1 {
		return Checkout{}, nil, errors.Join(errors.New("the archive does not hold one chart"), err)
	}
	dir = filepath.Join(dir, entries[0].Name())
	found, err := chartutil.LoadChartfile(filepath.Join(dir, chartutil.ChartfileName))
	if err != nil {
		return Checkout{}, nil, err
	}
	return Checkout{Dir: dir, Commit: found.Version, Label: found.Name + "-" + found.Version + ".tgz//"}, found, nil
}
