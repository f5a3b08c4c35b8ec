package detect_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/argocdcmp/argocd-cmp/pkg/detect"
)

func ExampleScan() {
	app := fstest.MapFS{"Chart.yaml": {}, "kustomization.yaml": {}, "values.yaml": {}}
	entries, err := app.ReadDir(".")
	if err != nil {
		log.Fatal(err)
	}
	markers := detect.Scan(entries)
	for _, renderer := range []detect.Renderer{detect.Auto, detect.Helm} {
		pipeline, err := markers.Pipeline(renderer)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", renderer, pipeline)
	}
	// Output:
	// auto: ytt+helm+kustomize
	// helm: ytt+helm
}

func ExampleMode_Claims() {
	chart := detect.Markers{Chart: true}
	const hasPluginSection = false
	for _, mode := range []detect.Mode{detect.Plugin, detect.All} {
		fmt.Printf("%s: %v\n", mode, mode.Claims(chart, hasPluginSection))
	}
	// Output:
	// plugin: false
	// all: true
}
