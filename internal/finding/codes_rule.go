package finding

// The codes for what every schema takes, and that can never work.
const (
	AddressConflict  Code = "address-conflict"
	BlockedDrain     Code = "blocked-drain"
	IgnoredField     Code = "ignored-field"
	MissingRecipient Code = "missing-recipient"
	NeverWorks       Code = "never-works"
	NoEndpoints      Code = "no-endpoints"
	NotEncrypted     Code = "not-encrypted"
	RemovedFlag      Code = "removed-flag"
	ReplicasConflict Code = "replicas-conflict"
	UnattachedRoute  Code = "unattached-route"
)

func ruleCodes() []Entry {
	return []Entry{
		{NeverWorks, Warning, "Valid, but never works",
			"The cluster takes the object, and then a controller, OpenStack or the kubelet refuses it.",
			"Change the field as the hint says. The sync itself will succeed, so nothing else will tell you."},
		{IgnoredField, Warning, "Field without effect", "The object's controller ignores the field in silence.",
			"Remove the field, or change the setting that the message names."},
		{AddressConflict, Warning, "Too few addresses",
			"Two clusters or several machines ask for one address, or a subnet is too small for its machines.",
			"Give each an address of its own, or choose a larger subnet before the cluster is made."},
		{RemovedFlag, Warning, "Removed flag",
			"A Kubernetes component is given a flag that its version has removed, so it does not start.",
			"Remove the flag in the change that raises the version, or before it."},
		{NoEndpoints, Warning, "Service without endpoints",
			"The change takes a Service's pods from it, or its `targetPort` names a port that they lack.",
			"Make the selector match the pods' labels, and the port's name match a container's."},
		{BlockedDrain, Warning, "Budget that allows no drain",
			"A PodDisruptionBudget lets none of its pods be evicted, so a drain of their node hangs.",
			"Set `maxUnavailable: 1`, or run more replicas than `minAvailable`."},
		{ReplicasConflict, Warning, "Replicas beside an autoscaler",
			"Git sets `replicas` of a workload that an autoscaler scales, so each sync undoes the scaling.",
			"Leave `replicas` out, or list it under the Application's `ignoreDifferences`."},
		{UnattachedRoute, Warning, "Route without a listener", "No listener of the Gateway that a route names takes it.",
			"Compare the route's host names, namespace, `sectionName` and `port` with the Gateway's listeners."},
		{NotEncrypted, Error, "Clear value under SOPS",
			"A SOPS file has a clear value where its own rule encrypts, and sops refuses it. " +
				"A warning is for a file that `.sops.yaml` covers and that is not encrypted at all.",
			"Set the value with `sops edit`, or encrypt the file. Replace a secret that has been pushed in the clear."},
		{MissingRecipient, Warning, "SOPS file without a recipient",
			"A file is not encrypted for a key that `.sops.yaml` names for it.", "Run `sops updatekeys` on the file."},
	}
}
