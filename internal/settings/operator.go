package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/limits"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

// Operator is what the sidecar's own variables decide. No Application can set them.
type Operator struct {
	Discover detect.Mode
	// Validation holds SchemaDirs, Level and Floor.
	Validation  validate.Options
	Network     fetch.Config
	Limits      limits.Limits
	Parallelism int
}

// Connect sets the network, for renders and for the schemas that are named by a URL.
func (o *Operator) Connect(network fetch.Config) {
	client := fetch.New(network)
	// The watchdog bounds the wait.
	o.Network = network
	o.Validation.Fetch = func(url string) ([]byte, error) { return client.Schema(context.Background(), url) }
}

type variable struct {
	name, standard, help string
	apply                func(*Operator, string) error
}

var variables = []variable{
	{"CMP_DISCOVER", "plugin", "What the plugin claims. `marker`: directories with `.ytt`. " +
		"`plugin`: also a chart or kustomization whose Application has a `plugin:` section. " +
		"`all`: every chart and kustomization. " +
		"`named`: nothing; it tells a dry run that the sidecar is the name-only variant.",
		func(o *Operator, v string) error {
			o.Discover = detect.Mode(v)
			return oneOf(v, []string{"plugin", "all", "marker", "named"})
		}},
	{"CMP_SCHEMA_DIRS", "", "Directories of CRDs and JSON Schemas for every app, between colons or commas.",
		func(o *Operator, v string) error {
			o.Validation.SchemaDirs = splitAt(v, ","+string(filepath.ListSeparator))
			return nil
		}},
	{"CMP_VALIDATION", "enforce", "The level of an app that chooses none.",
		func(o *Operator, v string) (err error) {
			o.Validation.Level, err = finding.ParseLevel(v)
			return err
		}},
	{"CMP_VALIDATION_FLOOR", "off", "The lowest level that an app or an object may choose.",
		func(o *Operator, v string) (err error) {
			o.Validation.Floor, err = finding.ParseLevel(v)
			return err
		}},
	{"CMP_ALLOWED_HOSTS", "public", "The hosts that a render may reach, between commas: " +
		"`host`, `host:port`, `*.suffix`, `*`, or `public` for any host whose addresses are public.",
		func(o *Operator, v string) error {
			o.Network.AllowedHosts = splitAt(v, ", \t\n")
			if v != "" && len(o.Network.AllowedHosts) == 0 || strings.Contains(v, "/") {
				return errors.New("give hosts, such as charts.example.com or *.example.com, with no scheme or path")
			}
			return nil
		}},
	{"CMP_OFFLINE", "false", "Refuse every connection and DNS query. Cached charts still serve.",
		func(o *Operator, v string) (err error) {
			o.Network.Offline, err = parseBool(v)
			return err
		}},
	{"CMP_CACHE_DIR", "", "Where fetched charts are kept. By default `argocd-cmp-ytt` in the user's cache directory.",
		func(o *Operator, v string) error {
			o.Network.CacheDir = v
			return nil
		}},
	{"CMP_TIMEOUT", "55s", "The time for one render, waiting included. Argo CD gives up after 60 seconds. 0 is no limit.",
		func(o *Operator, v string) (err error) {
			if o.Limits.Timeout, err = time.ParseDuration(v); err != nil || o.Limits.Timeout < 0 {
				return fmt.Errorf("%q is not a duration such as 55s", v)
			}
			return nil
		}},
	{"CMP_MAX_MEMORY", "512MiB", "The memory for one render. 0 is no limit.",
		func(o *Operator, v string) error {
			size, err := resource.ParseQuantity(strings.TrimSuffix(v, "B"))
			if o.Limits.Memory = size.Value(); err != nil || o.Limits.Memory != 0 && o.Limits.Memory < 1<<20 {
				return fmt.Errorf("%q is not a size such as 512MiB", v)
			}
			return nil
		}},
	{"CMP_PARALLELISM", "4", "How many renders run at once, across processes. 0 is no limit.",
		func(o *Operator, v string) (err error) {
			if o.Parallelism, err = strconv.Atoi(v); err != nil || o.Parallelism < 0 {
				return fmt.Errorf("%q is not a number such as 4", v)
			}
			return nil
		}},
}

func splitAt(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// ReadOperator reads the operator's variables, of which an empty one has its default. With an error it returns
// the defaults for those that are wrong.
func ReadOperator(env map[string]string) (operator Operator, first error) {
	for _, v := range variables {
		if err := v.apply(&operator, cmp.Or(strings.TrimSpace(env[v.name]), v.standard)); err != nil {
			first = cmp.Or(first, fmt.Errorf("%s: %w", v.name, err), v.apply(&operator, v.standard))
		}
	}
	return operator, first
}
