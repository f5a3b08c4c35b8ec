package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	listers "github.com/argoproj/argo-cd/v3/pkg/client/listers/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"github.com/argoproj/argo-cd/v3/util/db"
	"github.com/argoproj/argo-cd/v3/util/settings"
	"github.com/argoproj/gitops-engine/pkg/utils/kube"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubefake "k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/yaml"
)

const fleetURL = "https://git.example.com/org/fleet.git"

// findingsOf checks the Applications in a repository's directory roots. It returns the sorted messages that have one
// of some codes, by the app's name.
func findingsOf(t *testing.T, root string, codes ...string) map[string][]string {
	t.Helper()
	command := exec.Command(product(t), "check", "--quick", "--app", "roots", "--output", "json",
		"--argocd-version", argoCDRelease, "--repo", fleetURL+"=.")
	command.Dir, command.Env = root, append(os.Environ(), "CMP_OFFLINE=true")
	stdout, runErr := command.Output()
	var report struct {
		Findings []struct {
			Code, App, Message string
			Apps               []string
		}
	}
	if err := json.Unmarshal(stdout, &report); err != nil {
		t.Fatalf("%v\n%v\n%s", err, runErr, stdout)
	}
	messages := map[string][]string{}
	for _, f := range report.Findings {
		if f.Code == "render-failed" || f.Code == "check-incomplete" {
			t.Fatalf("%s is not checked: %s", f.App, f.Message)
		}
		for _, app := range slices.Compact(append([]string{f.App}, f.Apps...)) {
			if slices.Contains(codes, f.Code) {
				app = app[strings.Index(app, "_")+1:]
				messages[app] = slices.Sorted(slices.Values(append(messages[app], f.Message)))
			}
		}
	}
	return messages
}

const instanceFiles = `
{apiVersion: v1, kind: ConfigMap,
 metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}},
 data: {globalProjects: "[{projectName: global, labelSelector: {matchLabels: {inherits: all}}}]",
  resource.exclusions: "[{apiGroups: ['rbac.*'], kinds: [Role], clusters: ['https://east.*']}]"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cmd-params-cm, namespace: argocd},
 data: {application.namespaces: "team-*"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret, namespace: argocd}, stringData: {server.secretkey: a}}
`

func argoSecret(name, secretType, entries string) string {
	return fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: argocd, labels: {argocd.argoproj.io/secret-type: %s}},
 stringData: {%s}}
`, name, secretType, entries)
}

// projectMaker writes a random project, an Application in it, and that app's objects.
type projectMaker struct {
	dice
	name string
}

// mostly returns the first choice in three of four cases, so that enough apps pass all the rules.
func (m projectMaker) mostly(usual string, others ...string) string {
	if m.IntN(4) > 0 {
		return usual
	}
	return m.one(others...)
}

func (m projectMaker) project() string {
	repos := m.mostly("'*'", "'https://git.example.com/org/*'", "'https://git.example.com/*'", "'https://**'", "",
		"'https://GIT.example.com/org/fleet'", "'git@git.example.com:org/*.git'", "'ssh://git@git.example.com/org/fleet'",
		"'!https://other.example.com/**'", "'*', '!https://git.example.com/org/fleet.git'", "'!*'", "'"+fleetURL+"/'")
	var destinations []string
	for range 1 + m.IntN(2) {
		cluster := m.mostly("server: '*'", "name: '*'", "name: east", "name: '!east'", "server: 'https://east.*'",
			"server: '!https://kubernetes.default.svc'", "server: '*', name: '!in-*'", "server: https://kubernetes.default.svc")
		namespace := m.one("'*'", "'*'", "'*'", "web", "'w*'", "'!shop'", "'!web'", "'{web,shop}'", "''")
		destinations = append(destinations, "{"+cluster+", namespace: "+namespace+"}")
	}
	kinds := func() string {
		return "[" + m.some(3, "{group: '', kind: ConfigMap}", "{group: '*', kind: '*Role'}", "{group: '', kind: '*'}",
			"{group: 'rbac.*', kind: Role}", "{group: '*', kind: Namespace}") + "]"
	}
	more := m.some(8, "clusterResourceBlacklist: "+kinds(), "namespaceResourceWhitelist: "+kinds(),
		"namespaceResourceBlacklist: "+kinds(), "permitOnlyProjectScopedClusters: true")
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: AppProject,
 metadata: {name: %s, namespace: argocd, labels: {%s}},
 spec: {sourceRepos: [%s], destinations: [%s], clusterResourceWhitelist: %s, sourceNamespaces: [%s], %s}}
`, m.name, m.mostly("", "inherits: all"), repos, strings.Join(destinations, ", "),
		m.mostly("[{group: '*', kind: '*'}]", kinds()), m.one("", "'team-*'", "'/^team-[ab]$/'", "team-c"), more)
}

