package kubernetes

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/argocdcmp/argocd-cmp/internal/argocd/apply"
	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes/apiserver"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

func create(object manifest.Object, server kinds.Server) []finding.Finding {
	endpoint, found := apiserver.For(kindOf(object), server.Release)
	if !found {
		return nil
	}
	answer, err := endpoint.Create(object.Data)
	if err != nil {
		// The error is not shown, because a decoder's may quote a value.
		message := "the API server cannot process this object"
		return []finding.Finding{{Code: finding.InvalidValue, Message: message, Refusal: finding.AsNew}}
	}
	mayBePatch := server.Policy.Way(object) == apply.ServerSide || onlySetsDefault(object)
	partial := mayBePatch && slices.ContainsFunc(answer.Errors, isRequired)
	var faults []finding.Finding
	for _, err := range answer.Errors {
		fault := reword(err, object)
		if partial && restMayFix(err, tree.At(object.Data, fault.Path)) {
			// Argo CD's manual pairs these two options for an object that is meant as a patch.
			if server.Policy.Option(object, "Validate") == "false" {
				continue
			}
			fault.Refusal = finding.Never
			fault.Hint = "the cluster takes this only as a patch to an object that exists; " +
				"if it is one, add the sync option Validate=false"
		}
		if isTooNew(err, object, server.Release) {
			fault.Refusal = finding.Never
		}
		faults = append(faults, fault)
	}
	return append(faults, unusualNodePorts(object)...)
}

// isTooNew tells whether a cluster of that release may lack the rule, though no feature gate says so.
// A server of 1.29 takes these objects, and one of 1.34 does not.
func isTooNew(err *field.Error, object manifest.Object, release *version.Version) bool {
	if release == nil || release.AtLeast(version.MajorMinor(1, 34)) {
		return false
	}
	switch object.Text("kind") {
	case "StatefulSet":
		return strings.HasPrefix(err.Field, "spec.template.spec.") ||
			strings.HasPrefix(err.Field, "spec.volumeClaimTemplates")
	case "HorizontalPodAutoscaler":
		return strings.HasSuffix(err.Field, ".apiVersion")
	}
	return false
}

// onlySetsDefault tells whether a StorageClass says no more than whether it is the default. That is the usual way to
// switch a class that came with the cluster, and client-side apply merges it too.
func onlySetsDefault(object manifest.Object) bool {
	const annotation = "storageclass.kubernetes.io/is-default-class"
	return len(object.Data) == 3 && object.Text("metadata", "annotations", annotation) != ""
}

func isRequired(err *field.Error) bool { return err.Type == field.ErrorTypeRequired }

// restMayFix tells whether an error in a partial object may vanish once the rest of the object is merged in.
// The rest cannot fix a single value that is wrong in itself.
func restMayFix(err *field.Error, written any) bool {
	_, isMap := written.(map[string]any)
	_, isList := written.([]any)
	return written == nil || isMap || isList || err.Type == field.ErrorTypeNotFound || err.Type == field.ErrorTypeForbidden
}

// unusualNodePorts finds the ports that a server refuses unless it was started with a range of its own.
func unusualNodePorts(service manifest.Object) []finding.Finding {
	const lowest, highest = 30000, 32767
	if service.Text("kind") != "Service" {
		return nil
	}
	var faults []finding.Finding
	for i, port := range tree.List(service.Data, "spec", "ports") {
		if number, _ := tree.Int(port, "nodePort"); number > 0 && number <= 65535 && (number < lowest || number > highest) {
			faults = append(faults, finding.Finding{
				Code:    finding.InvalidValue,
				Path:    manifest.Keys("spec", "ports").Index(i).Key("nodePort"),
				Message: "must be from 30000 to 32767, unless the cluster sets --service-node-port-range",
				Refusal: finding.Never,
			})
		}
	}
	return faults
}
