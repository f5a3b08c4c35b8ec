package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/applicationset/controllers/template"
	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/gitops-engine/pkg/utils/kube"
	"github.com/google/go-cmp/cmp"
	"github.com/sirupsen/logrus"
	"golang.org/x/tools/txtar"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubefake "k8s.io/client-go/kubernetes/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"
)

const (
	generatorFiles = "testdata/generator-files.txtar"
	clustersFile   = "secrets/clusters.yaml"
)

// applications holds the metadata and spec of each Application by name, as Argo CD's own type encodes them.
type applications map[string]any

func (a applications) add(t *testing.T, app v1alpha1.Application) {
	t.Helper()
	text, err := json.Marshal(map[string]any{"metadata": app.ObjectMeta, "spec": app.Spec})
	check(t, err)
	var decoded any
	check(t, json.Unmarshal(text, &decoded))
	a[app.Name] = decoded
}

// expandByArgoCD runs the generators as the ApplicationSet controller wires them.
func (s *site) expandByArgoCD(t *testing.T, text []byte) (_ applications, err error) {
	t.Helper()
	// Some merges crash Argo CD, and the product must refuse those.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	var set v1alpha1.ApplicationSet
	check(t, yaml.UnmarshalStrict(text, &set))
	scheme := runtime.NewScheme()
	check(t, corev1.AddToScheme(scheme))
	check(t, v1alpha1.AddToScheme(scheme))
	secrets := s.clusterSecrets(t)
	project := &v1alpha1.AppProject{ObjectMeta: metav1.ObjectMeta{Name: "default", Namespace: "argocd"}}
	client := fake.NewClientBuilder().WithScheme(scheme).WithRuntimeObjects(secrets...).WithObjects(project).Build()

	var level map[string]generators.Generator
	for range 3 {
		level = map[string]generators.Generator{
			"List":     generators.NewListGenerator(),
			"Git":      generators.NewGitGenerator(s, "argocd"),
			"Clusters": generators.NewClusterGenerator(t.Context(), client, kubefake.NewClientset(secrets...), "argocd"),
			"Matrix":   generators.NewMatrixGenerator(level),
			"Merge":    generators.NewMergeGenerator(level),
		}
	}
	log := logrus.NewEntry(logrus.StandardLogger())
	apps, _, err := template.GenerateApplications(log, set, level, &utils.Render{}, client)
	all := applications{}
	for _, app := range apps {
		if all[app.Name] != nil || app.Name == "" {
			// The controller refuses these in its next step.
			return nil, fmt.Errorf("the name %q is empty or taken", app.Name)
		}
		all.add(t, app)
	}
	return all, err
}

func (s *site) clusterSecrets(t *testing.T) []runtime.Object {
	t.Helper()
	documents, err := kube.SplitYAMLToString(read(t, s.other, clustersFile))
	check(t, err)
	var secrets []runtime.Object
	for _, document := range documents {
		secret := &corev1.Secret{Data: map[string][]byte{}}
		check(t, yaml.UnmarshalStrict([]byte(document), secret))
		for key, value := range secret.StringData {
			secret.Data[key] = []byte(value)
		}
		secrets = append(secrets, secret)
	}
	return secrets
}

// expandByProduct reads the Applications from cmp apps. A set that is reported as failed gives an error.
func (s *site) expandByProduct(t *testing.T, text []byte) (applications, error) {
	t.Helper()
	stdout, runErr := s.cmp(t, "apps", "--app", saved(t, text), "--output", "json", "--no-render",
		"--clusters", filepath.Join(s.other, clustersFile))
	var listing struct {
		Apps []struct {
			Application *v1alpha1.Application
		}
	}
	if err := json.Unmarshal(stdout, &listing); err != nil {
		t.Fatalf("%v\n%v\n%s", err, runErr, stdout)
	}
	all := applications{}
	for _, app := range listing.Apps {
		if app.Application != nil {
			all.add(t, *app.Application)
		}
	}
	if runErr != nil {
		return nil, fmt.Errorf("%w\n%s", runErr, stdout)
	}
	return all, nil
}

// compareSet returns how many Applications Argo CD makes of a set, and fails unless the product agrees.
func (s *site) compareSet(t *testing.T, text []byte) (int, error) {
	t.Helper()
	want, argoErr := s.expandByArgoCD(t, text)
	got, ourErr := s.expandByProduct(t, text)
	switch {
	case (argoErr == nil) != (ourErr == nil):
		t.Errorf("Argo CD's error: %v\nours: %v\n%s", argoErr, ourErr, text)
	case argoErr == nil && !cmp.Equal(want, got):
		t.Errorf("Applications differ (-Argo CD +ours):\n%s\n%s", cmp.Diff(want, got), text)
	}
	return len(want), argoErr
}

// applicationSet completes a spec. Its Applications name another plugin, so that nothing has to be rendered.
func applicationSet(t *testing.T, spec map[string]any) []byte {
	t.Helper()
	written := spec["template"].(map[string]any)
	if written["spec"] == nil {
		written["spec"] = fieldsOf(t, `{project: default, destination: {name: in-cluster},
			source: {repoURL: "`+mainURL+`", plugin: {name: other}}}`)
	}
	text, err := yaml.Marshal(map[string]any{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet",
		"metadata": map[string]any{"name": "set", "namespace": "argocd"}, "spec": spec,
	})
	check(t, err)
	return text
}

func fieldsOf(t *testing.T, text string) map[string]any {
	t.Helper()
	var fields map[string]any
	if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return fields
}

// Each case's name ends in the number of its Applications, or in "fails".
func TestApplicationSetsExpandAsInArgoCD(t *testing.T) {
	s := newSite(t, generatorFiles)
	for _, entry := range txtar.Parse(read(t, "testdata/appsets.txtar")).Files {
		name, want, _ := strings.Cut(entry.Name, ": ")
		t.Run(name, func(t *testing.T) {
			count, err := s.compareSet(t, applicationSet(t, fieldsOf(t, string(entry.Data))))
			if (err != nil) != (want == "fails") || err == nil && fmt.Sprint(count) != want {
				t.Errorf("Argo CD gave %d Applications and the error %v, but the case says %s", count, err, want)
			}
		})
	}
}
