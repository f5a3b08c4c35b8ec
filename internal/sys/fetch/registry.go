package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

const (
	chartLayer       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayer = "application/tar+gzip"
	maxManifest      = 4 << 20
	// maxManifests bounds the requests that an image index can cause.
	maxManifests = 64
)

// registry is one chart's repository in an OCI registry.
type registry struct {
	guard  guard
	host   endpoint
	remote *remote.Repository
	// listed is the credential from the URL or repositories.yaml.
	listed auth.Credential
	// offered tells whether a credential was found, and unreadable why one may have been missed.
	offered    bool
	unreadable error
	// takesAnyTag lets a range choose among all tags, and not only those that are strictly versions.
	takesAnyTag bool
}

func newRegistry(g guard, base *url.URL, name string) (*registry, error) {
	// A tag cannot hold a plus sign, so Helm writes an underscore.
	target, err := remote.NewRepository(strings.ReplaceAll(base.Host+path.Join("/", base.Path, name), "+", "_"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", display(base), err)
	}
	settings := g.settings
	entry := settings(base)
	r := &registry{guard: g, host: endpointOf(base), remote: target}
	r.listed = auth.Credential{Username: entry.Username, Password: entry.Password}
	if password, ok := base.User.Password(); ok {
		r.listed = auth.Credential{Username: base.User.Username(), Password: password}
	}
	// A registry says how it wants its credential, so the guard must not send one unasked.
	g.settings = func(u *url.URL) repository {
		if sameOrigin(u, base) {
			return repository{TLS: entry.TLS}
		}
		return repository{TLS: settings(u).TLS}
	}
	target.Client = &auth.Client{Client: g.httpClient(), Credential: r.credential, Cache: auth.NewCache()}
	return r, nil
}

// credential is called only once the registry has asked. A config that cannot be read does not stop an anonymous pull.
func (r *registry) credential(ctx context.Context, host string) (auth.Credential, error) {
	found := r.listed
	for _, file := range registryFiles(r.guard.client.env) {
		if found != auth.EmptyCredential {
			break
		}
		store, err := credentials.NewStore(file, credentials.StoreOptions{})
		if err == nil {
			found, err = credentials.Credential(store)(ctx, host)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			// The library's own words may quote the credential.
			r.unreadable = fmt.Errorf("%s is malformed, or its credential helper failed", file)
		}
	}
	r.offered = found != auth.EmptyCredential
	return found, nil
}

func (r *registry) resolve(ctx context.Context, version string) (release, error) {
	if _, err := semver.NewVersion(version); err == nil || r.remote.Reference.Reference != "" {
		return release{Version: cmp.Or(r.remote.Reference.Reference, version)}, nil
	}
	tags, err := call(ctx, r, "tags", "", func() (all []byte, err error) {
		err = r.remote.Tags(ctx, "", func(page []string) error {
			all = fmt.Appendln(all, strings.Join(page, " "))
			return nil
		})
		return all, err
	})
	if err != nil {
		return release{}, err
	}
	var releases []release
	for tag := range strings.FieldsSeq(strings.ReplaceAll(string(tags), "_", "+")) {
		if r.takesAnyTag && tag == version {
			return release{Version: tag}, nil
		}
		if _, err := semver.StrictNewVersion(tag); err == nil || r.takesAnyTag {
			releases = append(releases, release{Version: tag})
		}
	}
	chosen, err := choose(releases, version)
	if err != nil {
		return release{}, fmt.Errorf("%s: %w", r.name(), err)
	}
	return chosen, nil
}

func (r *registry) pull(ctx context.Context, found release) ([]byte, error) {
	chart, err := r.pullLayer(ctx, "chart", found, layerOfChart)
	return chart.Data, err
}

// layer is the content of a chart or of another artifact.
type layer struct {
	Data    []byte
	IsChart bool
}

// picker chooses among the layers of a manifest, or says why none will do.
type picker func([]ocispec.Descriptor) (ocispec.Descriptor, error)

func (r *registry) pullLayer(ctx context.Context, what string, found release, pick picker) (layer, error) {
	tag := cmp.Or(r.remote.Reference.Reference, strings.ReplaceAll(found.Version, "+", "_"))
	return call(ctx, r, what, tag, func() (layer, error) {
		picked, err := r.findLayer(ctx, tag, pick)
		if err != nil {
			return layer{}, err
		}
		if picked.Size > maxBody {
			return layer{}, fmt.Errorf("the archive is larger than the limit of %d MiB", maxBody>>20)
		}
		data, err := content.FetchAll(ctx, r.remote.Blobs(), picked)
		return layer{data, picked.MediaType == chartLayer}, err
	})
}

func layerOfChart(layers []ocispec.Descriptor) (ocispec.Descriptor, error) {
	for _, layer := range layers {
		if layer.MediaType == chartLayer || layer.MediaType == legacyChartLayer {
			return layer, nil
		}
	}
	return ocispec.Descriptor{}, errors.New("it is not a Helm chart: no layer has the type " + chartLayer)
}

// findLayer returns the first layer that pick accepts. A tag may name an image index, which lists the chart's manifest
// beside others, such as those of its images and signatures.
func (r *registry) findLayer(ctx context.Context, tag string, pick picker) (layer ocispec.Descriptor, refusal error) {
	references := []string{tag}
	for i := 0; i < min(len(references), maxManifests); i++ {
		manifest, err := r.manifest(ctx, references[i])
		if err != nil {
			return layer, err
		}
		if layer, refusal = pick(manifest.Layers); refusal == nil {
			break
		}
		for _, listed := range manifest.Manifests {
			references = append(references, listed.Digest.String())
		}
	}
	return layer, refusal
}

// manifestOrIndex has Layers if it is a manifest, and Manifests if it is an image index.
type manifestOrIndex struct {
	Layers    []ocispec.Descriptor `json:"layers"`
	Manifests []ocispec.Descriptor `json:"manifests"`
}

func (r *registry) manifest(ctx context.Context, reference string) (manifest manifestOrIndex, err error) {
	descriptor, body, err := r.remote.FetchReference(ctx, reference)
	if err != nil {
		return manifest, err
	}
	defer body.Close()
	if descriptor.Size > maxManifest {
		return manifest, fmt.Errorf("the manifest is larger than the limit of %d MiB", maxManifest>>20)
	}
	data, err := content.ReadAll(body, descriptor)
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	return manifest, err
}

// call runs the requests for a tag, or for the list of tags, once, and words their error.
// A registry on this machine may speak plain HTTP, as Docker allows.
func call[T any](ctx context.Context, r *registry, what, tag string, requests func() (T, error)) (T, error) {
	return once(ctx, r.guard, []any{what, r.name(), tag, r.listed}, func() (T, error) {
		data, err := requests()
		speaksPlainHTTP := errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(tls.RecordHeaderError))
		if r.host.loopback() && !r.remote.PlainHTTP && speaksPlainHTTP {
			r.remote.PlainHTTP = true
			data, err = requests()
		}
		if err != nil {
			return data, fmt.Errorf("fetching %s: %w", strings.TrimSuffix(r.name()+":"+tag, ":"), r.explain(err))
		}
		return data, nil
	})
}

func (r *registry) name() string {
	return "oci://" + r.remote.Reference.Registry + "/" + r.remote.Reference.Repository
}

func (r *registry) explain(err error) error {
	status := statusError{Host: r.host.String()}
	response, answered := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case answered:
		status.Code = response.StatusCode
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		status.Code = http.StatusUnauthorized
	case errors.Is(err, errdef.ErrNotFound):
		status.Code = http.StatusNotFound
	default:
		return withoutURL(err)
	}
	where := cmp.Or(strings.Join(registryFiles(r.guard.client.env), " or "), "$HELM_REGISTRY_CONFIG")
	switch {
	case !status.denied():
		return status
	case r.offered:
		return fmt.Errorf("%w: it refused the credentials; mount a config.json with the right ones at %s", status, where)
	case r.unreadable != nil:
		return fmt.Errorf("%w: %w", status, r.unreadable)
	}
	return fmt.Errorf("%w: mount a config.json with a login for %s at %s", status, r.host, where)
}
