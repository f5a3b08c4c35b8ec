package kustomize

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/argocdcmp/argocd-cmp/internal/engine/batch"
	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

const markPrefix = "cmp-ytt-origin-"

// trace learns which inputs went into each object, whatever was renamed on the way. It builds once more, with
// an annotation on each resource, patch and generator, and reads the annotations off the result.
// It runs only when an origin is asked for.
type trace struct {
	ctx   context.Context
	build *Build
	// top is the app's kustomization, which stands for whatever cannot be traced.
	top manifest.Position
	// written answers what it can without the second build.
	written *written
	layers  []layer
	found   map[manifest.Ref][]layer
}

// layer is a resource, a strategic merge patch, a generator's entry or, if Value is a list, a JSON patch.
type layer struct {
	manifest.Document
	isPatch bool
}

func (t *trace) layersOf(ref manifest.Ref) []layer {
	if t.found != nil {
		return t.found[ref]
	}
	t.found = map[manifest.Ref][]layer{}
	// A patch may depend on the annotations as they were. If this run fails, the origins are just unknown.
	resources, _ := newRun(t.ctx, t.build, t).execute()
	for _, r := range resources {
		var numbers []int
		for key := range r.GetAnnotations() {
			digits, isMark := strings.CutPrefix(key, markPrefix)
			if number, err := strconv.Atoi(digits); isMark && err == nil {
				numbers = append(numbers, number)
			}
		}
		slices.Sort(numbers)
		name := nameOf(&r.RNode)
		for _, number := range numbers {
			t.found[name] = append(t.found[name], t.layers[number])
		}
	}
	return t.found[ref]
}

func (t *trace) add(doc manifest.Document, as use) (annotation string) {
	t.layers = append(t.layers, layer{doc, as == asPatch})
	return markPrefix + strconv.Itoa(len(t.layers)-1)
}

// mark returns a file of resources or patches with its annotations, or as it is if it takes none.
func (t *trace) mark(file input.File, as use) []byte {
	docs, err := file.Documents()
	if err != nil || len(docs) == 0 {
		return file.Text
	}
	if operations, isList := docs[0].Value.([]any); isList {
		add := map[string]any{"op": "add", "path": "/metadata/annotations/" + t.add(docs[0], asPatch), "value": ""}
		text, _ := json.Marshal(append(slices.Clip(operations), add)) // Decoded YAML always encodes.
		return text
	}
	byName := index(docs)
	nodes, err := batch.Nodes(file.Text)
	if err != nil {
		return file.Text
	}
	var marked []byte
	for _, node := range nodes {
		if doc, found := byName[nameOf(node)]; found {
			// Null annotations take no key. Should it still fail, this input goes untraced.
			if len(node.GetAnnotations()) == 0 {
				_ = node.SetAnnotations(nil)
			}
			_ = node.PipeE(yaml.SetAnnotation(t.add(doc, as), "x"))
		}
		marked = append(append(marked, "---\n"...), node.MustString()...)
	}
	return marked
}

func nameOf(node *yaml.RNode) manifest.Ref {
	return manifest.Ref{
		APIVersion: node.GetApiVersion(), Kind: node.GetKind(), Namespace: node.GetNamespace(), Name: node.GetName(),
	}
}

// index returns a file's objects by name, with those inside lists.
func index(docs []manifest.Document) map[manifest.Ref]manifest.Document {
	byName := map[manifest.Ref]manifest.Document{}
	for _, doc := range docs {
		fields, _ := doc.Value.(map[string]any)
		byName[manifest.Object{Data: fields}.Ref()] = doc
		items, _ := fields["items"].([]any)
		for i, item := range items {
			inner := manifest.Document{Value: item, Origin: manifest.Within(doc.Origin, manifest.Keys("items").Index(i))}
			maps.Copy(byName, index([]manifest.Document{inner}))
		}
	}
	return byName
}

// markInline annotates the patches and generators that stand in a kustomization itself.
func (t *trace) markInline(k *kustomization) {
	//nolint:staticcheck // Deprecated fields still work.
	byField := map[string][]types.Patch{"patches": k.Patches, "patchesJson6902": k.PatchesJson6902}
	for field, patches := range byField {
		for i, patch := range patches {
			if patch.Patch != "" {
				file := k.inline(manifest.Keys(field).Index(i).Key("patch"), patch.Patch)
				patches[i].Patch = string(t.mark(file, asPatch))
			}
		}
	}
	generator := func(args *types.GeneratorArgs, field string, i int) {
		annotation := t.add(manifest.Document{Origin: k.doc.Origin.Locate(manifest.Keys(field).Index(i))}, asResource)
		marked := &types.GeneratorOptions{Annotations: map[string]string{annotation: ""}}
		args.Options = types.MergeGlobalOptionsIntoLocal(args.Options, marked)
	}
	for i := range k.ConfigMapGenerator {
		generator(&k.ConfigMapGenerator[i].GeneratorArgs, "configMapGenerator", i)
	}
	for i := range k.SecretGenerator {
		generator(&k.SecretGenerator[i].GeneratorArgs, "secretGenerator", i)
	}
}

// inline returns a string of the kustomization as a file. Only a literal block keeps its lines.
func (k *kustomization) inline(path manifest.Path, text string) input.File {
	at := k.doc.Origin.Locate(path)
	if lines := bytes.Split(k.file.Text, []byte("\n")); k.file.Origins == nil && at.Line > 0 && at.Line <= len(lines) &&
		regexp.MustCompile(`patch:\s*\|[-+\d]*\s*(#.*)?$`).Match(lines[at.Line-1]) {
		return input.File{Name: at.File, Text: []byte(strings.Repeat("\n", at.Line) + text)}
	}
	docs, _ := manifest.Decode(at.File, []byte(text))
	return input.File{Name: at.File, Text: []byte(text), Origins: slices.Repeat([]manifest.Origin{at}, len(docs))}
}
