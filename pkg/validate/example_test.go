package validate_test

import (
	"fmt"
	"log"

	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
	"github.com/argocdcmp/argocd-cmp/pkg/validate"
)

func ExampleObjects() {
	objects, err := manifest.Parse("app.yaml", []byte(`apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - name: web
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: web}
`))
	if err != nil {
		log.Fatal(err)
	}
	result, err := validate.Objects(objects, validate.Options{KubeVersion: "1.34.3"})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Printf("%s:%d: %s: %s: %s\n", f.File, f.Line, f.Severity, f.Path, f.Message)
	}
	fmt.Println("failed:", result.Failed)
	fmt.Println("unchecked:", result.UncheckedKinds)
	// Output:
	// app.yaml:6: error: spec.containers[0].image: required field is missing
	// failed: true
	// unchecked: [{example.com/v1 Widget 1}]
}

// A render for Argo CD fails only on what no cluster could take. This object may be a patch for server-side apply.
func ExampleObjects_forSync() {
	objects, err := manifest.Parse("app.yaml", []byte("{apiVersion: v1, kind: Pod, metadata: {name: web}}"))
	if err != nil {
		log.Fatal(err)
	}
	result, err := validate.Objects(objects, validate.Options{ForSync: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Findings[0].Severity, result.Findings[0].Path, result.Failed)
	// Output: warning spec.containers false
}

func ExampleObjects_update() {
	const class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: %s}"
	before, err := manifest.Parse("old.yaml", fmt.Appendf(nil, class, "disk.example.com"))
	if err != nil {
		log.Fatal(err)
	}
	after, err := manifest.Parse("new.yaml", fmt.Appendf(nil, class, "ssd.example.com"))
	if err != nil {
		log.Fatal(err)
	}
	result, err := validate.Objects(after, validate.Options{Before: before})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Printf("%s: %s: %s\n", f.Code, f.Path, f.Message)
	}
	// Output: immutable-field: provisioner: cannot change once the object exists
}
