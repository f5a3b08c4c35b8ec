package helm

import (
	"cmp"
	"log"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/parallel"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Document is one piece of a chart's output: a document from a template, or a file in crds/.
type Document struct {
	Text    []byte
	Objects []manifest.Object
}

// piece is a document before it is sorted. releaseutil.SortManifests would parse each once more,
// and forget which of its template's documents it is.
type piece struct {
	Document
	template string
	index    int
	kind     string
	// hooks is nil for a plain manifest.
	hooks []string
}

func (r *rendering) documents(output map[string]string) ([]Document, error) {
	var docs []Document
	if r.IncludeCRDs {
		for _, crd := range r.root.CRDObjects() {
			text := append(slices.Clip(crd.File.Data), '\n')
			objects, err := r.parseCRDs(r.names[crd.File], text)
			if err != nil {
				return nil, err
			}
			docs = append(docs, Document{Text: text, Objects: objects})
		}
	}
	var pieces []piece
	for _, name := range slices.Sorted(maps.Keys(output)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			for i, text := range r.split(output[name]) {
				pieces = append(pieces, piece{Document: Document{Text: []byte(text + "\n")}, template: name, index: i})
			}
		}
	}
	pieces, err := parallel.Map(pieces, r.decode)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(pieces, func(a, b piece) int {
		hooksLast := min(len(a.hooks), 1) - min(len(b.hooks), 1)
		return cmp.Or(hooksLast, r.installRank(a.kind)-r.installRank(b.kind), strings.Compare(a.kind, b.kind))
	})
	if err := r.trimLastManifest(pieces); err != nil {
		return nil, err
	}
	for _, piece := range slices.DeleteFunc(pieces, r.leftOut) {
		docs = append(docs, piece.Document)
	}
	return docs, nil
}

// trimLastManifest takes the white space off the end of the manifests, as `helm template` does before the hooks.
func (r *rendering) trimLastManifest(sorted []piece) (err error) {
	for i, p := range slices.Backward(sorted) {
		if p.hooks == nil {
			if trimmed := strings.TrimSpace(string(p.Text)) + "\n"; len(trimmed) < len(p.Text) {
				p.Text = []byte(trimmed)
				sorted[i], err = r.decode(p)
			}
			break
		}
	}
	return err
}

// split cuts a template's output as Helm does: at any line that begins with three hyphens.
func (p program) split(output string) []string {
	var texts []string
	parts := strings.Split("\n"+strings.TrimLeftFunc(output, unicode.IsSpace), "\n---")
	for i, text := range parts {
		if text = strings.TrimLeftFunc(text, unicode.IsSpace); !p.keepsEnd || i < len(parts)-1 {
			text = strings.TrimSpace(text)
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (r *rendering) decode(p piece) (piece, error) {
	file := r.names[r.templates[p.template]]
	docs, err := r.decodeText(file, p.Text)
	if err != nil {
		return p, input.InOutput(err, p.Text)
	}
	// The user cannot fix a chart that came as an archive. Its repeated keys are warned of.
	if !strings.Contains(file, "//") {
		if err := input.CheckSeparators(docs); err != nil {
			return p, input.InOutput(err, p.Text)
		}
	}
	for i, doc := range docs {
		// Finding a line renders again, which must not happen here, on several goroutines.
		doc.Origin = manifest.Position{File: file}
		if _, err := manifest.Objects([]manifest.Document{doc}); err != nil {
			return p, err
		}
		docs[i].Origin = origin{r, p.template, p.index, doc.Value}
		kind, _ := manifest.Keys("kind").Get(doc.Value)
		p.kind, _ = kind.(string)
		if hooks, found := manifest.Keys("metadata", "annotations", "helm.sh/hook").Get(doc.Value); found {
			text, _ := hooks.(string)
			p.hooks = strings.Split(strings.ToLower(text), ",")
		}
	}
	p.Objects, err = manifest.Objects(docs)
	return p, err
}

func (r *rendering) leftOut(p piece) bool {
	left := len(p.Objects) == 0
	for _, hook := range p.hooks {
		switch strings.TrimSpace(hook) {
		case "test", "test-success":
			left = left || r.SkipTests
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade",
			"pre-delete", "post-delete", "pre-rollback", "post-rollback":
		default:
			log.Printf("Helm leaves out a %s of %s, because it does not know the hook %q",
				p.kind, r.names[r.templates[p.template]], hook)
			return true
		}
	}
	return left || r.SkipHooks && p.hooks != nil
}

func (p program) installRank(kind string) int {
	if rank := slices.Index(p.installOrder, kind); rank >= 0 {
		return rank
	}
	return len(p.installOrder)
}
