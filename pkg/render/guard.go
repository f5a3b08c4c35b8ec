package render

import (
	"fmt"
	"log"
	"runtime"
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/engine/input"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// maxDepth is far beyond any CRD, and far below where a recursive reader would be in trouble.
const maxDepth = 200

// guarded runs the libraries. A panic becomes an error, and what they log becomes warnings.
func (j *job) guarded(run func() error) (err error) {
	writer, flags := log.Writer(), log.Flags()
	log.SetOutput(logSink{j})
	log.SetFlags(0)
	defer func() {
		log.SetOutput(writer)
		log.SetFlags(flags)
		if cause := recover(); cause != nil {
			reason, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
			err = input.Errorf(manifest.Position{File: j.ws.Display(j.dir)}, "%s failed: %s", j.result.Pipeline, reason)
		}
	}()
	return run()
}

type logSink struct{ *job }

func (s logSink) Write(line []byte) (int, error) {
	message := strings.TrimSpace(string(line))
	if calledByFatal() {
		// kustomize has paths that would end the process with status 1.
		panic(message)
	}
	// Helm ends its warnings about values with the value.
	message, _, _ = strings.Cut(message, " (")
	for _, label := range []string{"warning: ", "Warning: ", "WARNING: "} {
		message = strings.TrimPrefix(message, label)
	}
	warning := Warning{Code: "renderer-warning", Position: manifest.Position{File: s.ws.Display(s.dir)}, Message: message}
	if !slices.ContainsFunc(s.result.Warnings, func(w Warning) bool { return w.Message == message }) {
		s.result.Warnings = append(s.result.Warnings, warning)
	}
	return len(line), nil
}

func calledByFatal() bool {
	callers := make([]uintptr, 8)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if strings.HasPrefix(frame.Function, "log.Fatal") {
			return true
		}
	}
	return false
}

func (j *job) checkOutput() error {
	if len(j.result.Objects) == 0 && !j.AllowEmpty {
		return input.Errorf(manifest.Position{File: j.ws.Display(j.dir)},
			"%s gave no objects, so Argo CD would prune the whole app; set allow-empty if that is meant", j.result.Pipeline)
	}
	for _, object := range j.result.Objects {
		if deeperThan(object.Data, maxDepth) {
			return input.Errorf(manifest.Position{File: object.Origin.Locate(nil).File}, "%s is nested more than %d levels deep", object.Ref(), maxDepth)
		}
	}
	return nil
}

func deeperThan(value any, limit int) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			if limit == 0 || deeperThan(inner, limit-1) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(inner any) bool { return limit == 0 || deeperThan(inner, limit-1) })
	}
	return false
}
