package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Check refuses a chart of another name or version than the one asked for.
func (chart Chart) Check(found *helmchart.Metadata) error {
	// In a registry, a name may have a path before it and a digest after it.
	name, _, _ := strings.Cut(path.Base(chart.Name), "@")
	switch {
	case found.Name != name:
		return fmt.Errorf("%s is wanted, but the chart there is %s %s", name, found.Name, found.Version)
	case chart.Version != "" && !chartutil.IsCompatibleRange(chart.Version, found.Version):
		return fmt.Errorf("version %s is wanted, but the chart there is %s %s", chart.Version, name, found.Version)
	}
	return nil
}

// Unpack returns a chart's files as Argo CD unpacks them, so that a source's paths can name files in it.
func (c *Client) Unpack(ctx context.Context, chart Chart) (Checkout, error) {
	archive, err := c.Chart(ctx, chart)
	if err != nil {
		return Checkout{}, err
	}
	dir, err := c.store.Dir(fmt.Sprintf("chart %x", sha256.Sum256(archive.Data)), func(dir string) error {
		return chartutil.Expand(dir, bytes.NewReader(archive.Data))
	})
	if err != nil {
		return Checkout{}, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != 1 {
		return Checkout{}, errors.Join(errors.New("the archive does not hold one chart"), err)
	}
	dir = filepath.Join(dir, entries[0].Name())
	found, err := chartutil.LoadChartfile(filepath.Join(dir, chartutil.ChartfileName))
	if err == nil {
		err = chart.Check(found)
	}
	if err != nil {
		return Checkout{}, err
	}
	label := found.Name + "-" + found.Version + ".tgz//"
	return Checkout{Dir: dir, Commit: found.Version, Label: label, Warning: archive.Warning}, nil
}
