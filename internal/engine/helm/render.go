package helm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/sandbox"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// DefaultKubeVersion matches the linked client-go, whose API groups Helm offers to templates.
const DefaultKubeVersion = "1.37.0"

// Release is the flags of `helm template`.
type Release struct {
	// Reader names the release among those of its app.
	Reader                       string
	Name, Namespace, KubeVersion string
	APIVersions                  []string
	Values                       Values
	IncludeCRDs                  bool
	// SkipSchema does not validate the values with values.schema.json.
	SkipSchema           bool
	SkipTests, SkipHooks bool
}

// rendering is a chart that is ready for the engine.
type rendering struct {
	*Chart
	Release
	program
	user         map[string]any
	capabilities *chartutil.Capabilities
	// templates holds each template under the engine's name for it.
	templates map[string]*chart.File
	lookUp    func(host string) (string, error)
	traces    map[trace]string
	// A Lab has its own ways to run the templates and to read their output.
	execute    func(top chartutil.Values) (map[string]string, error)
	decodeText func(file string, text []byte) ([]manifest.Document, error)
	parseCRDs  func(file string, text []byte) ([]manifest.Object, error)
}

// Render returns the CRDs, then the manifests in Helm's install order, then the hooks.
func (c *Chart) Render(ctx context.Context, release Release) ([]Document, error) {
	if c.loader.Renderer != nil {
		return c.loader.Renderer(ctx, c, release)
	}
	return c.newRendering(ctx, release).run(ctx)
}

func (c *Chart) newRendering(ctx context.Context, release Release) *rendering {
	r := &rendering{Chart: c, Release: release, templates: map[string]*chart.File{}, traces: map[trace]string{}}
	r.program = c.loader.Version.program()
	r.lookUp = func(host string) (string, error) { return c.loader.Remote.LookupHost(ctx, host) }
	r.execute, r.decodeText, r.parseCRDs = r.runEngine, manifest.Decode, manifest.Parse
	return r
}

func (r *rendering) run(ctx context.Context) ([]Document, error) {
	top, err := r.prepare()
	if err == nil && !r.SkipSchema {
		err = r.checkValues(ctx, r.root, top["Values"].(chartutil.Values), nil)
	}
	if err != nil {
		return nil, err
	}
	output, err := r.execute(top)
	if err != nil {
		return nil, r.explain(err)
	}
	return r.documents(output)
}

// prepare applies the release to the chart, and returns the data for its templates.
func (r *rendering) prepare() (chartutil.Values, error) {
	at := r.at(r.root, chartFile)
	if chartutil.ValidateReleaseName(r.Name) != nil {
		return nil, fmt.Errorf("%q cannot name a Helm release, which takes at most 53 lower-case letters, digits, "+
			"hyphens and dots; set helm-release-name", r.Name)
	}
	if r.root.Metadata.Type == "library" {
		return nil, input.Errorf(at, "a library chart cannot be rendered")
	}
	version, err := chartutil.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("%q is not a Kubernetes version", r.KubeVersion)
	}
	if wanted := r.root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.String()) {
		return nil, input.Errorf(at,
			"the chart needs Kubernetes %s, and the cluster's version is %s", wanted, version)
	}
	r.capabilities = r.loader.Version.capabilities(*version, r.APIVersions)

	r.user = values.Merge(nil, r.Values.merged)
	if err := r.resolve(r.root, r.user); err != nil {
		return nil, input.Errorf(at, "%v", err)
	}
	for _, of := range charts(r.root) {
		for _, template := range of.Templates {
			r.templates[of.ChartFullPath()+"/"+template.Name] = template
		}
	}
	if err := r.checkEnabled(r.root); err != nil {
		return nil, err
	}
	return r.renderValues()
}

// renderValues returns a new copy each time, since templates may change it.
func (r *rendering) renderValues() (chartutil.Values, error) {
	options := chartutil.ReleaseOptions{
		Name: r.Name, Namespace: cmp.Or(r.Namespace, "default"), Revision: 1, IsInstall: true,
	}
	// Helm gets an empty chart here, since its own schema check would follow a $ref to any file or host.
	top, err := chartutil.ToRenderValues(&chart.Chart{Metadata: r.root.Metadata}, nil, options, r.capabilities)
	if err == nil {
		top["Values"], err = r.coalesce(r.root, r.user)
	}
	if err != nil {
		return nil, input.Errorf(r.at(r.root, chartFile), "cannot merge the values: %v", err)
	}
	return top, nil
}

func (r *rendering) runEngine(top chartutil.Values) (output map[string]string, err error) {
	err = r.loader.Sandbox.Run(func() error {
		if r.loader.Draws != nil {
			defer r.loader.Asked.listen(top, r.capabilities)()
		}
		output, err = r.render(r.root, top)
		return err
	}, sandbox.TemplateFunctions(r.setFunctions))
	return output, err
}

// explain condenses the engine's chain of includes to the innermost place and its reason.
// It drops the strings that were given to tpl, which are values.
func (r *rendering) explain(err error) error {
	var (
		quoted = regexp.MustCompile(
			`(?:error during tpl function execution for|cannot parse template) "(?:[^"\\]|\\.)*": `)
		place = regexp.MustCompile(`(?:template: |(?:parse|execution) error (?:at|in) \()` +
			`([^\n:()]+)(?::(\d+))?(?::\d+)?\)?: (?:executing "[^"]*" )?`)
	)
	text := quoted.ReplaceAllString(err.Error(), "")
	at := r.at(r.root, chartFile)
	reason := text
	for _, match := range place.FindAllStringSubmatchIndex(text, -1) {
		reason = text[match[1]:]
		if file, known := r.templates[text[match[2]:match[3]]]; known {
			at.File, at.Line = r.names[file], 0
			if match[4] >= 0 {
				at.Line, _ = strconv.Atoi(text[match[4]:match[5]])
			}
		}
	}
	if strings.Contains(reason, "rendering template has a nested reference name") {
		reason = "a template includes itself without end"
	}
	return input.Errorf(at, "%s", strings.Join(strings.Fields(reason), " "))
}
