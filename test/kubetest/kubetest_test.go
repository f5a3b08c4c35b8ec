package kubetest

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
)

func TestServerAnswersUntilTheTestEnds(t *testing.T) {
	var host string
	t.Cleanup(func() {
		if host == "" {
			return
		}
		if connection, err := net.Dial("tcp", host); err == nil {
			connection.Close()
			t.Error("the server outlived its test")
		}
	})
	config := Start(t)
	host = strings.TrimPrefix(config.Host, "https://")

	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	response, err := client.Post(config.Host+"/api/v1/namespaces/default/configmaps", "application/json", strings.NewReader(`{"metadata": {"name": "a"}}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		t.Errorf("creating a ConfigMap: %s", response.Status)
	}
}
