package sandbox

import (
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"runtime"
	"strings"
	_ "unsafe" // For go:linkname.

	_ "github.com/Masterminds/sprig/v3" // Holds sprigFunctions.
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// Transport replaces http.DefaultTransport. kustomize fetches files with it, and has no other hook.
func Transport(transport http.RoundTripper) Change {
	return func() func() {
		standard := http.DefaultTransport
		http.DefaultTransport = transport
		return func() { http.DefaultTransport = standard }
	}
}

// sprigFunctions is the table that Helm's engine copies for each render. Helm 3 offers no other way to
// replace a template function.
//
//go:linkname sprigFunctions github.com/Masterminds/sprig/v3.genericMap
var sprigFunctions map[string]any

// TemplateFunctions lets edit change a copy of sprig's functions, which Helm's templates then get.
func TemplateFunctions(edit func(functions map[string]any)) Change {
	return func() func() {
		standard, edited := sprigFunctions, maps.Clone(sprigFunctions)
		edit(edited)
		sprigFunctions = edited
		return func() { sprigFunctions = standard }
	}
}

// watchOpenAPI drops a schema that a kustomization has set. The built-in one stays, since it is slow to parse.
func watchOpenAPI() (undo func()) {
	before := openapi.GetSchemaVersion()
	return func() {
		if openapi.GetSchemaVersion() != before {
			openapi.ResetOpenAPI()
		}
	}
}

// captureStderr keeps Starlark's print and kustomize's notices out of Argo CD's UI, where they would hide the verdict.
func captureStderr(to io.Writer) (undo func(), err error) {
	if to == nil {
		to = io.Discard
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		// If the copy fails, the closed pipe makes the libraries' writes fail too, which they ignore.
		_, _ = io.Copy(to, reader)
		reader.Close()
	}()
	standard := os.Stderr
	os.Stderr = writer
	return func() {
		os.Stderr = standard
		writer.Close()
		<-drained
	}, nil
}

func captureLog(each func(line string)) (undo func()) {
	writer, flags, prefix := log.Writer(), log.Flags(), log.Prefix()
	log.SetOutput(logSink(each))
	log.SetFlags(0)
	log.SetPrefix("")
	return func() {
		log.SetOutput(writer)
		log.SetFlags(flags)
		log.SetPrefix(prefix)
	}
}

type logSink func(line string)

func (sink logSink) Write(text []byte) (int, error) {
	line := strings.TrimSpace(string(text))
	if calledByFatal() {
		// kustomize has paths that would end the process with status 1.
		panic(line)
	}
	if sink != nil {
		sink(line)
	}
	return len(text), nil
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
