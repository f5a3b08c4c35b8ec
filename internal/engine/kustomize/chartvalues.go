package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/argocdcmp/argocd-cmp/internal/engine/helm"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/values"
	"github.com/argocdcmp/argocd-cmp/internal/sys/sops"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// chartValues merges valuesInline with the values file, which by default is the chart's own, and then adds the others.
func (r *run) chartValues(
	k *kustomization, entry types.HelmChart, chart *helm.Chart, inline manifest.Origin,
) (merged helm.Values, err error) {
	merged.Version = r.build.Version
	file := chart.OwnValues()
	if entry.ValuesFile != "" {
		if file, err = r.valuesFile(k, entry.ValuesFile); err != nil {
			return merged, err
		}
	}
	if err := merged.AddFile(file); err != nil {
		return merged, err
	}
	if len(entry.ValuesInline) > 0 {
		fields, err := mergeInline(entry, file, merged.Merged())
		if err != nil {
			return merged, err
		}
		fromFile, _ := file.Documents() // AddFile has decoded it.
		layers := slices.Concat(fromFile, []manifest.Document{{Value: entry.ValuesInline, Origin: inline}})
		if entry.ValuesMerge == "merge" {
			layers = slices.Concat(layers[len(fromFile):], fromFile)
		}
		merged = helm.Values{Version: r.build.Version}
		merged.Add(fields, values.Layers(layers))
	}
	for _, written := range entry.AdditionalValuesFiles {
		if file, err = r.valuesFile(k, written); err == nil {
			err = merged.AddFile(file)
		}
		if err != nil {
			return merged, err
		}
	}
	return merged, nil
}

// mergeInline merges as the library does, which is not as Helm would: a null removes a key.
func mergeInline(entry types.HelmChart, file input.File, decoded map[string]any) (map[string]any, error) {
	switch {
	case !slices.Contains([]string{"", "override", "merge", "replace"}, entry.ValuesMerge):
		return nil, errors.New("valuesMerge must be override, merge or replace")
	case entry.ValuesMerge == "replace", decoded == nil:
		// The library refuses a values file without a document, so there is no result to agree with.
		return entry.ValuesInline, nil
	}
	over, err := yaml.FromMap(entry.ValuesInline)
	if err != nil {
		return nil, err
	}
	under, err := yaml.Parse(string(file.Text))
	if docs, _ := file.Documents(); err != nil || len(docs) > 1 || under.IsNilOrEmpty() {
		if under, err = yaml.FromMap(decoded); err != nil {
			return nil, err
		}
	}
	if entry.ValuesMerge == "merge" {
		over, under = under, over
	}
	merged, err := merge2.Merge(over, under, yaml.MergeOptions{})
	var decodedMerge map[string]any
	if err == nil {
		// MarshalJSON would write the node as YAML first, which can add a blank line to a folded scalar.
		decodedMerge, err = merged.Map()
	}
	var text []byte
	if err == nil {
		text, err = json.Marshal(decodedMerge)
	}
	if err != nil {
		// The library's message quotes the values.
		return nil, fmt.Errorf("cannot merge valuesInline with %s: "+
			"a key is repeated, or is a map in one and not in the other", file.Name)
	}
	var fields map[string]any
	return fields, json.Unmarshal(text, &fields)
}

func (r *run) valuesFile(k *kustomization, written string) (input.File, error) {
	reference, err := sops.ParseReference(written)
	if err != nil {
		return input.File{}, err
	}
	if input.IsURL(reference.Path) {
		return r.build.Remote.DownloadYAML(r.ctx, reference.Path, r.build.Secrets)
	}
	return r.build.openYAML(k, reference.Path)
}
