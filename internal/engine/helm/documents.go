package helm

import (
	"cmp"
	"log"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/releaseutil"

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
			objects, err := manifest.Parse(r.names[crd.File], text)
			if err != nil {
				return nil, err
			}
			docs = append(docs, Document{Text: text, Objects: objects})
		}
	}
	var pieces []piece
	for _, name := range slices.Sorted(maps.Keys(output)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			for i, text := range split(output[name]) {
				pieces = append(pieces, piece{Document: Document{Text: []byte(text + "\n")}, template: name, index: i})
			}
		}
	}
	pieces, err := parallel.Map(pieces, r.decode)
	if err != nil {
		return nil, err
	}
	pieces = slices.DeleteFunc(pieces, r.leftOut)
	slices.SortStableFunc(pieces, func(a, b piece) int {
		hooksLast := min(len(a.hooks), 1) - min(len(b.hooks), 1)
		return cmp.Or(hooksLast, installRank(a.kind)-installRank(b.kind), strings.Compare(a.kind, b.kind))
	})
	for _, piece := range pieces {
		docs = append(docs, piece.Document)
	}
	return docs, nil
}

// split cuts a template's output as Helm does: at any line that begins with three hyphens.
func split(output string) []string {
	var texts []string
	for text := range strings.SplitSeq("\n"+strings.TrimSpace(output), "\n---") {
		if text = strings.TrimSpace(text); text != "" {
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

func installRank(kind string) int {
	if rank := slices.Index(releaseutil.InstallOrder, kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}
