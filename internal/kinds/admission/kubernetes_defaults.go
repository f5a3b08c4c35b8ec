package admission

import (
	"reflect"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
)

// withoutDefault removes defaults instead of adding them, so that no finding names a field that nobody wrote.
func withoutDefault(at place, value any) any {
	if items, isList := value.([]any); isList && len(items) == 0 {
		return nil
	}
	switch at.up(1) {
	case "data", "binaryData", "parameters", "labels", "annotations", "matchLabels", "nodeSelector", "volumeAttributes", "options":
		return value // the author chose the key
	case "requests", "limits", "overhead":
		return amount(value)
	}
	fields := object(value)
	switch at.name() {
	case "emptyDir.sizeLimit", "resourceFieldRef.divisor":
		return amount(value)
	case "spec.containers", "spec.initContainers":
		dropPullPolicy(fields, "image", "imagePullPolicy")
	case "volumes.image":
		dropPullPolicy(fields, "reference", "pullPolicy")
	case "template.spec":
		// serviceAccount is an older name, which the newer one overrides.
		if account := fields["serviceAccount"]; account != nil && fields["serviceAccountName"] == nil {
			fields["serviceAccountName"] = account
		}
		delete(fields, "serviceAccount")
	case ".type", ".reclaimPolicy", ".volumeBindingMode", ".preemptionPolicy", "spec.podManagementPolicy", "spec.completionMode", "spec.volumeMode":
		if value == "" {
			return nil
		}
	}
	if reflect.DeepEqual(value, defaultOf(at)) {
		return nil
	}
	return value
}

// amount writes equal quantities alike, rounded as the server rounds them.
func amount(value any) any {
	quantity, err := resource.ParseQuantity(text(value))
	if err != nil {
		return value
	}
	quantity.RoundUp(resource.Milli)
	digits, exponent := quantity.AsCanonicalBytes(nil)
	return string(digits) + "e" + strconv.Itoa(int(exponent))
}

func dropPullPolicy(fields map[string]any, imageKey, policyKey string) {
	name, _, hasDigest := strings.Cut(text(fields, imageKey), "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	policy := "IfNotPresent"
	if tag == "latest" || !hasTag && !hasDigest {
		policy = "Always"
	}
	if fields[policyKey] == policy {
		delete(fields, policyKey)
	}
}

// defaultOf returns what the server puts in place of an absent field, for the fields that are compared.
func defaultOf(at place) any {
	parent := at.up(1)
	switch parent {
	case "livenessProbe", "readinessProbe", "startupProbe":
		parent = "probe"
	case "initContainers":
		parent = "containers"
	}
	return defaults()[parent+"."+at.up(0)]
}

var defaults = sync.OnceValue(func() map[string]any {
	const fileMode = int64(0o644)
	return map[string]any{
		".type":                     "Opaque",
		".reclaimPolicy":            "Delete",
		".volumeBindingMode":        "Immediate",
		".preemptionPolicy":         "PreemptLowerPriority",
		"spec.attachRequired":       true,
		"spec.volumeLifecycleModes": []any{"Persistent"},
		"spec.podManagementPolicy":  "OrderedReady",
		"spec.completionMode":       "NonIndexed",
		"spec.volumeMode":           "Filesystem",
		"onPodConditions.status":    "True",

		"spec.dnsPolicy":                     "ClusterFirst",
		"spec.schedulerName":                 "default-scheduler",
		"spec.securityContext":               map[string]any{},
		"spec.terminationGracePeriodSeconds": int64(30),

		"containers.terminationMessagePath":   "/dev/termination-log",
		"containers.terminationMessagePolicy": "File",
		"ports.protocol":                      "TCP",
		"fieldRef.apiVersion":                 "v1",
		"fileKeyRef.optional":                 false,
		"probe.timeoutSeconds":                int64(1),
		"probe.periodSeconds":                 int64(10),
		"probe.successThreshold":              int64(1),
		"probe.failureThreshold":              int64(3),
		"httpGet.path":                        "/",
		"httpGet.scheme":                      "HTTP",
		"grpc.service":                        "",

		"volumes.emptyDir":                      map[string]any{},
		"configMap.defaultMode":                 fileMode,
		"secret.defaultMode":                    fileMode,
		"downwardAPI.defaultMode":               fileMode,
		"projected.defaultMode":                 fileMode,
		"serviceAccountToken.expirationSeconds": int64(3600),
		"hostPath.type":                         "",
		"iscsi.iscsiInterface":                  "default",
		"rbd.pool":                              "rbd",
		"rbd.user":                              "admin",
		"rbd.keyring":                           "/etc/ceph/keyring",
		"azureDisk.cachingMode":                 "ReadWrite",
		"azureDisk.fsType":                      "ext4",
		"azureDisk.kind":                        "Shared",
		"azureDisk.readOnly":                    false,
	}
})
