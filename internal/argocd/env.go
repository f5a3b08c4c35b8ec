package argocd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/settings"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

// Environment holds variables by name.
type Environment map[string]string

// NewEnvironment reads NAME=VALUE entries, of which the last wins.
func NewEnvironment(entries []string) Environment {
	env := Environment{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

// FromArgoCD tells whether the variables describe an Application.
func (e Environment) FromArgoCD() bool {
	_, found := e["ARGOCD_APP_NAME"]
	return found
}

// variablesOf returns the variables by which Argo CD tells of an app and its cluster, each with its field.
func variablesOf(facts *render.Facts) map[string]*string {
	return map[string]*string{
		"ARGOCD_APP_NAME":                   &facts.Name,
		"ARGOCD_APP_NAMESPACE":              &facts.Namespace,
		"ARGOCD_APP_PROJECT_NAME":           &facts.Project,
		"ARGOCD_APP_REVISION":               &facts.Revision,
		"ARGOCD_APP_SOURCE_REPO_URL":        &facts.RepoURL,
		"ARGOCD_APP_SOURCE_PATH":            &facts.Path,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": &facts.TargetRevision,
		"KUBE_VERSION":                      &facts.KubeVersion,
	}
}

// Facts lays what the variables say of the app and its cluster over some defaults.
func (e Environment) Facts(facts render.Facts) render.Facts {
	for name, field := range variablesOf(&facts) {
		*field = cmp.Or(e[name], *field)
	}
	// The call for an app's details may give the name as namespace/name.
	facts.Name = strings.Replace(facts.Name, "/", "_", 1)
	facts.APIVersions = strings.FieldsFunc(e["KUBE_API_VERSIONS"], func(r rune) bool { return r == ',' })
	return facts
}

// PluginEnv returns plugin.env.
func (e Environment) PluginEnv() map[string]string {
	entries := map[string]string{}
	for name, value := range e {
		if name, found := strings.CutPrefix(name, "ARGOCD_ENV_"); found {
			entries[name] = value
		}
	}
	return entries
}

// Parameters returns plugin.parameters. The PARAM_* variables lose too much to be of use.
func (e Environment) Parameters() ([]settings.Parameter, error) {
	var parameters []settings.Parameter
	if text := e["ARGOCD_APP_PARAMETERS"]; text != "" {
		if err := json.Unmarshal([]byte(text), &parameters); err != nil {
			return nil, fmt.Errorf("ARGOCD_APP_PARAMETERS is not a JSON list of parameters: %w", err)
		}
	}
	return parameters, nil
}

// substitute fills in the variables that describe an app, which are all that `$` in an Application can name.
func substitute(text string, facts render.Facts) string {
	if !strings.Contains(text, "$") {
		return text
	}
	variables := Environment{
		"$":                           "$",
		"ARGOCD_APP_REVISION_SHORT":   fmt.Sprintf("%.7s", facts.Revision),
		"ARGOCD_APP_REVISION_SHORT_8": fmt.Sprintf("%.8s", facts.Revision),
		"KUBE_API_VERSIONS":           strings.Join(facts.APIVersions, ","),
	}
	for name, field := range variablesOf(&facts) {
		variables[name] = *field
	}
	return os.Expand(text, func(name string) string { return variables[name] })
}
