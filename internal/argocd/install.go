package argocd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/release"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// chartName is that of the chart that installs Argo CD.
const chartName = "argo-cd"

// MayInstall tells whether the Application looks like the one that installs Argo CD.
func (a Application) MayInstall() bool {
	names := a.Name
	for _, source := range a.sources {
		names += " " + source.Chart + " " + path.Base(source.Path)
	}
	names = strings.ReplaceAll(names, "-", "")
	return strings.Contains(names, "argocd") || strings.Contains(names, "gitops")
}

// Installs returns what the user's checkouts say about the Argo CD that an Application installs. It is for one that
// is not rendered, most often since its chart or its base lies elsewhere. What cannot be read says nothing.
func (r Repositories) Installs(application Application) Config {
	var config Config
	for _, source := range application.sources {
		in := installation{Config: &config, refs: map[string]*workspace.Workspace{}}
		for _, other := range application.sources {
			if files := r.openOwn(other.SourceAddress); files != nil {
				defer files.Close()
				if in.refs["$"+other.Ref] = files; other.SourceAddress == source.SourceAddress {
					in.files = files
				}
			}
		}
		switch {
		case source.Chart == chartName || !source.IsGit() && path.Base(source.RepoURL) == chartName:
			in.readChart(source.TargetRevision, in.valuesOf(source))
		case in.files != nil && source.Path != "":
			in.readKustomization(source.Path, map[string]bool{})
			in.readUmbrella(source)
		}
	}
	config.Namespace = cmp.Or(config.Namespace, application.Destination.Namespace)
	return config
}

// InstalledBy is [Repositories.Installs] for a kustomization that no Application names.
func InstalledBy(files *workspace.Workspace, dir string) (config Config) {
	installation{Config: &config, files: files}.readKustomization(dir, map[string]bool{})
	return config
}

// openOwn returns the files of a source that lies in a checkout of the user's, or nil.
func (r Repositories) openOwn(source SourceAddress) *workspace.Workspace {
	for _, own := range slices.Backward(r.Checkouts) {
		if source.IsGit() && own.IsAt(source) {
			files, _ := own.Open() // The render has said why it cannot be opened.
			return files
		}
	}
	return nil
}

// installation reads files into a Config, in which what is read later wins.
type installation struct {
	*Config
	files *workspace.Workspace
	// refs holds the other sources' files, by names such as $values.
	refs map[string]*workspace.Workspace
}

func (in installation) text(dir, written string) []byte {
	files := in.files
	if ref, rest, _ := strings.Cut(written, "/"); in.refs[ref] != nil {
		files, dir, written = in.refs[ref], ".", rest
	}
	if files == nil {
		return nil
	}
	name, err := files.Resolve(dir, written)
	if err != nil {
		return nil
	}
	text, _ := files.ReadText(name)
	return text
}

func documents(text []byte) (values []any) {
	docs, _ := manifest.Decode("", text)
	for _, doc := range docs {
		values = append(values, doc.Value)
	}
	return values
}

// valuesOf returns the layers of a Helm source's values, from the lowest.
func (in installation) valuesOf(source appSource) (layers []any) {
	helm := map[string]any(source.Helm)
	for _, file := range tree.List(helm, "valueFiles") {
		layers = append(layers, documents(in.text(source.Path, tree.Text(file)))...)
	}
	if object := helm["valuesObject"]; object != nil {
		return append(layers, object)
	}
	return append(layers, documents([]byte(tree.Text(helm, "values")))...)
}

func (in installation) readChart(chartVersion string, layers []any) {
	in.Release, in.Evidence = release.OfChart(chartVersion), "the chart "+chartName+" "+chartVersion
	in.setStock(chartVersion, 8)
	for _, values := range layers {
		tag := tree.Text(values, "global", "image", "tag")
		in.setVersion(tag, "the image tag "+tag)
		in.setAll(tree.Map(values, "configs", "cm"))
		in.setAll(tree.Map(values, "configs", "params"))
	}
}

// setStock records the exclusions that come with a version, from some major one on. It leaves out the kinds that only
// controllers make.
func (in installation) setStock(written string, since uint) {
	if parsed, err := version.ParseSemantic(written); err == nil && parsed.Major() >= since {
		in.Set(Exclusions, `[{apiGroups: ["", discovery.k8s.io], kinds: [Endpoints, EndpointSlice]}]`)
	}
}

