package batch

import (
	"path"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// tree is a kustomization with all its bases, components and files of resources. Its maps go by resolved path.
type tree struct {
	*memory
	kustomizations map[string]*kustomization
	files          map[string]*file
	// pieces are those of all files, in the order of the survey.
	pieces []*piece
	traits
}

// kustomization is one of a tree's.
type kustomization struct {
	types.Kustomization
	// listings are the entries of resources and components that name it.
	listings []listing
}

// listing is an entry of a kustomization's resources. For a component, the index is -1.
type listing struct {
	in    *kustomization
	index int
}

// file is a file of resources.
type file struct {
	text     []byte
	listings []listing
	pieces   []*piece
}

// survey reads the tree. It reports false if that holds anything that could tie any object to any other.
func survey(files filesys.FileSystem, dir string) (*tree, bool) {
	t := &tree{
		memory:         &memory{FileSystem: files, places: map[string]place{}, texts: map[string]content{}},
		kustomizations: map[string]*kustomization{}, files: map[string]*file{},
	}
	root, _, err := t.CleanedAbs(dir)
	if err != nil || t.visit(string(root)) == nil {
		return nil, false
	}
	_, err = parallel.Map(t.suspects(), func(p *piece) (struct{}, error) { return struct{}{}, p.identify() })
	// A file of resources that is also a patch or a generator's input must be read whole.
	hasDualUse := slices.ContainsFunc(t.inputs, func(name string) bool { return t.files[name] != nil })
	return t, err == nil && !hasDualUse && (!t.drops || !t.mayCollide())
}

// visit reads the kustomization in a directory, and all that it lists. It returns nil if batches are ruled out.
func (t *tree) visit(dir string) *kustomization {
	name, text, ok := t.find(dir)
	if !ok {
		return nil
	}
	if k, seen := t.kustomizations[name]; seen {
		// If this is a circle, the library will say so.
		t.repeats = true
		return k
	}
	k := &kustomization{}
	t.kustomizations[name] = k
	if k.Unmarshal(text) != nil {
		return nil
	}
	k.FixKustomization()
	if k.CheckEmpty() != nil || !actsOnEachAlone(k.Kustomization) || !t.note(k, dir) {
		return nil
	}
	for i, entry := range k.Resources {
		if !t.follow(dir, entry, listing{k, i}) {
			return nil
		}
	}
	for _, entry := range k.Components {
		if !t.follow(dir, entry, listing{k, -1}) {
			return nil
		}
	}
	return k
}

// find returns a directory's one kustomization.
func (t *tree) find(dir string) (name string, text []byte, ok bool) {
	found := 0
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		if resolved, content, err := t.load(dir, base); err == nil {
			name, text = resolved, content
			found++
		}
	}
	return name, text, found == 1 && path.Dir(name) == dir
}

// load reads a file that a kustomization names.
func (t *tree) load(dir, entry string) (name string, text []byte, err error) {
	parent, base, err := t.CleanedAbs(within(dir, entry))
	if err != nil {
		return "", nil, err
	}
	name = parent.Join(base)
	text, err = t.ReadFile(name)
	return name, text, err
}

func within(dir, entry string) string {
	if path.IsAbs(entry) {
		return entry
	}
	return path.Join(dir, entry)
}

// follow reads the file or directory that an entry names.
func (t *tree) follow(dir, entry string, from listing) bool {
	parent, base, err := t.CleanedAbs(within(dir, entry))
	if err != nil {
		return false
	}
	if base == "" {
		inner := t.visit(string(parent))
		if inner != nil {
			inner.listings = append(inner.listings, from)
		}
		return inner != nil
	}
	name := parent.Join(base)
	f, seen := t.files[name]
	if !seen {
		f = &file{}
		if f.text, err = t.ReadFile(name); err != nil || detect.IsKustomization(base) {
			return false
		}
		f.cut()
		t.files[name], t.pieces = f, append(t.pieces, f.pieces...)
	}
	t.repeats = t.repeats || seen
	f.listings = append(f.listings, from)
	return true
}

// actsOnEachAlone tells whether a kustomization has only fields that treat an object without regard to the others,
// or that concern the tied ones. A field that a later kustomize adds is not among them.
func actsOnEachAlone(k types.Kustomization) bool {
	known := []string{
		"TypeMeta", "MetaData", "Resources", "Components", "Namespace", "NamePrefix", "NameSuffix", "CommonLabels",
		"Labels", "CommonAnnotations", "Images", "Replicas", "Patches", "PatchesStrategicMerge", "PatchesJson6902",
		"ConfigMapGenerator", "SecretGenerator", "GeneratorOptions",
	}
	for field, value := range reflect.ValueOf(k).Fields() {
		isEmpty := value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
		if !isEmpty && !slices.Contains(known, field.Name) {
			return false
		}
	}
	return true
}