// secrets gives the project a cluster or a repository of its own.
func (m projectMaker) secrets() string {
	own := fmt.Sprintf("name: %s, server: 'https://%[1]s.example.com', %s", m.name,
		m.one("", "project: "+m.name, "project: "+m.name+", namespaces: 'shop,other'"))
	return argoSecret(m.name, "cluster", own) +
		m.mostly("", argoSecret("repo-"+m.name, "repository", "url: '"+fleetURL+"', project: "+m.name))
}

func (m projectMaker) application() string {
	cluster := m.one("name: in-cluster", "server: https://kubernetes.default.svc", "name: east", "name: "+m.name,
		"server: 'https://east.example.com'",
		m.mostly("name: east", "name: east, server: 'https://east.example.com'", "name: ''"))
	repoURL := m.mostly(fleetURL, "https://git.example.com/Org/fleet", "git@git.example.com:org/fleet.git", fleetURL+"/")
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: %s},
 spec: {project: %[1]s, destination: {%[3]s, namespace: %s}, source: {repoURL: "%s", path: %[1]s}}}
`, m.name, m.mostly("argocd", "argocd", "team-a"), cluster, m.mostly("web", "shop", "''"), repoURL)
}

func (m projectMaker) objects() (text string) {
	for _, kind := range []string{"v1, kind: ConfigMap", "v1, kind: Namespace", "coordination.k8s.io/v1, kind: Lease",
		"rbac.authorization.k8s.io/v1, kind: Role", "rbac.authorization.k8s.io/v1, kind: ClusterRole"} {
		if m.IntN(2) == 0 {
			text += fmt.Sprintf("---\n{apiVersion: %s, metadata: {name: %s, namespace: %s}}\n",
				kind, m.name, m.mostly("''", "web", "shop"))
		}
	}
	return text
}

// controlPlane is the part of Argo CD that its controller asks before a sync.
type controlPlane struct {
	settings *settings.SettingsManager
	db       db.ArgoDB
	projects listers.AppProjectLister
}

func newControlPlane(t *testing.T, text string) controlPlane {
	t.Helper()
	documents, err := kube.SplitYAMLToString([]byte(text))
	check(t, err)
	indexers := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	projects := cache.NewIndexer(cache.MetaNamespaceKeyFunc, indexers)
	var objects []runtime.Object
	for _, document := range documents {
		project, configMap, secret := &v1alpha1.AppProject{}, &corev1.ConfigMap{}, &corev1.Secret{Data: map[string][]byte{}}
		switch fieldsOf(t, document)["kind"] {
		case "AppProject":
			check(t, errors.Join(yaml.UnmarshalStrict([]byte(document), project), projects.Add(project)))
		case "ConfigMap":
			check(t, yaml.UnmarshalStrict([]byte(document), configMap))
			objects = append(objects, configMap)
		default:
			check(t, yaml.UnmarshalStrict([]byte(document), secret))
			for key, value := range secret.StringData {
				secret.Data[key] = []byte(value)
			}
			objects = append(objects, secret)
		}
	}
	client := kubefake.NewClientset(objects...)
	manager := settings.NewSettingsManager(t.Context(), client, "argocd")
	return controlPlane{manager, db.NewDB("argocd", manager, client), listers.NewAppProjectLister(projects)}
}

// refusal returns why Argo CD does not sync an app, or nil. It calls what the controller calls, in that order.
func (c controlPlane) refusal(t *testing.T, application, objects string) error {
	t.Helper()
	app := parseApplication(t, []byte(application))
	project, err := argo.GetAppProject(t.Context(), app, c.projects, "argocd", c.settings, c.db)
	if err != nil {
		return err
	}
	conditions, err := argo.ValidatePermissions(t.Context(), &app.Spec, project, c.db)
	if check(t, err); len(conditions) > 0 {
		return errors.New(conditions[0].Message)
	}
	cluster, err := argo.GetDestinationCluster(t.Context(), app.Spec.Destination, c.db)
	check(t, err)
	filter, err := c.settings.GetResourcesFilter()
	check(t, err)
	targets, err := kube.SplitYAML([]byte(objects))
	check(t, err)
	for _, target := range targets {
		kind, namespace := target.GroupVersionKind().GroupKind(), ""
		if filter.IsExcludedResource(kind.Group, kind.Kind, cluster.Server) {
			continue
		}
		if kind.Kind != "Namespace" && kind.Kind != "ClusterRole" {
			if namespace = cmp.Or(target.GetNamespace(), app.Spec.Destination.Namespace); namespace == "" {
				return fmt.Errorf("the namespace of %s is missing", kind)
			}
		}
		clustersOf := func(name string) ([]*v1alpha1.Cluster, error) { return c.db.GetProjectClusters(t.Context(), name) }
		isPermitted, err := project.IsResourcePermitted(kind, namespace, cluster, clustersOf)
		if check(t, err); !isPermitted {
			return fmt.Errorf("%s is not permitted in %q", kind, namespace)
		}
	}
	return nil
}

func TestSeededProjectsRefuseAsInArgoCD(t *testing.T) {
	const seeds = 250
	root := newRepository(t)
	instance := instanceFiles + argoSecret("own", "cluster", "name: in-cluster, server: https://kubernetes.default.svc") +
		argoSecret("east", "cluster", "name: east, server: 'https://east.example.com'") + `---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: global, namespace: argocd},
 spec: {sourceRepos: ["https://**"], destinations: [{name: east, namespace: shop}],
  namespaceResourceBlacklist: [{group: "*", kind: Role}]}}
