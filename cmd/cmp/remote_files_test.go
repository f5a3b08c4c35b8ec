package main

import (
	"strings"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestRemotePatchThatWouldLoseText(t *testing.T) {
	t.Parallel()
	way := remoteWays()["patch"]
	way.remoteKind = remoteFile("  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: app}\ndata: {release: fetched}\n")
	way.app(t, way.start(t, fetchtest.Options{}).URL).fails("file.yaml", ":4: the document has ended")
}

func TestRemoteValuesAreMasked(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"valuesFile", "values file"} {
		way := remoteWays()[name]
		way.remoteKind = remoteFile("from: {password: open-sesame}\n")
		for file, text := range way.files {
			way.files[file] = strings.ReplaceAll(text, ".Values.from", `fail (print "got " .Values.from.password)`)
		}
		way.app(t, way.start(t, fetchtest.Options{}).URL).fails("got ***")
	}
}
