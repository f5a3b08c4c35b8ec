package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"gopkg.in/yaml.v3"
)

// repository is an entry of Helm's repositories.yaml.
type repository struct {
	Name     string   `yaml:"name"`
	URL      string   `yaml:"url"`
	Username string   `yaml:"username"`
	Password string   `yaml:"password"`
	TLS      tlsFiles `yaml:",inline"`
	// PassCredentialsAll sends the login also to another host that the index names for an archive.
	PassCredentialsAll bool `yaml:"pass_credentials_all"`
}

func readRepositories(file string) ([]repository, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var parsed struct {
		Repositories []repository `yaml:"repositories"`
	}
	if yaml.Unmarshal(data, &parsed) != nil {
		// The parser's own words may quote a password.
		return nil, fmt.Errorf("%s is not a valid Helm repositories file; `helm repo list` shows why", file)
	}
	return parsed.Repositories, nil
}

func repositoryName(repository string) (string, bool) {
	if name, ok := strings.CutPrefix(repository, "@"); ok {
		return name, true
	}
	return strings.CutPrefix(repository, "alias:")
}

// RepositoryURL resolves @name and alias:name through Helm's repositories.yaml. It returns anything else unchanged.
func (c *Client) RepositoryURL(repository string) (string, error) {
	name, ok := repositoryName(repository)
	if !ok {
		return repository, nil
	}
	entry, err := c.named(name)
	return entry.URL, err
}

func (c *Client) named(name string) (repository, error) {
	entries, err := c.repositories()
	if err != nil {
		return repository{}, err
	}
	for _, entry := range entries {
		if entry.Name == name {
			return entry, nil
		}
	}
	return repository{}, fmt.Errorf("no Helm repository is named %q; write its URL instead, or %s",
		name, c.adviseRepositories("it"))
}

func (c *Client) adviseRepositories(what string) string {
	file := cmp.Or(repositoriesFile(c.env), "$HELM_REPOSITORY_CONFIG")
	return fmt.Sprintf("mount a repositories.yaml that lists %s at %s", what, file)
}

// settingsFor returns the choice of entry for each request made on behalf of the repository at base. Its own host gets
// its own entry wherever the archives lie, as in Helm. Another host gets only what is listed for that host.
func (c *Client) settingsFor(reference string, base *url.URL) (func(*url.URL) repository, error) {
	entries, err := c.repositories()
	if err != nil {
		return nil, err
	}
	own := closest(entries, base)
	if name, ok := repositoryName(reference); ok {
		if own, err = c.named(name); err != nil {
			return nil, err
		}
	}
	return func(u *url.URL) repository {
		if sameOrigin(u, base) {
			return own
		}
		return closest(entries, u)
	}, nil
}

// closest returns the entry with the longest URL that u lies at or below.
func closest(entries []repository, u *url.URL) repository {
	var best repository
	longest := 0
	for _, entry := range entries {
		listed, err := url.Parse(entry.URL)
		if err != nil || !sameOrigin(listed, u) {
			continue
		}
		if prefix := directory(listed); len(prefix) > longest && strings.HasPrefix(directory(u), prefix) {
			best, longest = entry, len(prefix)
		}
	}
	return best
}

func directory(u *url.URL) string { return strings.TrimSuffix(path.Clean("/"+u.Path), "/") + "/" }
