package ytt

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"carvel.dev/ytt/pkg/files"
	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/sys/manifestfile"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

// role is how a file is given to ytt.
type role int

const (
	// data is open to data.read, and to nothing else.
	data role = iota
	// hiddenDir stands for the files below it, which are data. It is listed only if ytt runs.
	hiddenDir
	// library is for load, or lies in _ytt_lib.
	library
	// plain is YAML without markup, which an overlay may change.
	plain
	// template is YAML or text with markup.
	template
	// optional is a template in a chart's directory that nobody named. It counts if it gives data values or
	// overlays. Otherwise it is left alone, since another site's values need not evaluate with this site's data.
	optional
)

const privateLibraries = "_ytt_lib"

// member is one file of a unit.
type member struct {
	disk input.Disk
	// ws is nil for text that came as a parameter.
	ws   *workspace.Workspace
	name string
	// path is the name that templates know the file by.
	path   string
	role   role
	isYAML bool
	// shared marks what came by ytt-files.
	shared bool
	// hidden marks a file that is only data because its name, or that of a directory above it, starts with a dot.
	hidden bool
	// raw is the content, once it has been read.
	raw []byte
	// encrypted is the content on disk, if raw has been decrypted for overlays to see.
	encrypted []byte
	markup    markup
}

// markup is what a file's comments say.
type markup struct {
	// line is that of the first piece of markup, or 0 if there is none.
	line int
	// unparsable is set if ytt cannot tell a comment from the rest, so that any #@ has to count.
	unparsable bool
	// schema, values and overlay tell which kinds of document the file appears to hold.
	schema, values, overlay bool
	// skipped is set if a comment holds Argo CD's marker for files to pass over.
	skipped bool
}

func (m *member) display() string {
	if m.ws == nil {
		return m.name
	}
	return m.ws.Display(m.name)
}

func (m *member) read() ([]byte, error) {
	if m.raw != nil || m.ws == nil {
		return m.raw, nil
	}
	var err error
	m.raw, err = m.disk.Read(m.ws, m.name)
	return m.raw, err
}

// text returns the content of a member that has been read, as UTF-8.
func (m *member) text() []byte { return workspace.Text(m.raw) }

func (m *member) isPrivate() bool {
	return slices.Contains(strings.Split(m.path, "/"), privateLibraries)
}

func (m *member) isLibrary() bool {
	return files.MustNewFileFromSource(files.NewBytesSource(m.path, nil)).IsLibrary()
}

func (m *member) hasMarkup() bool { return m.role != data && m.markup.line > 0 }

func (m *member) givesValues() bool {
	return (m.role == template || m.role == optional) && (m.markup.schema || m.markup.values)
}

// classify settles the role. It reads the file only if its name allows markup.
func (m *member) classify() error {
	if m.role == hiddenDir || isHidden(m.path) {
		m.hidden = true
		return nil
	}
	return m.classifyAsked()
}

// classifyAsked is classify for a file that was asked for by name, which counts even if it is hidden.
func (m *member) classifyAsked() error {
	extension := path.Ext(m.name)
	m.isYAML = m.isYAML || extension == ".yaml" || extension == ".yml" || detect.IsKustomization(path.Base(m.name))
	if m.isPrivate() {
		m.role = library
		return nil
	}
	if !m.isYAML && extension != ".txt" && extension != ".star" {
		return nil
	}
	if err := m.findMarkup(); err != nil {
		return err
	}
	switch {
	case m.isLibrary() && (m.markup.line > 0 || extension == ".star"):
		m.role = library
	case m.markup.line > 0:
		m.role = template
	case m.isYAML && !m.isLibrary():
		m.role = plain
	}
	return nil
}

func (m *member) findMarkup() error {
	if _, err := m.read(); err != nil {
		return err
	}
	text := m.text()
	switch {
	case m.isYAML:
		if !bytes.Contains(text, []byte("#@")) {
			return nil
		}
		if err := input.CheckAliases(m.display(), text); err != nil {
			return err
		}
		m.markup = yamlMarkup(text)
	case path.Ext(m.name) == ".star":
		// Other programs use Starlark too.
		m.markup.line = lineOf(text, "@ytt:")
	default:
		if _, rest, _ := bytes.Cut(text, []byte("(@")); bytes.Contains(rest, []byte("@)")) {
			m.markup.line = lineOf(text, "(@")
		}
	}
	return nil
}

// yamlMarkup asks ytt's parser for the comments, because a script in a block scalar may hold #@ too.
func yamlMarkup(text []byte) markup {
	docs, err := parse("", text)
	if err != nil {
		return markup{
			line:       lineOf(text, "#@"),
			unparsable: true,
			values:     bytes.Contains(text, []byte("#@data/values")),
			overlay:    bytes.Contains(text, []byte("#@overlay/match")),
			skipped:    manifestfile.IsSkipped(text),
		}
	}
	var found markup
	for _, comment := range docs.AllComments {
		if found.line == 0 && strings.HasPrefix(comment.Data, "@") {
			found.line = max(1, comment.Position.LineNum())
		}
		found.skipped = found.skipped || manifestfile.IsSkipped([]byte(comment.Data))
	}
	for _, doc := range docs.Items {
		for _, comment := range doc.Comments {
			switch {
			case strings.HasPrefix(comment.Data, "@data/values-schema"):
				found.schema = true
			case strings.HasPrefix(comment.Data, "@data/values"):
				found.values = true
			case strings.HasPrefix(comment.Data, "@overlay/match"), strings.Contains(comment.Data, "template.replace("):
				found.overlay = true
			}
		}
	}
	return found
}

// lineOf returns the line on which a mark first occurs, or 0.
func lineOf(text []byte, mark string) int {
	before, _, found := bytes.Cut(text, []byte(mark))
	if !found {
		return 0
	}
	return bytes.Count(before, []byte("\n")) + 1
}

func parse(name string, text []byte) (docs *yamlmeta.DocumentSet, err error) {
	defer recoverTo(&err)
	return yamlmeta.NewDocumentSetFromBytes(text, yamlmeta.DocSetOpts{AssociatedName: name})
}

func hasPath(members []*member, path string) bool {
	return slices.ContainsFunc(members, func(m *member) bool { return m.path == path })
}
