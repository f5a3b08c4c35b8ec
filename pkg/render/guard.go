package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/internal/engine/sandbox"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/sys/limits"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// excerptLines is how many lines are shown on each side of a fault.
const excerptLines = 4

// guarded runs the libraries in the sandbox, and words a crash as an error of the app.
func (j *job) guarded(work func() error) error {
	err := j.sandbox.Run(work)
	j.debug(j.secrets.Redactor.LibraryText(j.printed.String()))
	// A run that finds a field's line would only print and log the same again.
	j.sandbox.Log, j.sandbox.Stderr = nil, nil
	if crash, ok := errors.AsType[*sandbox.Crash](err); ok {
		return input.Errorf(j.place(), "%s failed: %s", j.result.Pipeline, crash.Reason)
	}
	if fault, ok := errors.AsType[*input.OutputError](err); ok && j.renderer.Debug != nil {
		j.debug(excerpt(j.secrets.Redactor.Excerpt(fault.Text), fault.Line))
	}
	return err
}

// place is the position of what concerns the whole app.
func (j *job) place() manifest.Position {
	return manifest.Position{File: j.ws.Display(j.dir)}
}

func (j *job) debug(text string) {
	if j.renderer.Debug != nil && text != "" {
		fmt.Fprint(j.renderer.Debug, text)
	}
}

// excerpt returns the numbered lines around one line of a text.
func excerpt(text string, line int) string {
	var shown strings.Builder
	shown.WriteString("the rendered text, with secrets masked:\n")
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for number := max(1, line-excerptLines); number <= min(len(lines), line+excerptLines); number++ {
		pointer := " "
		if number == line {
			pointer = ">"
		}
		fmt.Fprintf(&shown, "%s %4d | %s\n", pointer, number, lines[number-1])
	}
	return shown.String()
}

// logged turns what a library logs into a warning.
func (j *job) logged(message string) {
	// Helm's advice to move requirements.yaml and requirements.lock says nothing about the objects.
	if strings.Contains(message, `since apiVersion "v2"`) {
		j.debug(message + "\n")
		return
	}
	// Helm 4 does not say what has returned the value.
	message = strings.Replace(message, "WARN returned non-bool value", "a dependency's switch is not a boolean:", 1)
	// Helm ends its warnings about values with the value.
	message, _, _ = strings.Cut(message, " (")
	for _, label := range []string{"warning: ", "Warning: ", "WARNING: ", "WARN "} {
		message = strings.TrimPrefix(message, label)
	}
	j.warn(finding.RendererWarning, j.place(), message)
}

// warn adds a warning, once.
func (j *job) warn(code finding.Code, at manifest.Position, message string) {
	isSame := func(w finding.Finding) bool { return w.File == at.File && w.Line == at.Line && w.Message == message }
	if !slices.ContainsFunc(j.result.Warnings, isSame) {
		warning := finding.Finding{Severity: finding.Warning, Code: code, File: at.File, Line: at.Line, Message: message}
		j.result.Warnings = append(j.result.Warnings, warning)
	}
}

func (j *job) checkOutput() error {
	if len(j.result.Objects) == 0 && !j.AllowEmpty {
		return input.Errorf(j.place(),
			"%s gave no objects, so Argo CD would prune the whole app; set allow-empty if that is meant",
			j.result.Pipeline)
	}
	for _, object := range j.result.Objects {
		if err := limits.CheckDepth(object); err != nil {
			return err
		}
		if err := refuseCiphertext(object); err != nil {
			return err
		}
	}
	return nil
}
