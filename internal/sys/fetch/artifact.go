package fetch

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// plainMark sets an artifact that is no chart apart in the cache.
const plainMark = "plain "

// Artifact returns the files of what an oci:// source names: a chart, or an archive of anything else. The revision is
// a digest, a tag or a range. An error leaves it to the caller to name the artifact.
func (c *Client) Artifact(ctx context.Context, address, revision string) (Checkout, error) {
	wanted := Chart{Version: revision}
	wanted.Repository, wanted.Name = path.Split(strings.TrimSuffix(address, "/"))
	label := wanted.Name + "-" + revision + "//"
	if strings.HasPrefix(revision, "sha256:") {
		wanted.Name, wanted.Version = wanted.Name+"@"+revision, ""
	}
	content, err := c.artifact(ctx, wanted)
	if err != nil {
		return Checkout{}, err
	}
	if content.IsChart {
		checkout, _, err := c.unpackChart(content.Data)
		return checkout, err
	}
	dir, err := c.store.Dir(fmt.Sprintf("artifact %x", sha256.Sum256(content.Data)), func(dir string) error {
		return untar(dir, content.Data)
	})
	if err != nil {
		return Checkout{}, fmt.Errorf("cannot unpack its layer: %w", err)
	}
	return Checkout{Dir: dir, Commit: revision, Label: label}, nil
}

func (c *Client) artifact(ctx context.Context, wanted Chart) (layer, error) {
	base, err := c.locate(&wanted)
	if err != nil {
		return layer{}, err
	}
	keys := map[bool]string{
		true: cacheKey(base, wanted.Name, wanted.Version), false: cacheKey(base, wanted.Name, plainMark+wanted.Version),
	}
	for _, isChart := range []bool{true, false} {
		if data, ok := c.cached(keys[isChart]); ok && wanted.isPinned() {
			return layer{data, isChart}, nil
		}
	}
	g, err := c.guardFor(base, wanted)
	if err != nil {
		return layer{}, err
	}
	from, err := newRegistry(g, base, wanted.Name)
	if err != nil {
		return layer{}, err
	}
	found := release{Version: wanted.Version}
	if _, err := semver.NewConstraint(wanted.Version); err == nil {
		from.takesAnyTag = true
		if found, err = from.resolve(ctx, wanted.Version); err != nil {
			return layer{}, err
		}
	}
	content, err := from.pullLayer(ctx, "artifact", found, contentLayer)
	if err == nil && wanted.isPinned() {
		c.cache.put(keys[content.IsChart], cacheEntry{hosts: *g.visited, archive: content.Data})
	}
	return content, err
}

// contentLayer picks as Argo CD does. It takes any type of archive, since an operator may allow any.
func contentLayer(layers []ocispec.Descriptor) (ocispec.Descriptor, error) {
	archives := slices.DeleteFunc(slices.Clone(layers), func(layer ocispec.Descriptor) bool {
		hasSuffix := func(suffix string) bool { return strings.HasSuffix(layer.MediaType, suffix) }
		return !slices.ContainsFunc([]string{"tar", "tar+gzip", "tar.gzip"}, hasSuffix)
	})
	if len(archives) != 1 {
		return ocispec.Descriptor{}, fmt.Errorf("%d of its layers are archives, and Argo CD wants one", len(archives))
	}
	return archives[0], nil
}

// untar writes the files and links of an archive, which may be compressed, and nothing outside dir.
func untar(dir string, data []byte) error {
	var stream io.Reader = bytes.NewReader(data)
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		stream = unzipped
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	limited := &io.LimitedReader{R: stream, N: 2 * maxBody}
	archive := tar.NewReader(limited)
	for {
		header, err := archive.Next()
		if err == nil {
			err = untarEntry(root, header, archive, limited.N)
		}
		switch {
		case limited.N <= 0 || errors.Is(err, errTooLarge):
			return fmt.Errorf("it is larger than the limit of %d MiB", 2*maxBody>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

var errTooLarge = errors.New("too large")

func untarEntry(root *os.Root, header *tar.Header, content io.Reader, room int64) error {
	name := path.Clean("./" + header.Name)
	if header.Size > room {
		return errTooLarge
	}
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, 0o700)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeReg:
		data, err := io.ReadAll(content)
		return cmp.Or(err, root.WriteFile(name, data, 0o600))
	}
	return nil
}
