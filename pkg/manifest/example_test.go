package manifest_test

import (
	"fmt"
	"log"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func ExampleParse() {
	const stream = `apiVersion: v1
kind: Namespace
metadata: {name: lab}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  region: east
`
	objects, err := manifest.Parse("app.yaml", []byte(stream))
	if err != nil {
		log.Fatal(err)
	}
	settings := objects[1]
	fmt.Println(settings.Ref(), "has the region", settings.Text("data", "region"))
	fmt.Println("which is written at", settings.Origin.Locate(manifest.Keys("data", "region")))
	// Output:
	// ConfigMap/settings has the region east
	// which is written at app.yaml:10
}

func ExampleParse_fault() {
	_, err := manifest.Parse("app.yaml", []byte("# Settings\nregion: east\n"))
	fmt.Println(err)
	// Output: app.yaml:2: document has no kind, so it is not a Kubernetes object
}

func ExampleObject_Encode() {
	object := manifest.Object{Data: map[string]any{
		"kind":       "ConfigMap",
		"apiVersion": "v1",
		"data":       map[string]any{"debug": "on"},
	}}
	text, err := object.Encode()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// apiVersion: v1
	// data:
	//   debug: "on"
	// kind: ConfigMap
}
