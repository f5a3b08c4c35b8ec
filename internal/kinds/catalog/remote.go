package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	kinds "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// Fetch returns the file at a URL. If there is none, its error is fs.ErrNotExist.
type Fetch func(address string) ([]byte, error)

// IsURL tells whether a source of schemas has to be fetched.
func IsURL(source string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(source), "://")
	return found && (scheme == "http" || scheme == "https")
}

// remote is the sources that have to be fetched.
type remote struct {
	fetch Fetch
	// templates are URLs with kubeconform's placeholders.
	templates   []string
	kubeVersion string
}

// addURL indexes a file of CRDs, or notes a template for later.
func (c *Catalog) addURL(address string) error {
	if c.remote.fetch == nil {
		return fmt.Errorf("%s: a URL cannot be fetched here", redact.URL(address))
	}
	if strings.Contains(address, "{{") {
		c.remote.templates = append(c.remote.templates, address)
		_, err := c.remote.expand(address, kinds.GroupVersionKind{})
		return err
	}
	text, err := c.remote.fetch(address)
	if err != nil {
		return err
	}
	found, err := c.addCRDs(redact.URL(address), workspace.Text(text))
	if err == nil && !found {
		return fmt.Errorf("%s holds no CustomResourceDefinition; for a catalog of JSON Schemas, "+
			"give a template such as .../{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json", redact.URL(address))
	}
	return err
}

// find asks each catalog for a kind. It returns nil if none has it.
func (r remote) find(gvk kinds.GroupVersionKind) (*API, error) {
	for _, template := range r.templates {
		address, err := r.expand(template, gvk)
		if err != nil {
			return nil, err
		}
		text, err := r.fetch(address)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("schemas: %w", err)
		}
		api, err := compileKubeconform(nil, redact.URL(address), workspace.Text(text))
		api.Label = redact.URL(address)
		return &api, err
	}
	return nil, nil
}

// expand fills in the placeholders that kubeconform has.
func (r remote) expand(template string, gvk kinds.GroupVersionKind) (string, error) {
	// kubeconform takes the version of the core group for its name.
	group := cmp.Or(gvk.Group, gvk.Version)
	suffix, _, _ := strings.Cut(group, ".")
	if gvk.Group != "" {
		suffix += "-" + gvk.Version
	}
	release := "master"
	if r.kubeVersion != "" {
		release = "v" + strings.TrimPrefix(r.kubeVersion, "v")
	}
	values := map[string]string{
		".Group": group, ".ResourceKind": strings.ToLower(gvk.Kind), ".ResourceAPIVersion": gvk.Version,
		".KindSuffix": "-" + strings.ToLower(suffix), ".StrictSuffix": "-strict", ".NormalizedKubernetesVersion": release,
	}
	address, rest, found := strings.Cut(template, "{{")
	for found {
		name, after, _ := strings.Cut(rest, "}}")
		value, known := values[strings.TrimSpace(name)]
		if !known {
			return "", errors.New("a URL's placeholders may only be {{.Group}}, {{.ResourceKind}}, {{.ResourceAPIVersion}}, " +
				"{{.KindSuffix}}, {{.StrictSuffix}} and {{.NormalizedKubernetesVersion}}")
		}
		after, rest, found = strings.Cut(after, "{{")
		address += url.PathEscape(value) + after
	}
	return address, nil
}
