package argocd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/git"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
)

// gitTimeout is what Argo CD allows one run of git.
const gitTimeout = 90 * time.Second

// Checkout is a repository's or a chart's files on disk.
type Checkout struct {
	Root string
	// Label stands before the names of fetched files in messages. It is empty for a checkout of the user's.
	Label string
	// Revision is the commit, or the chart's version.
	Revision string
}

func userCheckout(root string) Checkout { return Checkout{Root: root, Revision: git.Revision(root)} }

// Downloads fetches what is not on disk, each thing once. It is safe for concurrent use.
type Downloads interface {
	Repository(source SourceAddress) (Checkout, error)
	Chart(chart fetch.Chart) (Checkout, error)
	// Close removes all that was fetched.
	Close()
}

// NewDownloads returns the Downloads of one run, which ctx bounds. It does no I/O.
func NewDownloads(ctx context.Context, client *fetch.Client) Downloads {
	return &downloads{ctx: ctx, client: client}
}

type downloads struct {
	ctx    context.Context
	client *fetch.Client
	// fetched holds a func() (Checkout, error) for each fetch.GitBase and fetch.Chart. It remembers a failure too,
	// so that a hundred apps do not each wait for one dead host.
	fetched sync.Map

	mutex    sync.Mutex
	cleanups []func()
}

func (d *downloads) once(key any, get func() (Checkout, error)) (Checkout, error) {
	stored, _ := d.fetched.LoadOrStore(key, sync.OnceValues(get))
	return stored.(func() (Checkout, error))()
}

func (d *downloads) Repository(source SourceAddress) (Checkout, error) {
	base := fetch.GitBase{
		URL: source.RepoURL, Ref: source.TargetRevision, Ranges: true, TagPrefix: source.TagPrefix,
		Submodules: true, Timeout: gitTimeout,
	}
	if base.Local() || filepath.IsAbs(base.URL) {
		return Checkout{}, errors.New("a path on this machine is never read on a repository's behalf")
	}
	return d.once(base, func() (Checkout, error) {
		clone, err := d.client.Clone(d.ctx, base)
		if err != nil {
			// The client calls every repository a base.
			return Checkout{}, fmt.Errorf("cannot fetch %s: %w", base, errors.Unwrap(err))
		}
		d.atClose(clone.Remove)
		return Checkout{Root: clone.Dir, Label: redact.URL(base.URL) + "//", Revision: clone.Commit}, nil
	})
}

// Chart unpacks the archive as Argo CD does, so that a source's paths can name files in it.
func (d *downloads) Chart(chart fetch.Chart) (Checkout, error) {
	return d.once(chart, func() (Checkout, error) {
		archive, err := d.client.Chart(d.ctx, chart)
		if err != nil {
			return Checkout{}, err
		}
		scratch, err := os.MkdirTemp("", "cmp-chart-")
		if err != nil {
			return Checkout{}, err
		}
		d.atClose(func() { os.RemoveAll(scratch) })
		if err := chartutil.Expand(scratch, bytes.NewReader(archive.Data)); err != nil {
			return Checkout{}, err
		}
		return unpackedChart(scratch)
	})
}

// unpackedChart describes the only directory in scratch.
func unpackedChart(scratch string) (Checkout, error) {
	entries, err := os.ReadDir(scratch)
	if err != nil || len(entries) != 1 {
		return Checkout{}, errors.Join(errors.New("the archive does not hold one chart"), err)
	}
	root, err := workspace.Physical(filepath.Join(scratch, entries[0].Name()))
	if err != nil {
		return Checkout{}, err
	}
	metadata, err := chartutil.LoadChartfile(filepath.Join(root, chartutil.ChartfileName))
	if err != nil {
		return Checkout{}, err
	}
	label := metadata.Name + "-" + metadata.Version + ".tgz//"
	return Checkout{Root: root, Label: label, Revision: metadata.Version}, nil
}

func (d *downloads) atClose(cleanup func()) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.cleanups = append(d.cleanups, cleanup)
}

func (d *downloads) Close() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, cleanup := range d.cleanups {
		cleanup()
	}
	d.cleanups = nil
}
