package lint

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/argocdcmp/argocd-cmp/internal/engine/probe"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/internal/review/experiment"
	"github.com/argocdcmp/argocd-cmp/internal/sys/lists"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// The checks in this file report where the kustomize in Argo CD would give other objects than the linked one. Each
// edits a kustomization so that the linked release does what the older one did, and compares the objects.

func changesWith(s *experiment.Subject, edited probe.Edits) []experiment.Change {
	objects, err := build(s, edited)
	if err != nil {
		return nil
	}
	return experiment.Compare(s.Objects, objects)
}

// claimLabels is about includeTemplates, which once also meant includeVolumeClaimTemplates.
func claimLabels(s *experiment.Subject) []finding.Finding {
	hasClaims := func(object manifest.Object) bool {
		return tree.Get(object.Data, "spec", "volumeClaimTemplates") != nil
	}
	// An app that Argo CD renders itself is not moving to the plugin.
	if s.Source.Native.Tool != "" || !slices.ContainsFunc(s.Objects, hasClaims) {
		return nil
	}
	var findings []finding.Finding
	for _, k := range s.Kustomizations {
		for i, item := range k.List("labels") {
			if tree.Get(item, "includeTemplates") != true || tree.Get(item, "includeVolumeClaimTemplates") != nil {
				continue
			}
			edited := probe.Edits{}
			tree.Map(tree.List(edited.Of(k), "labels")[i])["includeVolumeClaimTemplates"] = true
			at := k.Origin.Locate(manifest.Keys("labels").Index(i).Key("includeTemplates"))
			for _, object := range objectsIn(changesWith(s, edited)) {
				f := warning(finding.RendererDifference, at,
					"kustomize up to 5.8.1 (Argo CD up to 3.5) puts these labels here too, and the plugin does not; "+
						"the field cannot change, so a move to the plugin blocks the sync",
					"set includeVolumeClaimTemplates to true to keep them, or to false for a new StatefulSet")
				f.Object, f.Path = new(object.Ref()), manifest.Keys("spec", "volumeClaimTemplates")
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// chartNamespaces is about namespace, which once also applied to the objects of helmCharts.
func chartNamespaces(s *experiment.Subject) []finding.Finding {
	hasCharts := func(k probe.Kustomization) bool { return len(k.List("helmCharts")) > 0 }
	if !slices.ContainsFunc(s.Kustomizations, hasCharts) {
		return nil
	}
	// The namespace transformer passes over what has this annotation, and patches run before it.
	unmark := map[string]any{
		"target": map[string]any{"annotationSelector": konfig.HelmGeneratedAnnotation + "=true"},
		"patch": fmt.Sprintf(`{apiVersion: v1, kind: Any, metadata: {name: any, annotations: {%s: "false"}}}`,
			konfig.HelmGeneratedAnnotation),
	}
	edited := probe.Edits{}
	for _, k := range s.Kustomizations {
		if tree.Text(k.Fields, "namespace") != "" {
			edited.Of(k)["patches"] = append(slices.Clone(k.List("patches")), unmark)
		}
	}
	if len(edited) == 0 {
		return nil
	}
	moved := map[any][]experiment.Change{}
	for _, change := range changesWith(s, edited) {
		// Argo CD puts an object without a namespace in the app's.
		staysPut := change.From == nil && change.To == s.Source.Facts.Namespace
		if change.Path.String() == "metadata.namespace" && !staysPut {
			moved[change.To] = append(moved[change.To], change)
		}
	}
	var findings []finding.Finding
	for _, k := range s.Kustomizations {
		namespace := tree.Text(k.Fields, "namespace")
		if objects := objectsIn(moved[namespace]); len(objects) > 0 {
			message := fmt.Sprintf("kustomize up to 5.7 (Argo CD up to 3.2) puts a chart's %s in the namespace %s, "+
				"and the plugin does not", andMore(objects), namespace)
			at := k.Origin.Locate(manifest.Keys("namespace"))
			findings = append(findings, warning(finding.RendererDifference, at, message, "set metadata.namespace with a patch"))
		}
		delete(moved, namespace)
	}
	return findings
}

func objectsIn(changes []experiment.Change) []manifest.Object {
	objects := lists.Map(changes, func(change experiment.Change) manifest.Object { return change.Object })
	return slices.CompactFunc(objects, func(a, b manifest.Object) bool { return a.Ref() == b.Ref() })
}
