// Command cmp-discover is `cmp discover` for the sidecar. Argo CD runs it in an app's directory on every refresh of
// every app that names no tool, so it leaves out the libraries whose start-up takes most of cmp's time.
package main

import (
	"fmt"
	"os"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/discovery"
)

func main() {
	if len(os.Args) > 1 {
		fail("this program takes no arguments; run it in the app's directory")
	}
	if err := discovery.Answer(os.Stdout, ".", os.LookupEnv); err != nil {
		fail(err.Error())
	}
}

func fail(reason string) {
	fmt.Fprintln(os.Stderr, "error:", reason)
	os.Exit(2)
}
