package fetch

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// environ is a list of NAME=VALUE in which the last of a name wins, as it does for os/exec.
type environ []string

func (e environ) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (e environ) first(names ...string) string {
	for _, name := range names {
		if value := e.get(name); value != "" {
			return value
		}
	}
	return ""
}

// without returns a copy less the named variables. A name that ends in * is a prefix.
func (e environ) without(names ...string) environ {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			prefix, open := strings.CutSuffix(name, "*")
			return strings.HasPrefix(entry, name+"=") || open && strings.HasPrefix(entry, prefix)
		})
	})
}

// under is empty if dir is: a relative path would lead into the app, whose author must not supply configuration.
func under(dir string, elements ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(elements...))
}

func (e environ) home() string { return e.first("HOME", "USERPROFILE") }

func (e environ) helmHome() string {
	base := under(e.home(), ".config")
	switch runtime.GOOS {
	case "darwin":
		base = under(e.home(), "Library", "Preferences")
	case "windows":
		base = e.get("APPDATA")
	}
	return cmp.Or(e.get("HELM_CONFIG_HOME"), under(cmp.Or(e.get("XDG_CONFIG_HOME"), base), "helm"))
}

func (e environ) repositoriesFile() string {
	return cmp.Or(e.get("HELM_REPOSITORY_CONFIG"), under(e.helmHome(), "repositories.yaml"))
}

// registryFiles lists Helm's registry config, then Docker's.
func (e environ) registryFiles() []string {
	return slices.DeleteFunc([]string{
		cmp.Or(e.get("HELM_REGISTRY_CONFIG"), under(e.helmHome(), "registry", "config.json")),
		under(cmp.Or(e.get("DOCKER_CONFIG"), under(e.home(), ".docker")), "config.json"),
	}, func(file string) bool { return file == "" })
}

// argoCADir holds one PEM file per host name.
func (e environ) argoCADir() string { return cmp.Or(e.get("ARGOCD_TLS_DATA_PATH"), "/app/config/tls") }
