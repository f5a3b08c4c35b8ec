package finding

// The codes that a cloud file gives.
const (
	CloudQuota     Code = "cloud-quota"
	CloudReference Code = "cloud-reference"
)

// cloudCodes are for what a cloud lacks. They are warnings, because the file may be old.
func cloudCodes() []Entry {
	return []Entry{
		{CloudReference, Warning, "Not in the cloud",
			"In the cloud file, a flavor, image, network or other name is absent, ambiguous or not active, " +
				"or a flavor is too small for its image or for kubeadm. Or a glob of `--cloud` matches no cluster.",
			"Fix the name. If the cloud has changed, refresh the file with `cmp cloud`."},
		{CloudQuota, Warning, "Not enough quota",
			"At its peak, the change needs more than the cloud file has free. " +
				"The provider never retries a machine that OpenStack has refused.",
			"Get more quota, lower maxSurge, or change fewer groups at a time."},
	}
}
