package openstack

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/config"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"gopkg.in/yaml.v3"

	"github.com/argocdcmp/argocd-cmp/internal/sys/cloudfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

const (
	// fromVariables is what OpenStack's own client calls the cloud that the OS_* variables describe.
	fromVariables  = "envvars"
	requestTimeout = 2 * time.Minute
)

// login is how to reach one project.
type login struct {
	auth      gophercloud.AuthOptions
	endpoints gophercloud.EndpointOpts
	tls       *tls.Config
}

// findLogin reads an entry of clouds.yaml or, if none is named, the OS_* variables.
func findLogin(name string) (found login, err error) {
	source, options := "the OS_* variables", variableOptions()
	if name = cmp.Or(name, os.Getenv("OS_CLOUD"), fromVariables); name != fromVariables {
		if source, options, err = fileOptions(); err != nil {
			return login{}, err
		}
	}
	defer func() {
		// The library follows a nil pointer for an entry without auth.
		if recover() != nil || err == nil && found.auth.IdentityEndpoint == "" {
			err = fmt.Errorf("%s: no auth_url is given; name a cloud of clouds.yaml that has one, or set OS_AUTH_URL", source)
		}
	}()
	found.auth, found.endpoints, found.tls, err = clouds.Parse(append(options, clouds.WithCloudName(name))...)
	if err != nil {
		// The YAML library quotes the start of a value that it cannot decode.
		return login{}, fmt.Errorf("%s: %s", source, regexp.MustCompile("(?s) `.*`").ReplaceAllString(err.Error(), ""))
	}
	// An openrc file often gives both an ID and a name, and the library takes only one.
	if auth := &found.auth; auth.UserID != "" {
		auth.Username, auth.DomainID, auth.DomainName = "", "", ""
	} else if auth.DomainID != "" {
		auth.DomainName = ""
	}
	return found, nil
}

// variableOptions writes the variables as a clouds.yaml. The library's own reader of variables lacks the user's and
// the project's domains, which every openrc file has.
func variableOptions() []clouds.ParseOption {
	auth := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OS_") {
			auth[strings.ToLower(strings.TrimPrefix(name, "OS_"))] = value
		}
	}
	entry := map[string]map[string]string{"auth": auth}
	text, _ := yaml.Marshal(map[string]any{"clouds": map[string]any{fromVariables: entry}}) // Strings always encode.
	return []clouds.ParseOption{clouds.WithCloudsYAML(bytes.NewReader(text))}
}

// fileOptions finds clouds.yaml where OpenStack's own client does. The working directory may be a repository that
// someone else wrote, so a file there gets no secret from anywhere else, and changes no other file's cloud.
func fileOptions() (file string, options []clouds.ParseOption, err error) {
	const local = "clouds.yaml"
	home, _ := os.UserHomeDir() // Without one, the other places remain.
	own := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join("/", home, ".config")), "openstack")
	places := []string{local, filepath.Join(own, local), filepath.Join("/etc/openstack", local)}
	named := os.Getenv("OS_CLIENT_CONFIG_FILE")
	if named != "" {
		places = []string{named}
	}
	i := slices.IndexFunc(places, workspace.Exists)
	if i < 0 {
		return "", nil, fmt.Errorf("found no %s; to use the OS_* variables, name no cloud", strings.Join(places, " or "))
	}
	file = places[i]
	profiles := filepath.Join(filepath.Dir(file), "clouds-public.yaml")
	options = []clouds.ParseOption{clouds.WithLocations(file), clouds.WithPublicLocations(profiles)}
	if named != "" || file != local {
		options = append(options, clouds.WithPassword(os.Getenv("OS_PASSWORD")),
			clouds.WithApplicationCredentialSecret(os.Getenv("OS_APPLICATION_CREDENTIAL_SECRET")))
	}
	return file, options, nil
}

// connect logs in, and returns the project that the token is for.
func (l login) connect(ctx context.Context) (*gophercloud.ProviderClient, cloudfile.Item, error) {
	provider, err := config.NewProviderClient(ctx, l.auth,
		config.WithHTTPClient(http.Client{Timeout: requestTimeout}), config.WithTLSConfig(l.tls))
	if gophercloud.ResponseCodeIs(err, http.StatusUnauthorized) {
		err = errors.New("the login was refused; check the password or the application credential, and the project")
	}
	if err != nil {
		return nil, cloudfile.Item{}, err
	}
	token, isV3 := provider.GetAuthResult().(interface {
		ExtractProject() (*tokens.Project, error)
	})
	if isV3 {
		if project, err := token.ExtractProject(); err == nil && project != nil {
			return provider, cloudfile.Item{ID: project.ID, Name: project.Name}, nil
		}
	}
	return nil, cloudfile.Item{}, errors.New("the login is for no project of the v3 API; give project_id or project_name")
}