`
	type seeded struct{ name, project, application, objects string }
	var apps []seeded
	for seed := range seeds {
		m := projectMaker{newDice(seed), fmt.Sprint("app", seed)}
		app := seeded{m.name, m.project() + m.secrets(), m.application(), m.objects()}
		apps, instance = append(apps, app), instance+"---\n"+app.project
		write(t, filepath.Join(root, app.name, "objects.yaml"), app.objects)
		write(t, filepath.Join(root, "roots", app.name+".yaml"), app.application)
	}
	write(t, filepath.Join(root, "instance", "objects.yaml"), instance)
	write(t, filepath.Join(root, "roots", "instance.yaml"), `{apiVersion: argoproj.io/v1alpha1, kind: Application,
 metadata: {name: argocd, namespace: argocd},
 spec: {project: default, destination: {name: in-cluster, namespace: argocd},
 source: {repoURL: "`+fleetURL+`", path: instance}}}`)

	argoCD, ours, refused := newControlPlane(t, instance), findingsOf(t, root, "project-denied", "sync-refused"), 0
	for _, app := range apps {
		err := argoCD.refusal(t, app.application, app.objects)
		if err != nil {
			refused++
		}
		if (err != nil) != (len(ours[app.name]) > 0) {
			t.Errorf("Argo CD: %v\nours: %q\n%s%s%s", err, ours[app.name], app.project, app.application, app.objects)
		}
	}
	t.Logf("%d apps: both refuse %d", seeds, refused)
	if refused < seeds/5 || refused > seeds*4/5 {
		t.Error("the apps are too much alike for the test to mean much")
	}
}
