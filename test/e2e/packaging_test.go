package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"
)

const packaging = project + "/packaging/k8s"

func stockDeployment(t *testing.T) []byte {
	t.Helper()
	module := run(t, exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-cd/v3"))
	return read(t, strings.TrimSpace(string(module)), "manifests/base/repo-server/argocd-repo-server-deployment.yaml")
}

func decode[T any](t *testing.T, text []byte) *T {
	t.Helper()
	value := new(T)
	check(t, yaml.UnmarshalStrict(text, value))
	return value
}

// withComponent returns the stock Deployment after the kustomization of the install guide.
func withComponent(t *testing.T, optional ...string) *appsv1.Deployment {
	t.Helper()
	need(t, "kustomize")
	dir := t.TempDir()
	check(t, os.CopyFS(filepath.Join(dir, "cmp-ytt"), os.DirFS(packaging)))
	write(t, filepath.Join(dir, "argocd.yaml"), string(stockDeployment(t)))
	write(t, filepath.Join(dir, "kustomization.yaml"),
		"{resources: [argocd.yaml], components: [cmp-ytt, "+strings.Join(optional, ", ")+"], images: [{name: argocd-cmp-ytt, newName: registry.example.com/ours, newTag: v1}]}")
	return decode[appsv1.Deployment](t, run(t, exec.Command("kustomize", "build", dir)))
}

// assertOnlyAdds fails unless patched is stock with the sidecar and its volumes added.
func assertOnlyAdds(t *testing.T, stock, patched corev1.PodSpec, image string) {
	t.Helper()
	if len(patched.Containers) != 2 || patched.Containers[1].Name != "cmp-ytt" || patched.Containers[1].Image != image {
		t.Fatalf("want the repo-server and then the sidecar from %s, got %v", image, patched.Containers)
	}
	patched.Containers = patched.Containers[:1]
	patched.Volumes = slices.DeleteFunc(slices.Clone(patched.Volumes), func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, "cmp-ytt-") })
	if diff := cmp.Diff(stock, patched); diff != "" {
		t.Errorf("the rest of the pod changed:\n%s", diff)
	}
}

func TestComponentOnlyAddsTheSidecar(t *testing.T) {
	stock := decode[appsv1.Deployment](t, stockDeployment(t))
	assertOnlyAdds(t, stock.Spec.Template.Spec, withComponent(t).Spec.Template.Spec, "registry.example.com/ours:v1")
}

func TestHelmValuesMatchThePatch(t *testing.T) {
	patch := decode[appsv1.Deployment](t, read(t, packaging, "repo-server-patch.yaml")).Spec.Template.Spec
	values := decode[struct {
		RepoServer struct {
			ExtraContainers []corev1.Container
			Volumes         []corev1.Volume
		}
	}](t, read(t, packaging, "argo-helm-values.yaml")).RepoServer
	if diff := cmp.Diff(patch.Containers[1:], values.ExtraContainers) + cmp.Diff(patch.Volumes, values.Volumes); diff != "" {
		t.Errorf("-patch +values:\n%s", diff)
	}
}

func TestRestrictedPodSecurityAcceptsTheSidecar(t *testing.T) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Skip("needs etcd and kube-apiserver: set KUBEBUILDER_ASSETS to their directory")
	}
	component := withComponent(t)
	server := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 3 * time.Minute}
	// envtest turns off the plugin that mounts service account tokens.
	server.ControlPlane.GetAPIServer().Configure().Disable("disable-admission-plugins").Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")
	config, err := server.Start()
	check(t, err)
	t.Cleanup(func() { check(t, server.Stop()) })
	core, ctx := kubernetes.NewForConfigOrDie(config), t.Context()
	strict := metav1.CreateOptions{FieldValidation: "Strict"}

	_, err = core.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: "argocd", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}, strict)
	check(t, err)
	_, err = core.CoreV1().ServiceAccounts("argocd").Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "argocd-repo-server"}}, strict)
	check(t, err)

	// This is what kubectl patch sends.
	deployments := core.AppsV1().Deployments("argocd")
	stock, err := deployments.Create(ctx, decode[appsv1.Deployment](t, stockDeployment(t)), strict)
	check(t, err)
	patch, err := yaml.YAMLToJSON(read(t, packaging, "repo-server-patch.yaml"))
	check(t, err)
	patched, err := deployments.Patch(ctx, stock.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldValidation: "Strict"})
	check(t, err)
	assertOnlyAdds(t, stock.Spec.Template.Spec, patched.Spec.Template.Spec, "argocd-cmp-ytt")
	_, err = deployments.Update(ctx, component, metav1.UpdateOptions{FieldValidation: "Strict"})
	check(t, err)

	// Pod Security is enforced on pods, not on the Deployment that would make them.
	createPod := func(spec corev1.PodSpec) (*corev1.Pod, error) {
		return core.CoreV1().Pods("argocd").Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "repo-server-"}, Spec: spec}, strict)
	}
	for _, deployment := range []*appsv1.Deployment{patched, component} {
		_, err = createPod(deployment.Spec.Template.Spec)
		check(t, err)
	}

	t.Run("the level is really enforced", func(t *testing.T) {
		spec := patched.Spec.Template.Spec.DeepCopy()
		spec.Containers[1].SecurityContext.Capabilities = nil
		if _, err := createPod(*spec); err == nil || !strings.Contains(err.Error(), `violates PodSecurity "restricted`) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("a token, as argo-helm mounts one, stays out of the sidecar", func(t *testing.T) {
		spec := patched.Spec.Template.Spec.DeepCopy()
		spec.AutomountServiceAccountToken = new(true)
		pod, err := createPod(*spec)
		check(t, err)
		isToken := func(mount corev1.VolumeMount) bool { return strings.HasPrefix(mount.Name, "kube-api-access-") }
		if !slices.ContainsFunc(pod.Spec.Containers[0].VolumeMounts, isToken) || slices.ContainsFunc(pod.Spec.Containers[1].VolumeMounts, isToken) {
			t.Errorf("want a token in the repo-server alone, got %v", pod.Spec.Containers)
		}
	})
}
