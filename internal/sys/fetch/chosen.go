package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/sys/environ"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
)

// chosenHosts lists the hosts of the app's own repositories, and those for which the operator has mounted a credential
// or a CA. A file that cannot be read opens no host.
func chosenHosts(config Config) []endpoint {
	env := environ.List(config.Environ)
	var chosen []endpoint
	for _, address := range slices.Concat(config.OwnRepositories, gitLogins(env)) {
		remote, err := parseRemote(address)
		if err != nil || remote.scheme == "file" {
			continue
		}
		chosen = append(chosen, remote.endpoint)
		// A forge that is cloned over ssh serves its files over https.
		if !remote.loopback() {
			chosen = append(chosen, endpoint{remote.host, "22"}, endpoint{remote.host, "80"}, endpoint{remote.host, "443"})
		}
	}
	for _, address := range chartLogins(env) {
		if !strings.Contains(address, "://") {
			address = "oci://" + address
		}
		if u, err := url.Parse(address); err == nil {
			chosen = append(chosen, endpointOf(u))
		}
	}
	for _, host := range matches(`(?:^|\s)machine\s+(\S+)`, under(home(env), ".netrc")) {
		chosen = append(chosen, newEndpoint(host, ""))
	}
	authorities, _ := os.ReadDir(argoCADir(env))
	for _, file := range authorities {
		chosen = append(chosen, newEndpoint(file.Name(), ""))
	}
	return append(chosen, sshHosts(env)...)
}

// matches returns the first group of each match in the files.
func matches(pattern string, files ...string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(concatenate(files), -1) {
		found = append(found, string(match[1]))
	}
	return found
}

// chartLogins returns the addresses in repositories.yaml and in the registry configs.
func chartLogins(env environ.List) (addresses []string) {
	entries, _ := readRepositories(repositoriesFile(env))
	for _, entry := range entries {
		addresses = append(addresses, entry.URL)
	}
	for _, file := range registryFiles(env) {
		var config struct{ Auths, CredHelpers map[string]json.RawMessage }
		if json.Unmarshal(concatenate([]string{file}), &config) == nil {
			addresses = slices.AppendSeq(slices.AppendSeq(addresses, maps.Keys(config.Auths)), maps.Keys(config.CredHelpers))
		}
	}
	return addresses
}

// gitLogins returns the URLs for which git has a stored login or settings. Those of a repository do not count.
func gitLogins(env environ.List) []string {
	addresses := matches(`(\S+)`, under(home(env), ".git-credentials"))
	keys, _ := git.Scratch(os.DevNull, os.TempDir(), env).Run(context.Background(), "config", "--list", "--name-only")
	for _, match := range regexp.MustCompile(`(?m)^(?:credential|http|url)\.(.+)\.\w+$`).FindAllStringSubmatch(keys, -1) {
		addresses = append(addresses, match[1]+"/")
	}
	return addresses
}

// sshHosts returns the hosts whose keys are known by name, and those in ssh's configuration.
func sshHosts(env environ.List) (hosts []endpoint) {
	known := matches(`(?m)^([\w\[]\S*) `,
		under(home(env), ".ssh", "known_hosts"), "/etc/ssh/ssh_known_hosts", "/app/config/ssh/ssh_known_hosts")
	configured := matches(`(?mi)^\s*host[ \t=]+(.+)$`, under(home(env), ".ssh", "config"))
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(append(known, configured...), " "), ",", " ")) {
		host := parseEndpoint(name)
		hosts = append(hosts, endpoint{host.host, cmp.Or(host.port, "22")})
	}
	return hosts
}

// under is empty if dir is: a relative path would lead into the app, whose author must not supply configuration.
func under(dir string, elements ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(elements...))
}

func home(e environ.List) string { return e.Get("HOME", "USERPROFILE") }

func helmHome(e environ.List) string {
	base := under(home(e), ".config")
	switch runtime.GOOS {
	case "darwin":
		base = under(home(e), "Library", "Preferences")
	case "windows":
		base = e.Get("APPDATA")
	}
	return cmp.Or(e.Get("HELM_CONFIG_HOME"), under(cmp.Or(e.Get("XDG_CONFIG_HOME"), base), "helm"))
}

func repositoriesFile(e environ.List) string {
	return cmp.Or(e.Get("HELM_REPOSITORY_CONFIG"), under(helmHome(e), "repositories.yaml"))
}

// registryFiles lists Helm's registry config, then Docker's.
func registryFiles(e environ.List) []string {
	return slices.DeleteFunc([]string{
		cmp.Or(e.Get("HELM_REGISTRY_CONFIG"), under(helmHome(e), "registry", "config.json")),
		under(cmp.Or(e.Get("DOCKER_CONFIG"), under(home(e), ".docker")), "config.json"),
	}, func(file string) bool { return file == "" })
}

// argoCADir holds one PEM file per host name.
func argoCADir(e environ.List) string {
	return cmp.Or(e.Get("ARGOCD_TLS_DATA_PATH"), "/app/config/tls")
}
