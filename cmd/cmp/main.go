// Command cmp is an Argo CD Config Management Plugin that renders with ytt, kustomize and Helm, and validates
// before it prints. The same binary is the local dry run and the CI check.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	_ "github.com/argocdcmp/argocd-cmp/cmd/cmp/internal/heap"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/pipeline"
	"github.com/argocdcmp/argocd-cmp/internal/report"
	"github.com/argocdcmp/argocd-cmp/internal/sys/redact"
)

const (
	exitInvalid = 1
	exitUsage   = 2
	exitRender  = 3
)

// stderr is the real one. os.Stderr is pointed away while the libraries run.
var stderr = os.Stderr

// atExit removes the temporary files, since a limit or a signal ends the process without its deferred calls.
var atExit = func() {}

// reported is an exit status for which a report has given the reason.
type reported int

func (r reported) Error() string { return fmt.Sprint("exit status ", int(r)) }

func main() {
	log.SetOutput(io.Discard)
	exit(run())
}

func run() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = pipeline.RenderError{Err: fmt.Errorf("internal error: %v", cause)}
		}
	}()
	return rootCommand().Execute()
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           filepath.Base(os.Args[0]),
		Short:         "Render an Argo CD app with ytt, kustomize and Helm, and validate it before printing",
		Version:       ownVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetErr(stderr)
	groupFlags(root)
	root.AddCommand(generateCommand(), discoverCommand(), parametersCommand(), validateCommand(), checkCommand(),
		planCommand(), whyCommand(), appsCommand(), clustersCommand(), cloudCommand(), workerCommand(),
		explainCommand(), versionCommand())
	return root
}

// exit ends the process with the status that belongs to an error, which it prints on one line.
func exit(err error) {
	status, label := exitUsage, "error"
	var silent reported
	failure, isFailure := errors.AsType[*finding.Failure](err)
	atExit()
	switch {
	case err == nil:
		os.Exit(0)
	case errors.As(err, &silent):
		os.Exit(int(silent))
	case errors.As(err, new(pipeline.RenderError)) || isFailure && failure.Cause >= finding.Broken:
		status, label = exitRender, "render failed"
	}
	words := strings.FieldsFunc(redact.URLs(err.Error()), unicode.IsControl)
	fmt.Fprintf(stderr, "%s: %s\n", label, strings.Join(words, " "))
	if isFailure && failure.Advice != "" {
		fmt.Fprintln(stderr, report.PrintableLines(failure.Advice))
	}
	os.Exit(status)
}
