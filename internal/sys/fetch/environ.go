package fetch

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/sys/environ"
)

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
