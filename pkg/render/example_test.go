package render_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/argocdcmp/argocd-cmp/internal/sys/fetch"
	"github.com/argocdcmp/argocd-cmp/internal/sys/workspace"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/render"
)

func ExampleRenderer_Render() {
	renderer := render.New(render.Options{
		Network: fetch.Config{Offline: true},
		Expect: func(kinds []manifest.Ref) {
			for _, kind := range kinds {
				fmt.Println("expecting", kind.APIVersion, kind.Kind)
			}
		},
	})
	defer renderer.Close()

	result, err := renderer.Render(context.Background(), render.Source{
		Root:  workspace.Root{Dir: "../../testdata/examples"},
		Dir:   "cluster-chart",
		Facts: render.Facts{Name: "demo", Namespace: "lab"},
		Env:   map[string]string{"region": "east"},
	})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Pipeline)
	for _, object := range result.Objects {
		fmt.Println(object.Ref(), "from", object.Origin.Locate(nil).File)
	}
	// Output:
	// expecting infrastructure.cluster.x-k8s.io/v1beta1 OpenStackCluster
	// ytt+helm
	// OpenStackCluster/demo from cluster-chart/templates/cluster.yaml
}

func ExampleRenderer_Render_fault() {
	renderer := render.New(render.Options{Network: fetch.Config{Offline: true}})
	defer renderer.Close()

	_, err := renderer.Render(context.Background(), render.Source{
		Root:     workspace.Root{Dir: "../../testdata/examples"},
		Dir:      "cluster-chart",
		Facts:    render.Facts{Name: "demo"},
		Settings: render.Settings{HelmValuesFiles: []string{"schema.yaml"}},
	})
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		fmt.Println(fault.File)
		fmt.Println(fault.Reason)
	}
	// Output:
	// cluster-chart/schema.yaml
	// holds ytt's data values, so Helm would get nothing from it; move them to a file of another name
}
