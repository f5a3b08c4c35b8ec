package ytt

import (
	"bytes"
	"path"
	"slices"

	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// exposure is a plain file as ytt's overlays are shown it.
type exposure struct {
	text []byte
	// untouched is what ytt prints for the file if no overlay changes it.
	untouched []byte
}

// mayOverlay tells whether the annotation that makes an overlay is written anywhere in a unit, its libraries included.
// Code cannot make one up. Without it ytt would only reprint the plain files, which takes long for large ones.
func mayOverlay(members []*member) bool {
	return slices.ContainsFunc(members, func(m *member) bool {
		if !m.isYAML || m.role == data || m.role == plain {
			return false
		}
		// ytt reports a library that it needs and cannot read.
		_, _ = m.read()
		return bytes.Contains(m.text(), []byte("overlay/match"))
	})
}

// expose returns the plain files that ytt can parse. The others keep their bytes.
func expose(members []*member) map[*member]exposure {
	exposed := map[*member]exposure{}
	for _, m := range members {
		if m.role != plain || m.isJSONArray() || input.CheckAliases(m.display(), m.text()) != nil {
			continue
		}
		text := m.text()
		untouched, err := reprint(text)
		if err != nil && path.Ext(m.name) == ".json" {
			text = jsonAsYAML(text)
			untouched, err = reprint(text)
		}
		if err == nil && len(untouched) > 0 {
			exposed[m] = exposure{text, untouched}
		}
	}
	return exposed
}

func reprint(text []byte) (printed []byte, err error) {
	defer recoverTo(&err)
	docs, err := yamlmeta.NewDocumentSetFromBytes(text, yamlmeta.DocSetOpts{WithoutComments: true})
	if err != nil {
		return nil, err
	}
	docs.OverrideMapKeys()
	return docs.AsBytes()
}

// jsonAsYAML rewrites JSON that is not also YAML, such as several objects in a row. It returns nothing for broken
// JSON, which is reported when the file's objects are read.
func jsonAsYAML(text []byte) []byte {
	objects, _ := manifest.Parse("", text)
	var converted []byte
	for _, object := range objects {
		encoded, err := object.Encode()
		if err != nil {
			return nil
		}
		converted = slices.Concat(converted, []byte("---\n"), encoded)
	}
	return converted
}
