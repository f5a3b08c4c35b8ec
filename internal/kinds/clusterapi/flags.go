package clusterapi

import (
	"slices"
	"strings"
)

// component is a program of Kubernetes that kubeadm sets up.
type component struct {
	name string
	// places lead from a kubeadm config to the component's arguments.
	places string
	// removed holds the flags that it once had, by the first minor version that is known to refuse them.
	removed map[uint64]string
}

// removal returns the minor version from which the component refuses a flag. An unknown flag may be a newer one.
func (c component) removal(flag string) (minor uint64, isGone bool) {
	for minor, flags := range c.removed {
		if slices.Contains(strings.Fields(flags), strings.ReplaceAll(flag, "_", "-")) {
			return minor, true
		}
	}
	return 0, false
}

const logFlags = `add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size logtostderr
	one-output skip-headers skip-log-headers stderrthreshold`

func components() []component {
	return []component{
		{"kube-apiserver", "clusterConfiguration.apiServer.extraArgs", map[uint64]string{
			24: `address enable-swagger-ui experimental-encryption-provider-config experimental-logging-sanitization
				insecure-bind-address insecure-port port target-ram-mb`,
			25: "service-account-api-audiences",
			26: logFlags,
			29: "identity-lease-duration-seconds identity-lease-renew-interval-seconds master-service-namespace",
			31: "cloud-provider-gce-l7lb-src-cidrs cloud-provider-gce-lb-src-cidrs",
			33: "cloud-config cloud-provider",
		}},
		{"kube-controller-manager", "clusterConfiguration.controllerManager.extraArgs", map[uint64]string{
			24: "address deployment-controller-sync-period experimental-logging-sanitization port",
			25: "deleting-pods-burst deleting-pods-qps experimental-cluster-signing-duration register-retry-count",
			26: logFlags,
			27: "enable-taint-manager pod-eviction-timeout",
			31: `cloud-provider-gce-lb-src-cidrs horizontal-pod-autoscaler-downscale-delay
				horizontal-pod-autoscaler-upscale-delay volume-host-allow-local-loopback volume-host-cidr-denylist`,
			37: "concurrent-service-syncs",
		}},
		{"kube-scheduler", "clusterConfiguration.scheduler.extraArgs", map[uint64]string{
			24: "address experimental-logging-sanitization port",
			26: logFlags,
			29: "lock-object-name lock-object-namespace",
		}},
		kubelet(),
	}
}

func kubelet() component {
	const arguments = "Configuration.nodeRegistration.kubeletExtraArgs"
	return component{"kubelet", "init" + arguments + " join" + arguments, map[uint64]string{
		24: `cni-bin-dir cni-cache-dir cni-conf-dir docker docker-endpoint docker-env-metadata-whitelist docker-only
			docker-root docker-tls docker-tls-ca docker-tls-cert docker-tls-key dynamic-config-dir
			experimental-check-node-capabilities-before-mount experimental-logging-sanitization
			image-pull-progress-deadline network-plugin network-plugin-mtu non-masquerade-cidr really-crash-for-testing`,
		25: "experimental-kernel-memcg-notification",
		26: logFlags,
		27: "container-runtime",
		29: "master-service-namespace",
		30: "azure-container-registry-config",
		31: "iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes",
		34: "cloud-config register-schedulable",
		35: "pod-infra-container-image",
		37: `application-metrics-count-limit boot-id-file container-hints containerd containerd-namespace
			enable-load-reader event-storage-age-limit event-storage-event-limit global-housekeeping-interval
			log-cadvisor-usage machine-id-file storage-driver-buffer-duration storage-driver-db storage-driver-host
			storage-driver-password storage-driver-secure storage-driver-table storage-driver-user`,
	}}
}
