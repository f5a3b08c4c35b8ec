package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

const plainPassword = "open-sesame-4711"

// secretsRepository has an app for each kind of input. Every secrets.yaml in it is to be encrypted.
func secretsRepository(t *testing.T) string {
	const (
		values = "password: " + plainPassword + "\n"
		head   = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: "
	)
	root := newRepository(t)
	for name, text := range map[string]string{
		"site/charts/db/Chart.yaml":            "{apiVersion: v2, name: db, version: 1.0.0}",
		"site/charts/db/values.yaml":           "password: ''",
		"site/charts/db/templates/secret.yaml": head + "{{ .Values.password }}\n",
		"site/charts/db/secrets.yaml":          values,
		"site/kustomization.yaml":              "helmCharts: [{name: db, releaseName: db, valuesFile: secrets.yaml}]",
		"site/secrets.yaml":                    values,
		"ytt/.ytt":                             "",
		"ytt/secret.yaml": "#@ load('@ytt:data', 'data')\n---\n" + head +
			"#@ data.values.password\n",
		"plain/.ytt":              "",
		"plain/secrets.yaml":      head + plainPassword,
		"base/kustomization.yaml": "resources: [secrets.yaml]",
		"base/secrets.yaml":       head + plainPassword,
	} {
		write(t, filepath.Join(root, name), text)
	}
	return root
}

func TestEncryptedFilesRenderAsTheirPlaintext(t *testing.T) {
	need(t, "sops", "age-keygen")
	key := filepath.Join(t.TempDir(), "keys.txt")
	run(t, exec.Command("age-keygen", "-o", key))
	recipient := strings.TrimSpace(string(run(t, exec.Command("age-keygen", "-y", key))))
	plain, encrypted := secretsRepository(t), secretsRepository(t)
	for _, dir := range []string{"site", "site/charts/db", "plain", "base"} {
		run(t, exec.Command("sops", "encrypt", "--age", recipient, "--in-place", filepath.Join(encrypted, dir,
			"secrets.yaml")))
	}
	// The sidecar's PATH holds sops alone.
	sops, err := exec.LookPath("sops")
	check(t, err)
	path := t.TempDir()
	check(t, os.Symlink(sops, filepath.Join(path, "sops")))

	sources := []string{
		"{path: site/charts/db, plugin: {parameters: [{name: helm-values-files, array: ['secrets://secrets.yaml']}]}}",
		"{path: site, plugin: {}}",
		"{path: ytt, plugin: {parameters: [{name: ytt-values-files, array: [/site/secrets.yaml]}]}}",
		"{path: plain, plugin: {}}",
		"{path: base, plugin: {}}",
	}
	startPlugin(t, "PATH="+path, "SOPS_AGE_KEY_FILE="+key)
	for _, source := range sources {
		got := render(t, encrypted, application(t, source), byPlugin)
		assertSame(t, render(t, plain, application(t, source), byPlugin), got)
		if password := got.field(t, "/Secret//db", "stringData.password"); password != plainPassword {
			t.Errorf("%s gave the password %s", source, password)
		}
	}

	// An Application cannot bring a key of its own, since Argo CD renames its variables.
	startPlugin(t, "PATH="+path)
	withKey := "{path: plain, plugin: {env: [{name: SOPS_AGE_KEY_FILE, value: " + key + "}]}}"
	for _, source := range append(sources, withKey) {
		assertContains(t, renderError(t, encrypted, application(t, source)), "secrets.yaml: cannot decrypt",
			"no key was found")
	}
}

func TestTheKeyComponentGivesTheKeyToTheSidecarAlone(t *testing.T) {
	stock := decode[appsv1.Deployment](t, stockDeployment(t)).Spec.Template.Spec
	pod := withComponent(t, "cmp-ytt/sops").Spec.Template.Spec
	assertOnlyAdds(t, stock, pod, "registry.example.com/ours:v1")
	sidecar := pod.Containers[1]
	isKey := func(v corev1.Volume) bool { return v.Name == "cmp-ytt-sops" && v.Secret.SecretName == "cmp-ytt-sops" }
	if !slices.Contains(sidecar.Env, corev1.EnvVar{Name: "SOPS_AGE_KEY_FILE", Value: "/sops/keys.txt"}) ||
		!slices.Contains(sidecar.VolumeMounts, corev1.VolumeMount{Name: "cmp-ytt-sops", MountPath: "/sops",
			ReadOnly: true}) ||
		!slices.ContainsFunc(pod.Volumes, isKey) {
		t.Errorf("the sidecar lacks the key: %v", sidecar)
	}
}
