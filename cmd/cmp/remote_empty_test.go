package main

import (
	"net/http"
	"testing"

	"github.com/argocdcmp/argocd-cmp/test/fetchtest"
)

func TestRemoteResourceThatIsEmpty(t *testing.T) {
	t.Parallel()
	server := fetchtest.NewServer(t, fetchtest.Options{}, http.NotFoundHandler())
	app := remoteUsing(t, "own.yaml", server.URL+"/install.yaml").write(remoteFiles{"own.yaml": remoteConfigMap("own", "a")})
	for _, body := range []string{"", "\n"} {
		server.Break("/install.yaml", fetchtest.Body([]byte(body)))
		app.fails("kustomization.yaml:1", "install.yaml is empty")
	}
	// A file that says that it has no objects is no accident of the network.
	server.Break("/install.yaml", fetchtest.Body([]byte("# Nothing to install.\n")))
	app.renders("own: a")
}
