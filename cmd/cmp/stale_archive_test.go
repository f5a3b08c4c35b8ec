package main

import "testing"

// Argo CD runs `helm dependency build` only if a dependency is missing. That deletes the archives which Chart.yaml does
// not name, and leaves directories alone.
func TestArchiveThatNoDependencyNames(t *testing.T) {
	t.Parallel()
	app := remoteNewApp(t, remoteLocalChart("own")).write(remoteFiles{
		"charts/" + remoteWeb.File():    string(remoteWeb.Archive()),
		"charts/loose/Chart.yaml":       "{apiVersion: v2, name: loose, version: 1.0.0}",
		"charts/loose/templates/a.yaml": remoteConfigMap("loose", "kept"),
		"lib/Chart.yaml":                "{apiVersion: v2, name: lib, version: 1.0.0}",
		"lib/templates/a.yaml":          remoteConfigMap("lib", "built"),
	})
	app.renders("app: own", "loose: kept", "web: web 1.2.3 says hello")

	app.write(remoteFiles{"Chart.yaml": remoteChartYAML("{name: lib, version: 1.0.0, repository: file://lib}")})
	app.renders("app: own", "lib: built", "loose: kept")
}
