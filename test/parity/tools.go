package parity

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// runTools renders an app as a person would with the separate programs: ytt writes its output over the files, and
// then Helm and kustomize read them.
func runTools(place scratch, app App) ([]byte, error) {
	isChart, isKustomization := app.has("Chart.yaml"), app.has("kustomization.yaml")
	if !isChart && !isKustomization {
		return printWithYtt(place, app)
	}
	if app.ArgoCD == "" {
		if err := templateInPlace(place, app); err != nil {
			return nil, err
		}
	}
	if isChart {
		stream, err := runHelm(place, app)
		if err != nil || !isKustomization {
			return stream, err
		}
		if err := addResource(place.repo(app.Dir), stream); err != nil {
			return nil, err
		}
	}
	return place.run(place.repo(app.Dir), "kustomize", "build",
		"--enable-helm", "--helm-command", app.helm(), "--helm-kube-version", kubeVersion)
}

func (a App) helm() string { return cmp.Or(shippedHelm[a.ArgoCD], "helm") }

// yttSettings returns the flags that follow the unit's own files.
func yttSettings(app App) []string {
	return slices.Concat(
		flags("-f", app.YttFiles),
		flags("--data-values-file", app.YttValuesFiles),
		flags("--data-value", app.Env),
		flags("--data-value-yaml", app.TypedEnv),
	)
}

func printWithYtt(place scratch, app App) ([]byte, error) {
	args := []string{"--ignore-unknown-comments", "-f", "."}
	for name, text := range app.Files {
		inner, isOwn := below(app.Dir, name)
		if isOwn && path.Ext(name) == ".json" && strings.Contains(text, `"apiVersion"`) {
			args = append(args, "--file-mark", inner+":type=yaml-plain")
		}
	}
	return place.run(place.repo(app.Dir), "ytt", append(args, yttSettings(app)...)...)
}

func below(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}

// unit maps the names under which ytt is given some files to their paths in the repository.
type unit map[string]string

// unitIn returns the files in a directory, without those that only Helm can read.
func unitIn(app App, dir string) unit {
	helmOnly := regexp.MustCompile(`(^|/)(templates/|charts/|crds/|Chart\.yaml$)`)
	files := unit{}
	for name := range app.Files {
		if inner, isOwn := below(dir, name); isOwn && !helmOnly.MatchString(inner) {
			files[inner] = name
		}
	}
	return files
}

// templateInPlace runs ytt over the app's files, and then over each base with the app's final data values.
func templateInPlace(place scratch, app App) error {
	own := unitIn(app, app.Dir)
	for _, written := range app.HelmValuesFiles {
		if strings.HasPrefix(written, "../") {
			own["outside/"+strings.TrimLeft(written, "./")] = path.Join(app.Dir, written)
		}
	}
	baseSettings := []string{"--data-values-file", place.path("values.yaml")}
	if len(app.Bases) > 0 {
		values, err := own.ytt(place, app, append(yttSettings(app), "--data-values-inspect"))
		if err != nil {
			return err
		}
		if err := os.WriteFile(place.path("values.yaml"), values, 0o644); err != nil {
			return err
		}
	}
	if err := own.template(place, app, yttSettings(app)); err != nil {
		return err
	}
	for _, base := range app.Bases {
		if err := unitIn(app, base).template(place, app, baseSettings); err != nil {
			return err
		}
	}
	return nil
}

func (u unit) ytt(place scratch, app App, settings []string) ([]byte, error) {
	inputs, err := os.MkdirTemp(string(place), "unit")
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for inner, name := range u {
		files[inner] = app.Files[name]
	}
	if err := writeFiles(inputs, files); err != nil {
		return nil, err
	}
	args := append([]string{"--ignore-unknown-comments", "-f", inputs}, settings...)
	return place.run(place.repo(app.Dir), "ytt", args...)
}

// template lays ytt's output over the unit's files.
func (u unit) template(place scratch, app App, settings []string) error {
	outputs, err := os.MkdirTemp(string(place), "output")
	if err != nil {
		return err
	}
	if _, err := u.ytt(place, app, slices.Concat(settings, []string{"--output-files", outputs})); err != nil {
		return err
	}
	// These patterns are exact for the apps here, though not for every YAML file.
	markup := regexp.MustCompile(`(?m)^#@|: #@ `)
	consumed := regexp.MustCompile(`(?m)^#@(data/values|overlay/match)`)
	for inner, name := range u {
		written := app.Files[name]
		printed, err := os.ReadFile(path.Join(outputs, inner))
		isLibrary := strings.Contains(inner, ".lib.") || strings.Contains(inner, "_ytt_lib/")
		isAsWritten := !markup.MatchString(written) && (isLibrary || sameDocuments(written, printed))
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case err == nil && path.Ext(name) == ".txt":
			err = os.WriteFile(place.repo(name), printed, 0o644)
		case path.Ext(name) != ".yaml", isAsWritten:
			// It keeps its bytes, which is the first difference from ytt that the docs list.
			err = nil
		case err != nil && (isLibrary || consumed.MatchString(written)):
			err = os.Remove(place.repo(name))
		default:
			err = os.WriteFile(place.repo(name), printed, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sameDocuments(written string, printed []byte) bool {
	return reflect.DeepEqual(valuesIn([]byte(written)), valuesIn(printed))
}

// valuesIn returns a stream's documents without the empty maps, which ytt does not print.
func valuesIn(stream []byte) []any {
	docs, _ := manifest.Decode("", stream)
	var values []any
	for _, doc := range docs {
		if fields, isMap := doc.Value.(map[string]any); !isMap || len(fields) > 0 {
			values = append(values, doc.Value)
		}
	}
	return values
}

// runHelm builds the dependencies only if Helm says that one is missing, as Argo CD does.
func runHelm(place scratch, app App) ([]byte, error) {
	dir := place.repo(app.Dir)
	args := slices.Concat(
		[]string{"template", releaseName, ".", "--include-crds"},
		[]string{"--namespace", namespace, "--kube-version", kubeVersion},
		flags("--values", app.HelmValuesFiles),
	)
	stream, err := place.run(dir, app.helm(), args...)
	if err == nil || !strings.Contains(err.Error(), "missing in charts/ directory") {
		return stream, err
	}
	if _, err := place.run(dir, app.helm(), "dependency", "build"); err != nil {
		return nil, err
	}
	return place.run(dir, app.helm(), args...)
}

// addResource lists a chart's output last among the resources of the kustomization in dir.
func addResource(dir string, stream []byte) error {
	const name = "chart-output.yaml"
	text, err := os.ReadFile(path.Join(dir, "kustomization.yaml"))
	if err != nil {
		return err
	}
	fields := map[string]any{}
	if err := yaml.Unmarshal(text, &fields); err != nil {
		return err
	}
	resources, _ := fields["resources"].([]any)
	fields["resources"] = append(resources, name)
	if text, err = yaml.Marshal(fields); err != nil {
		return err
	}
	return writeFiles(dir, map[string]string{"kustomization.yaml": string(text), name: string(stream)})
}
