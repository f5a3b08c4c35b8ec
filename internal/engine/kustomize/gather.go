package kustomize

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// gatherer builds, in linear time, a tree of kustomizations that only list local resources. The library compares
// each resource with every other. Whatever is unusual or wrong is left to the library, so this reports no errors.
type gatherer struct {
	*Build
	// entries holds the types of the files in each directory that is reached through no link.
	entries map[string]map[string]fs.FileMode
	files   []string
}

// gathered is an object with what orders it.
type gathered struct {
	manifest.Object
	id resid.ResId
	// rank, byKind and byName are the library's keys.
	rank           int
	byKind, byName string
}

var errUnusual = errors.New("left to the library")

// referrers are the kinds that the library rewrites to follow the objects that they name.
var referrers = []string{
	"APIService", "ClusterRole", "ClusterRoleBinding", "CronJob", "DaemonSet", "Deployment", "HorizontalPodAutoscaler", "Ingress",
	"Job", "MutatingWebhookConfiguration", "Node", "PersistentVolume", "PersistentVolumeClaim", "Pod", "PodTemplate", "ReplicaSet",
	"ReplicationController", "Role", "RoleBinding", "Service", "ServiceAccount", "StatefulSet", "StorageClass",
	"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
}

// firstKinds are the other kinds that the library puts before the rest, in its order.
var firstKinds = []string{
	"Namespace", "ResourceQuota", "CustomResourceDefinition", "PodSecurityPolicy", "ConfigMap", "Secret", "Endpoints",
	"LimitRange", "PriorityClass", "PodDisruptionBudget",
}

func (b *Build) gather() ([]manifest.Object, bool) {
	g := &gatherer{Build: b, entries: map[string]map[string]fs.FileMode{}}
	if b.Chart != nil || !g.list(b.Dir, nil) {
		return nil, false
	}
	var chunks []chunk
	for _, name := range g.files {
		file, err := b.Opener.OpenYAML(b.Workspace, name)
		if err != nil {
			return nil, false
		}
		chunks = append(chunks, cut(file)...)
	}
	read, err := parallel.Map(chunks, chunk.read)
	if err != nil {
		return nil, false
	}
	all := make([]*gathered, 0, len(chunks))
	seen := make(map[resid.ResId]bool, len(chunks))
	for _, item := range slices.Concat(read...) {
		if seen[item.id] {
			return nil, false
		}
		all, seen[item.id] = append(all, item), true
	}
	slices.SortFunc(all, func(a, b *gathered) int {
		return cmp.Or(a.rank-b.rank, strings.Compare(a.byKind, b.byKind), strings.Compare(a.byName, b.byName))
	})
	objects := make([]manifest.Object, len(all))
	for i, item := range all {
		objects[i] = item.Object
	}
	return objects, true
}

// list adds the files of the kustomization in dir. parents are the directories that led to it.
func (g *gatherer) list(dir string, parents []string) bool {
	var names []string
	for _, base := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if mode, found := g.mode(path.Join(dir, base)); found && !mode.IsRegular() {
			return false
		} else if found {
			names = append(names, path.Join(dir, base))
		}
	}
	if len(names) != 1 || slices.ContainsFunc(parents, func(parent string) bool { return workspace.Below(parent, dir) }) {
		return false
	}
	k, err := g.openKustomization(g.Workspace, names[0])
	if err != nil {
		return false
	}
	entries := onlyResources(k.doc)
	for _, listed := range entries {
		entry, _ := listed.(string)
		name := path.Join(dir, entry)
		if _, isGit := fetch.ParseGitBase(entry); isGit || entry == "" || path.IsAbs(entry) || strings.Contains(entry, ":") ||
			strings.Contains(strings.ReplaceAll("/"+strings.ReplaceAll(entry, "/", "//")+"/", "/../", ""), "..") {
			return false
		}
		switch mode, found := g.mode(name); {
		case found && mode.IsDir() && g.list(name, append(slices.Clip(parents), dir)):
		case found && mode.IsRegular() && (g.LoadAnywhere || workspace.Below(name, dir)) && !detect.IsKustomization(path.Base(name)):
			g.files = append(g.files, name)
		default:
			return false
		}
	}
	return len(entries) > 0
}

