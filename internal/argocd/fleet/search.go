package fleet

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/argocd"
	"github.com/argocdcmp/argocd-cmp/internal/argocd/appset"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lazy"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// Search is what a file or a directory holds of Applications. It is plain data, and its files are names below a root.
type Search struct {
	// Found has the Applications and ApplicationSets that are written in files. What was meant to be one but cannot be
	// read is among them, with a Failure.
	Found []Found
	// Starts are the kustomizations and charts that make Applications, and that no other builds on.
	Starts []Start
	// LeftOut names the directories of examples and tests whose Applications were passed over.
	LeftOut []string
	// HasOtherApps tells that there are charts or kustomizations that make no Application.
	HasOtherApps bool
	// Clusters are those whose Secrets a named file holds.
	Clusters []appset.Cluster
}

// Start is a kustomization or a chart of Applications. Its Applications count as it renders them.
type Start struct {
	// File is its kustomization or its Chart.yaml.
	File    string
	IsChart bool
	// ValuesFiles are those of a chart, beside values.yaml.
	ValuesFiles []string
	// Inputs are the files of Applications that a kustomization builds on. IsPlain tells that it patches none of them.
	Inputs  []string
	IsPlain bool
}

// Dir returns the directory to render.
func (s Start) Dir() string { return path.Dir(s.File) }

// exampleDirs hold Applications that nobody deploys. "test" is not among them, since an environment may be so named.
var exampleDirs = []string{
	"example", "examples", "sample", "samples", "doc", "docs", "tests", "testdata", "fixtures", "node_modules", "vendor",
}

var (
	// makesApps matches a template of an Application.
	makesApps = lazy.Regexp(`(?m)^\s?\s?kind:\s*["']?Application(Set)?["']?\s*$`)
	// chartOfApps matches the name of a chart that makes Applications from its values.
	chartOfApps = lazy.Regexp(`^argo-?(cd-)?app(s|lications?|licationsets?|sets?)$|app-of-apps?$`)
	valuesFile  = lazy.Regexp(`^(values[-._/].+|.+[-._]values)\.ya?ml$`)
)

// searcher is a search under way.
type searcher struct {
	Search
	files   *workspace.Workspace
	lacking []string
	// builds holds what is known of each directory's kustomization or chart. It is nil for one that makes no Application.
	builds map[string]*Start
	// inner holds the directories and files that a kustomization or a chart of Applications builds on.
	inner map[string]bool
	// inFile holds what each file that was read has.
	inFile map[string][]Found
}

// Find searches a file, or the files below a directory. It passes over examples, unless there is no other app.
func Find(root workspace.Root, name string) (Search, error) {
	files, err := root.Open()
	if err != nil {
		return Search{}, err
	}
	defer files.Close()
	if info, err := files.Stat(name); err != nil || !info.IsDir() {
		return searchNamed(files, name)
	}
	s := searcher{
		files: files, lacking: root.Lacking,
		builds: map[string]*Start{}, inner: map[string]bool{}, inFile: map[string][]Found{},
	}
	examples, err := s.search(name)
	for _, dir := range examples {
		apart := s
		apart.Search = Search{}
		if _, err := apart.search(dir); err == nil && len(apart.Found)+len(apart.Starts) > 0 {
			s.LeftOut = append(s.LeftOut, dir)
		}
	}
	isWritten := func(found Found) bool { return !slices.Contains(root.Lacking, found.File) }
	if s.HasOtherApps && len(s.Starts) == 0 && !slices.ContainsFunc(s.Found, isWritten) {
		// The search for directories names a lacking submodule too.
		s.Found = nil
	} else if len(s.Found)+len(s.Starts) == 0 {
		for _, dir := range s.LeftOut {
			_, _ = s.search(dir) // It has been searched.
		}
		s.LeftOut = nil
	}
	if len(s.Found)+len(s.Starts) == 0 && !s.HasOtherApps {
		s.Found = foundInJsonnet(files, name)
	}
	s.Starts = slices.DeleteFunc(s.Starts, func(start Start) bool { return s.inner[start.Dir()] && start.Dir() != name })
	for i, found := range s.Found {
		s.Found[i].IsInput, s.Found[i].IsUnlisted = s.inner[found.File], s.isUnlisted(found)
	}
	return s.Search, err
}

// search returns the directories of examples that it did not enter.
func (s *searcher) search(dir string) (examples []string, err error) {
	if slices.Contains(s.lacking, dir) {
		skip := finding.Skip("the checkout lacks the recorded commit of this submodule, which may hold Applications")
		s.Found = append(s.Found, unreadable(dir, s.files.Display(dir), skip))
		return nil, nil
	}
	entries, err := s.files.List(dir)
	markers := detect.Scan(entries)
	if start := s.buildIn(dir); start != nil {
		s.Starts = append(s.Starts, *start)
	} else if markers.Chart || markers.Kustomization {
		s.HasOtherApps = true
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch inChart := markers.Chart && slices.Contains([]string{"charts", "templates", "crds"}, entry.Name()); {
		case !entry.IsDir() && manifestfile.HasExtension(name):
			s.Found = append(s.Found, s.foundIn(name)...)
		case !entry.IsDir() || inChart || strings.HasPrefix(entry.Name(), "."):
		case slices.Contains(exampleDirs, entry.Name()):
			examples = append(examples, name)
		default:
			below, innerErr := s.search(name)
			examples, err = append(examples, below...), cmp.Or(err, innerErr)
		}
	}
	return examples, err
}

