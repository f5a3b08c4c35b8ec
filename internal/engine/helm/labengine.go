package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"
	_ "unsafe" // For go:linkname.

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values/reads"
)

// Helm's engine parses every template for each render, and lets no caller wrap a function. So a Lab runs the
// templates itself, with the engine's own functions and the engine's own data. Helm exports none of these.
// Helm 4 has all the functions of Helm 3, so its table serves both.

//go:linkname addHelmFunctions helm.sh/helm/v4/pkg/engine.Engine.initFunMap
func addHelmFunctions(e engine.Engine, t *template.Template)

//go:linkname helmFunctions helm.sh/helm/v4/pkg/engine.funcMap
func helmFunctions() template.FuncMap

//go:linkname parseError helm.sh/helm/v3/pkg/engine.cleanupParseError
func parseError(file string, err error) error

//go:linkname executionError helm.sh/helm/v3/pkg/engine.cleanupExecError
func executionError(file string, err error) error

// plainFunctions is what a template may call. It must not be changed.
var plainFunctions = sync.OnceValue(helmFunctions)

// guardedFunctions are those of sprig that every chart gets in another form.
var guardedFunctions = sync.OnceValue(func() template.FuncMap {
	functions := SprigFunctions()
	maps.DeleteFunc(functions, func(name string, _ any) bool {
		// Helm takes some of sprig's away, and has its own in place of others.
		return plainFunctions()[name] == nil || slices.Contains([]string{"fail", "toJson", "mustToJson", "fromJson"}, name)
	})
	return functions
})

// execute gives what Helm's engine would give. A record, if there is one, is told what the templates read.
func (l *Lab) execute(r *rendering, top chartutil.Values, record *reads.Record) (output map[string]string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("rendering template failed: %v", cause)
		}
	}()
	set := template.New("gotpl").Option("missingkey=zero")
	addHelmFunctions(engine.Engine{EnableDNS: true}, set)
	functions := l.functions(r)
	set.Funcs(guardedFunctions()).Funcs(functions)
	if record != nil {
		all := maps.Clone(plainFunctions())
		maps.Copy(all, guardedFunctions())
		maps.Copy(all, functions)
		set.Funcs(record.Functions(set, all))
	}

	files, err := r.templateFiles(top)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		trees, err := l.templates.of(file.name+"\n"+file.text, file.parse)
		if err != nil {
			return nil, parseError(file.name, err)
		}
		for _, tree := range trees {
			if record != nil {
				tree = reads.Instrument(tree)
			}
			if _, err := set.AddParseTree(tree.Name, tree); err != nil {
				return nil, err
			}
		}
	}
	output = map[string]string{}
	for _, file := range files {
		if strings.HasPrefix(path.Base(file.name), "_") {
			continue
		}
		var text strings.Builder
		file.data["Template"] = chartutil.Values{"Name": file.name, "BasePath": file.basePath}
		if err := set.ExecuteTemplate(&text, file.name, file.data); err != nil {
			return nil, executionError(file.name, err)
		}
		output[file.name] = strings.ReplaceAll(text.String(), "<no value>", "")
	}
	return output, nil
}

// functions returns those that a Lab replaces in one render.
func (l *Lab) functions(r *rendering) template.FuncMap {
	plain := plainFunctions()
	toYAML, fromYAML := plain["toYaml"].(func(any) string), plain["fromYaml"].(func(string) map[string]any)
	functions := l.draws.functions(r.Name, func() {})
	functions["toYaml"] = func(value any) string {
		// Helm makes its YAML from this very JSON.
		text, err := json.Marshal(value)
		if err != nil {
			return toYAML(value)
		}
		written, _ := l.written.of(string(text), func() (string, error) { return toYAML(json.RawMessage(text)), nil })
		return written
	}
	functions["fromYaml"] = func(text string) map[string]any {
		read, _ := l.read.of(text, func() (map[string]any, error) { return fromYAML(text), nil })
		return values.Copy(read)
	}
	functions["getHostByName"] = func(host string) (string, error) {
		l.lookups.Lock()
		defer l.lookups.Unlock()
		return r.lookUp(host)
	}
	return functions
}

// templateFile is a template with the data that it runs on.
type templateFile struct {
	name, basePath, text string
	data                 map[string]any
}

// parse returns a file's own template and those that it defines.
func (f templateFile) parse() (trees []*parse.Tree, err error) {
	alone, err := template.New(f.name).Funcs(plainFunctions()).Parse(f.text)
	if err != nil {
		return nil, err
	}
	for _, defined := range alone.Templates() {
		trees = append(trees, defined.Tree)
	}
	return trees, nil
}

// templateFiles lists a chart's templates in the engine's order, which decides between two of one name.
func (r *rendering) templateFiles(top map[string]any) ([]templateFile, error) {
	data, err := r.templateData(top)
	if err != nil {
		return nil, err
	}
	byName := map[string]templateFile{}
	for _, of := range charts(r.root) {
		dir := of.ChartFullPath()
		for _, file := range of.Templates {
			if strings.EqualFold(of.Metadata.Type, "library") && !strings.HasPrefix(path.Base(file.Name), "_") {
				continue
			}
			name := path.Join(dir, file.Name)
			byName[name] = templateFile{name, path.Join(dir, "templates"), string(file.Data), data[dir]}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b templateFile) int {
		return cmp.Or(strings.Count(b.name, "/")-strings.Count(a.name, "/"), strings.Compare(b.name, a.name))
	}), nil
}

// templateData returns the dot of each chart's templates, by the chart's path. It has Helm's engine render a copy
// in which each chart's only template hands its dot back.
func (r *rendering) templateData(top map[string]any) (map[string]map[string]any, error) {
	const hook = "labHook"
	data := map[string]map[string]any{}
	release, _ := top["Release"].(map[string]any)
	release[hook] = func(dir string, dot map[string]any) string {
		data[dir] = dot
		return ""
	}
	defer delete(release, hook)

	standIn := copyCharts(r.root, func(of *chart.Chart) {
		// A library chart's templates do not run, and never need a dot of their own.
		of.Templates = []*chart.File{{
			Name: "templates/dot",
			Data: fmt.Appendf(nil, "{{ call .Release.%s %q . }}", hook, of.ChartFullPath()),
		}}
	})
	_, err := r.render(standIn, top)
	return data, err
}