// onlyResources returns the resources of a kustomization that says nothing else.
func onlyResources(doc manifest.Document) []any {
	fields, _ := doc.Value.(map[string]any)
	for key, value := range fields {
		if key != "resources" && (key != "apiVersion" || value != types.KustomizationVersion) && (key != "kind" || value != types.KustomizationKind) {
			return nil
		}
	}
	resources, _ := fields["resources"].([]any)
	return resources
}

func (g *gatherer) mode(name string) (fs.FileMode, bool) {
	dir := path.Dir(name)
	if g.entries[dir] == nil {
		g.entries[dir] = map[string]fs.FileMode{}
		if resolved, err := g.Workspace.Real(dir); err == nil && resolved == dir {
			entries, _ := g.Workspace.List(dir)
			for _, entry := range entries {
				g.entries[dir][entry.Name()] = entry.Type()
			}
		}
	}
	mode, found := g.entries[dir][path.Base(name)]
	return mode, found
}

// chunk is some whole documents of a file.
type chunk struct {
	text   []byte
	byName func() map[manifest.Ref]manifest.Document
	file   string
}

// cut lets the cores share a large file. Both sides keep the separator, since the library reads a lone list differently.
func cut(file input.File) []chunk {
	const size, separator = 16 << 10, "\n---\n"
	byName := sync.OnceValue(func() map[manifest.Ref]manifest.Document {
		docs, _ := file.Documents()
		return index(docs)
	})
	var chunks []chunk
	text := file.Text
	for len(text) > size {
		at := bytes.Index(text[size:], []byte(separator))
		if at < 0 {
			break
		}
		chunks, text = append(chunks, chunk{text[:size+at+len(separator)], byName, file.Name}), text[size+at:]
	}
	return append(chunks, chunk{text, byName, file.Name})
}

func (c chunk) read() ([]*gathered, error) {
	resources, err := factory().SliceFromBytes(c.text)
	if err = cmp.Or(err, checkEnds(c.file, c.text)); err != nil {
		return nil, err
	}
	items := make([]*gathered, len(resources))
	for i, r := range resources {
		if items[i], err = c.take(r); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (c chunk) take(r *resource.Resource) (*gathered, error) {
	object, err := convert(r)
	if err != nil {
		return nil, err
	}
	ref := object.Ref()
	metadata, _ := object.Data["metadata"].(map[string]any)
	_, hasNamespace := metadata["namespace"]
	if !isWhole(object) || ref.Name == "" || hasNamespace && ref.Namespace == "" || slices.Contains(referrers, ref.Kind) ||
		ref.Kind == "Namespace" && ref.APIVersion != "v1" || !plainAnnotations(metadata, r) {
		return nil, errUnusual
	}
	object.Origin = fileOrigin{c.byName, c.file, ref}
	gvk := resid.NewGvk(ref.Group(), ref.Version(), ref.Kind)
	item := &gathered{
		Object: object, id: resid.NewResIdWithNamespace(gvk, ref.Name, ref.Namespace), rank: len(firstKinds),
		byKind: cmp.Or(gvk.Group, "~G") + "_" + cmp.Or(gvk.Version, "~V") + "_" + gvk.Kind, byName: cmp.Or(ref.Namespace, "~X") + "|" + ref.Name,
	}
	item.id.Namespace = item.id.EffectiveNamespace()
	if rank := slices.Index(firstKinds, ref.Kind); rank >= 0 {
		item.rank = rank
	}
	return item, nil
}

// plainAnnotations tells whether the library leaves them alone. It drops an empty map, takes a number or a date
// as it is spelt, and acts on its own keys.
func plainAnnotations(metadata map[string]any, r *resource.Resource) bool {
	written, found := metadata["annotations"]
	if !found {
		return true
	}
	annotations, _ := written.(map[string]any)
	spelt := r.GetAnnotations()
	for key, value := range annotations {
		if text, _ := value.(string); text == "" || text != spelt[key] || strings.Contains(key, "config.k") || strings.ContainsAny(text, "\n\r") {
			return false
		}
	}
	return len(annotations) > 0
}

// fileOrigin parses its file for lines when it is first asked for one.
type fileOrigin struct {
	byName func() map[manifest.Ref]manifest.Document
	file   string
	ref    manifest.Ref
}

func (o fileOrigin) Locate(path manifest.Path) manifest.Position {
	if doc, found := o.byName()[o.ref]; found {
		return doc.Origin.Locate(path)
	}
	return manifest.Position{File: o.file}
}