// isUnlisted tells whether the nearest kustomization above a file has Applications, and not this one. One that
// deploys a kustomization or a chart of Applications is how those are started.
func (s *searcher) isUnlisted(found Found) bool {
	starts := func(source argocd.SourceAddress) bool { return s.builds[path.Clean(source.Path)] != nil }
	if s.inner[found.File] || slices.ContainsFunc(argocd.GitSourcesIn(found.Object), starts) {
		return false
	}
	for dir := path.Dir(found.File); ; dir = path.Dir(dir) {
		if start := s.builds[dir]; start != nil {
			return !start.IsChart && (dir == path.Dir(found.File) || slices.ContainsFunc(start.Inputs, func(input string) bool {
				return path.Dir(input) == path.Dir(found.File)
			}))
		} else if dir == "." {
			return false
		}
	}
}

func (s *searcher) foundIn(name string) []Found {
	if _, known := s.inFile[name]; !known {
		s.inFile[name] = foundIn(s.files, name)
	}
	return s.inFile[name]
}

// buildIn returns a directory's kustomization or chart, if that makes Applications.
func (s *searcher) buildIn(dir string) *Start {
	if start, known := s.builds[dir]; known {
		return start
	}
	s.builds[dir] = nil
	entries, _ := s.files.List(dir) // The search reports a directory that cannot be read.
	start, makes := Start{IsPlain: true}, false
	for _, entry := range entries {
		isChart := entry.Name() == "Chart.yaml"
		if !isChart && !detect.IsKustomization(entry.Name()) {
			continue
		}
		start.File, start.IsChart = path.Join(dir, entry.Name()), isChart
		text, _ := s.files.ReadText(start.File)
		file := ReadBuildFile(text)
		s.inner[dir] = s.inner[dir] || file.IsPart()
		isPatched := declaresApp().Match(text) || bytes.Contains(text, []byte("replacements:"))
		usesChart := file.usesChartOfApps()
		start.IsPlain = start.IsPlain && !isChart && !isPatched && !usesChart
		makes = makes || usesChart || isChart && s.hasTemplates(dir)
		for _, name := range manifestfile.MentionedBy(s.files, start.File) {
			makes = s.takeIn(&start, name) || makes
		}
	}
	if !makes {
		return nil
	}
	if start.IsChart {
		start.ValuesFiles = s.valuesFilesIn(dir)
	}
	s.builds[dir] = &start
	return &start
}

// BuildFile is what a search needs of a kustomization or a Chart.yaml.
type BuildFile struct {
	Kind, Type               string
	HelmCharts, Dependencies []struct{ Name string }
}

// ReadBuildFile passes over what cannot be read, which the render reports.
func ReadBuildFile(text []byte) (file BuildFile) {
	_ = yaml.Unmarshal(text, &file)
	return file
}

// IsPart tells whether it is a kustomize component or a library chart, which cannot be rendered by itself.
func (f BuildFile) IsPart() bool { return f.Kind == "Component" || f.Type == "library" }

func (f BuildFile) usesChartOfApps() bool {
	return slices.ContainsFunc(append(f.HelmCharts, f.Dependencies...), func(chart struct{ Name string }) bool {
		return chartOfApps().MatchString(chart.Name)
	})
}

// takeIn tells whether something that a kustomization or a chart names has Applications.
func (s *searcher) takeIn(start *Start, name string) bool {
	if inner := s.buildIn(name); inner != nil {
		s.inner[name], start.IsPlain = true, start.IsPlain && inner.IsPlain
		start.Inputs = append(start.Inputs, inner.Inputs...)
		return true
	}
	if !manifestfile.HasExtension(name) || len(s.foundIn(name)) == 0 || start.IsChart {
		return false
	}
	// A patch is what is left of an Application.
	isPatch := func(found Found) bool {
		return found.Object.Text("spec", "project")+found.Object.Text("spec", "template", "spec", "project") == ""
	}
	s.inner[name], start.IsPlain = true, start.IsPlain && !slices.ContainsFunc(s.foundIn(name), isPatch)
	start.Inputs = append(start.Inputs, name)
	return true
}

// hasTemplates tells whether a chart, or one that it has unpacked in charts/, has a template of an Application.
func (s *searcher) hasTemplates(dir string) bool {
	names, _ := s.files.Glob(dir, "{templates,charts/*/templates}/**/*.{yaml,yml,tpl}") // A chart need have none.
	return slices.ContainsFunc(names, func(name string) bool {
		text, _ := s.files.ReadText(name)
		return bytes.Contains(text, []byte(group+"/v1alpha1")) && makesApps().Match(text)
	})
}

func (s *searcher) valuesFilesIn(dir string) []string {
	names, _ := s.files.Glob(dir, "{*,values/*}") // A chart has its Chart.yaml.
	return slices.DeleteFunc(names, func(name string) bool {
		own := strings.TrimPrefix(name, dir+"/")
		return !valuesFile().MatchString(own) || strings.Contains(own, "example") || strings.Contains(own, "sample")
	})
}
