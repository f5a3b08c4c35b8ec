package helm

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil4 "helm.sh/helm/v4/pkg/chart/v2/util"
	engine4 "helm.sh/helm/v4/pkg/engine"
	releaseutil4 "helm.sh/helm/v4/pkg/release/v1/util"
)

// helm4 is the linked Helm 4, which gets a copy of the chart in its own types.
func helm4() program {
	return program{
		resolve: func(root *chart.Chart, user map[string]any) error {
			from := originals{}
			copied := from.convert(root)
			if err := chartutil4.ProcessDependencies(copied, user); err != nil {
				return err
			}
			from.update(root, copied)
			return nil
		},
		coalesce: func(root *chart.Chart, user map[string]any) (chartutil.Values, error) {
			merged, err := commonutil.CoalesceValues(originals{}.convert(root), user)
			return chartutil.Values(merged), err
		},
		render:       renderWithHelm4,
		installOrder: releaseutil4.InstallOrder, keepsEnd: true,
	}
}

func renderWithHelm4(root *chart.Chart, top chartutil.Values) (map[string]string, error) {
	data := common.Values(maps.Clone(top))
	data["Values"] = common.Values(top["Values"].(chartutil.Values))
	output, err := engine4.Engine{EnableDNS: true}.Render(originals{}.convert(root), data)
	if err != nil {
		// Helm 4 spreads a chain of includes over lines. This is the form that text/template gave it.
		place := regexp.MustCompile(`(?m)^(\S.*:\d+)\n  `)
		return nil, errors.New(place.ReplaceAllString(err.Error(), "template: $1: "))
	}
	return output, nil
}

// originals finds the chart that a copy was made from. It goes by a mark in Raw, which an alias inherits.
type originals map[*common.File]*chart.Chart

func (o originals) convert(of *chart.Chart) *chart4.Chart {
	mark := new(common.File)
	o[mark] = of
	copied := &chart4.Chart{
		Raw: []*common.File{mark}, Metadata: recast[chart4.Metadata](of.Metadata), Values: of.Values,
		Templates: convertFiles(of.Templates), Files: convertFiles(of.Files),
	}
	for _, sub := range of.Dependencies() {
		copied.AddDependency(o.convert(sub))
	}
	return copied
}

// update gives a chart what Helm has made of its copy.
func (o originals) update(of *chart.Chart, resolved *chart4.Chart) {
	of.Metadata, of.Values = recast[chart.Metadata](resolved.Metadata), resolved.Values
	of.SetDependencies()
	for _, sub := range resolved.Dependencies() {
		own := new(*o[sub.Raw[0]])
		o.update(own, sub)
		of.AddDependency(own)
	}
}

func convertFiles(files []*chart.File) []*common.File {
	converted := make([]*common.File, len(files))
	for i, file := range files {
		converted[i] = &common.File{Name: file.Name, Data: file.Data}
	}
	return converted
}

// recast copies Chart.yaml between the two Helms' types. They have the same fields, and were read as JSON, so neither
// step can fail.
func recast[To, From chart.Metadata | chart4.Metadata](metadata *From) *To {
	text, _ := json.Marshal(metadata)
	to := new(To)
	_ = json.Unmarshal(text, to)
	return to
}
