package input

import (
	"cmp"
	"errors"

	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// Disk gives files as they are written. It lies under ytt's layers, and is itself the Opener of a render without ytt,
// where it refuses a template.
type Disk struct {
	// Intercept, if set, is given each file that is read, and returns the content that the render is to see.
	Intercept func(ws *workspace.Workspace, name string, content []byte) []byte
	// Secrets decrypts what is opened as YAML.
	Secrets *Secrets
}

// Read returns a file's content. It may be called from several goroutines at once.
func (d Disk) Read(ws *workspace.Workspace, name string) ([]byte, error) {
	content, err := ws.Read(name)
	if err == nil && d.Intercept != nil {
		content = d.Intercept(ws, name, content)
	}
	d.Secrets.Note(File{Name: name, Text: content})
	return content, err
}

// Enter implements Opener.
func (Disk) Enter(*workspace.Workspace, string) error { return nil }

// Open implements Opener.
func (d Disk) Open(ws *workspace.Workspace, name string) (File, error) {
	raw, err := d.Read(ws, name)
	return File{Name: ws.Display(name), Text: raw}, err
}

// ReadYAML returns a file decrypted and safe to parse, whatever markup it has.
func (d Disk) ReadYAML(ws *workspace.Workspace, name string) (File, error) {
	file, err := d.Open(ws, name)
	if err != nil {
		return file, err
	}
	return d.Secrets.AsYAML(file)
}

// OpenYAML implements Opener.
func (d Disk) OpenYAML(ws *workspace.Workspace, name string) (File, error) {
	file, err := d.Open(ws, name)
	if err := cmp.Or(err, CheckSaved(file.Name, file.Text)); err != nil {
		return file, err
	}
	return unlessTemplate(d.Secrets.AsYAML(file))
}

// OpenText implements Opener.
func (Disk) OpenText(name, text string) (File, error) {
	return unlessTemplate(File{Name: name, Text: []byte(text)}.AsYAML())
}

// ConsumedError is an Opener's refusal of a file that ytt has used up, such as a library or an overlay.
type ConsumedError struct {
	File, Holds, Fix string
}

func (e *ConsumedError) Error() string { return e.wordedFor("the next stage").Error() }

func (e *ConsumedError) wordedFor(program string) error {
	return Errorf(manifest.Position{File: e.File},
		"holds %s, so %s would get nothing from it; %s", e.Holds, program, e.Fix)
}

// AskedBy rewords a ConsumedError to name the program that asked for the file. Any other error stays as it is.
func AskedBy(program string, err error) error {
	if consumed, ok := errors.AsType[*ConsumedError](err); ok {
		return consumed.wordedFor(program)
	}
	return err
}
