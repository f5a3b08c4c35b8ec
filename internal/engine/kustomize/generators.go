package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Plugins says which programs the build options let kustomize run. We run none: we do the work of ksops ourselves,
// and skip a build that needs any other.
type Plugins struct {
	// Alpha is --enable-alpha-plugins, and Exec is --enable-exec.
	Alpha, Exec bool
}

// runGenerators does the work of the generators for which the library would run helm or ksops, and leaves it the rest.
func (r *run) runGenerators(k *kustomization) error {
	entries := k.Generators
	k.Generators = nil
	for _, entry := range entries {
		configs := r.configsIn(k, entry)
		if !slices.ContainsFunc(configs, func(c manifest.Object) bool { return isChart(c) || r.isKsops(c) }) {
			k.Generators = append(k.Generators, entry)
			continue
		}
		for _, config := range configs {
			var err error
			switch {
			case isChart(config):
				err = r.generateChart(k, config)
			case r.isKsops(config):
				err = r.generateSecrets(k, config)
			default:
				err = r.addObject(k, &k.Generators, config)
			}
			if err != nil {
				return placed(err, config.Origin.Locate(nil), config.Ref().String())
			}
		}
	}
	return nil
}

// configsIn returns the objects of an entry that is a file or inline text. The library reports what is wrong with one.
func (r *run) configsIn(k *kustomization, entry string) []manifest.Object {
	file, isMade := r.made[k.path(entry)]
	if strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{") {
		at, _ := k.place(func(text string) bool { return text == entry })
		file = input.File{Name: k.file.Name, Text: []byte(entry), Origins: []manifest.Origin{at}}
	} else if !isMade {
		file, _ = r.build.openYAML(k, entry)
	}
	configs, _ := file.Objects()
	return configs
}

func isChart(config manifest.Object) bool {
	ref := config.Ref()
	return ref.APIVersion == konfig.BuiltinPluginApiVersion && ref.Kind == "HelmChartInflationGenerator"
}

// generateChart is for a chart under generators. Unlike one under helmCharts, it inherits no namespace.
func (r *run) generateChart(k *kustomization, config manifest.Object) error {
	chart := chartEntry{origin: config.Origin}
	if err := decodeConfig(config, &chart); err != nil {
		return err
	}
	return r.addChart(k, chart, fmt.Sprintf("%s %s", k.file.Name, config.Ref()))
}

func decodeConfig(config manifest.Object, into any) error {
	text, err := json.Marshal(config.Data)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s has the wrong type", strings.TrimPrefix(mistyped.Field, "HelmChart."))
	}
	return err
}

// addObject lists an object in one of a kustomization's fields.
func (r *run) addObject(k *kustomization, field *[]string, object manifest.Object) error {
	text, err := object.Encode()
	file := input.File{Name: object.Origin.Locate(nil).File, Text: text, Origins: []manifest.Origin{object.Origin}}
	*field = append(*field, r.add(k, file))
	return err
}

// prependPatch has an object applied before the kustomization's own patches.
func (r *run) prependPatch(k *kustomization, patch manifest.Object) error {
	var entries []string
	err := r.addObject(k, &entries, patch)
	k.Patches = slices.Insert(k.Patches, 0, types.Patch{Path: entries[0]})
	return err
}

// placed gives an error a position and a subject, unless it has a position.
func placed(err error, at manifest.Position, subject string) error {
	if failure, ok := errors.AsType[*finding.Failure](err); ok {
		if failure.File == "" {
			failure.Position = at
		}
		return err
	}
	if _, isPlaced := errors.AsType[*manifest.Error](err); isPlaced || err == nil {
		return err
	}
	return input.Errorf(at, "%s: %v", subject, err)
}