// readUmbrella reads a chart that depends on Argo CD's.
func (in installation) readUmbrella(source appSource) {
	for _, chart := range documents(in.text(source.Path, "Chart.yaml")) {
		for _, dependency := range tree.List(chart, "dependencies") {
			if tree.Text(dependency, "name") != chartName {
				continue
			}
			var layers []any
			for _, values := range append(documents(in.text(source.Path, "values.yaml")), in.valuesOf(source)...) {
				global := map[string]any{"global": tree.Get(values, "global")}
				layers = append(layers, tree.Get(values, cmp.Or(tree.Text(dependency, "alias"), chartName)), global)
			}
			in.readChart(tree.Text(dependency, "version"), layers)
		}
	}
}

// stockManifests matches the URL of a release's own manifests, and captures its version.
var stockManifests = lazy.Regexp(`argoproj/argo-cd\b.*[/=](v\d+\.\d+\.\d+)`)

func (in installation) readKustomization(dir string, seen map[string]bool) {
	if dir = path.Clean(dir); seen[dir] {
		return
	}
	seen[dir] = true
	var kustomization any
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		for _, kustomization = range documents(in.text(dir, name)) {
			break
		}
	}
	list := func(key string) []any { return tree.List(kustomization, key) }
	for _, entry := range slices.Concat(list("bases"), list("resources"), list("components")) {
		if match := stockManifests().FindStringSubmatch(tree.Text(entry)); match != nil {
			in.setVersion(match[1], "the manifests of "+match[1])
			in.setStock(match[1], 3)
		}
		in.readPatch(in.text(dir, tree.Text(entry)), "")
		in.readKustomization(path.Join(dir, tree.Text(entry)), seen)
	}
	for _, chart := range list("helmCharts") {
		if tree.Text(chart, "name") == chartName {
			var layers []any
			for _, file := range append([]any{tree.Get(chart, "valuesFile")}, tree.List(chart, "additionalValuesFiles")...) {
				layers = append(layers, documents(in.text(dir, tree.Text(file)))...)
			}
			in.readChart(tree.Text(chart, "version"), append(layers, tree.Get(chart, "valuesInline")))
			in.Namespace = cmp.Or(tree.Text(chart, "namespace"), in.Namespace)
		}
	}
	for _, generator := range list("configMapGenerator") {
		if isConfigMap(tree.Text(generator, "name")) {
			in.readGenerator(dir, generator)
		}
	}
	for _, patch := range slices.Concat(list("patchesStrategicMerge"), list("patches"), list("patchesJson6902")) {
		// An entry of the first list is a file's name or the patch itself.
		target := tree.Text(patch, "target", "name")
		in.readPatch(in.text(dir, cmp.Or(tree.Text(patch, "path"), tree.Text(patch))), target)
		in.readPatch([]byte(cmp.Or(tree.Text(patch, "patch"), tree.Text(patch))), target)
	}
	for _, image := range list("images") {
		if tag := tree.Text(image, "newTag"); path.Base(tree.Text(image, "name")) == "argocd" {
			in.setVersion(tag, "the image tag "+tag)
		}
	}
	in.Namespace = cmp.Or(tree.Text(kustomization, "namespace"), in.Namespace)
}

// readPatch reads one of Argo CD's ConfigMaps, or a patch of either kind for it.
func (in installation) readPatch(text []byte, target string) {
	for _, patch := range documents(text) {
		if !isConfigMap(cmp.Or(target, tree.Text(patch, "metadata", "name"))) {
			continue
		}
		in.setAll(tree.Map(patch, "data"))
		for _, operation := range tree.List(patch) {
			if key, found := strings.CutPrefix(tree.Text(operation, "path"), "/data/"); found {
				in.Set(key, tree.Text(operation, "value"))
			} else if tree.Text(operation, "path") == "/data" {
				in.setAll(tree.Map(operation, "value"))
			}
		}
	}
}

func (in installation) readGenerator(dir string, generator any) {
	entries := slices.Clone(tree.List(generator, "literals"))
	for _, file := range tree.List(generator, "envs") {
		for line := range strings.Lines(string(in.text(dir, tree.Text(file)))) {
			entries = append(entries, strings.TrimSpace(line))
		}
	}
	for _, entry := range entries {
		if key, text, found := strings.Cut(tree.Text(entry), "="); found {
			in.Set(key, strings.Trim(text, `"'`))
		}
	}
	for _, entry := range tree.List(generator, "files") {
		key, file, hasKey := strings.Cut(tree.Text(entry), "=")
		if !hasKey {
			key, file = path.Base(key), key
		}
		in.Set(key, string(in.text(dir, file)))
	}
}
