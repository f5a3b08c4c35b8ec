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
	"slices"
	"strings"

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
}

// release is one version of a chart, as an index lists it. A registry gives only the version.
type release struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls" yaml:"urls"`
	Digest  string   `json:"digest" yaml:"digest"`
}

// source is a chart repository or a registry, seen for one chart.
type source interface {
	resolve(ctx context.Context, version string) (release, error)
	pull(ctx context.Context, r release) ([]byte, error)
}

// Chart returns a chart's packed archive. An exact version that is in the cache costs no request.
// An error leaves it to the caller to name the chart.
func (c *Client) Chart(ctx context.Context, chart Chart) ([]byte, error) {
	archive, err := c.chart(ctx, chart)
	if err != nil && chart.Version != "" {
		return nil, fmt.Errorf("version %s: %w", chart.Version, err)
	}
	return archive, err
}

func (c *Client) chart(ctx context.Context, chart Chart) ([]byte, error) {
	base, err := c.locate(chart.Repository)
	if err != nil {
		return nil, err
	}
	if err := c.rules.list(endpointOf(base)); err != nil {
		return nil, err
	}
	version := strings.TrimSpace(chart.Version)
	if version == "" && chart.Devel {
		version = ">0.0.0-0"
	}
	pinned := isExact(version) || strings.Contains(chart.Name, "@sha256:")
	if pinned {
		if archive, ok := c.cached(cacheKey(base, chart.Name, version)); ok {
			return archive, nil
		}
	}
	if err := c.rules.reach(endpointOf(base)); err != nil {
		return nil, c.explainMiss(err, pinned)
	}

	var hosts []string
	g := guard{client: c, limit: maxBody, visit: func(e endpoint) { hosts = append(hosts, e.address()) }}
	if g.settings, err = c.settingsFor(chart.Repository, base); err != nil {
		return nil, err
	}
	from, err := newSource(g, base, chart.Name)
	if err != nil {
		return nil, err
	}
	found, err := from.resolve(ctx, version)
	if err != nil {
		return nil, err
	}
	if !pinned {
		version = found.Version
	}
	key := cacheKey(base, chart.Name, version)
	if archive, ok := c.cached(key); ok && found.checkDigest(archive) == nil {
		return archive, nil
	}
	archive, err := from.pull(ctx, found)
	if err != nil {
		return nil, err
	}
	if err := checkArchive(archive); err != nil {
		return nil, fmt.Errorf("what %s sent is not a whole chart archive: %w", display(base), err)
	}
	if err := found.checkDigest(archive); err != nil {
		return nil, err
	}
	c.cache.put(key, cacheEntry{hosts: slices.Compact(hosts), archive: archive})
	return archive, nil
}

func newSource(g guard, base *url.URL, name string) (source, error) {
	if base.Scheme == "oci" {
		return newRegistry(g, base, name)
	}
	return indexed{guard: g, base: base, name: name}, nil
}

func (c *Client) locate(repository string) (*url.URL, error) {
	address, err := c.RepositoryURL(repository)
	if err != nil {
		return nil, err
	}
	if scheme, _, _ := strings.Cut(strings.ToLower(address), "://"); !slices.Contains([]string{"https", "http", "oci"}, scheme) {
		return nil, fmt.Errorf("repository %q must start with https://, http://, oci://, alias: or @", redact.URL(address))
	}
	return parseURL(address)
}

func (c *Client) explainMiss(err error, pinned bool) error {
	switch {
	case !c.rules.offline:
		return err
	case pinned:
		return fmt.Errorf("it is not in the cache, and %w", err)
	}
	return fmt.Errorf("only an exact version is served from the cache, and %w", err)
}

// cached holds back an archive that came by way of a host which is no longer allowed.
func (c *Client) cached(key string) ([]byte, bool) {
	entry, ok := c.cache.get(key)
	excluded := slices.ContainsFunc(entry.hosts, func(host string) bool { return c.rules.list(parseEndpoint(host)) != nil })
	return entry.archive, ok && !excluded
}

// cacheKey covers the URL's userinfo and query, so that one app's token does not unlock a chart for another app.
func cacheKey(base *url.URL, name, version string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		base.Scheme, base.User.String(), endpointOf(base).address(), strings.TrimSuffix(base.EscapedPath(), "/"), base.RawQuery, name, version,
	}))
	return hex.EncodeToString(sum[:])
}

// checkDigest passes over a digest that is no SHA-256, since Helm never reads the field and some servers put other things there.
func (r release) checkDigest(archive []byte) error {
	want, err := hex.DecodeString(strings.TrimPrefix(r.Digest, "sha256:"))
	if got := sha256.Sum256(archive); err == nil && len(want) == len(got) && !bytes.Equal(want, got[:]) {
		return fmt.Errorf("the archive's SHA-256 is %x, but index.yaml lists %x; the download is damaged or the index is stale", got, want)
	}
	return nil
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
