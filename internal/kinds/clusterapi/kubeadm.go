package clusterapi

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// healthCheckTimeout is the one timeout that must be the same for the first machine and for those that join.
const healthCheckTimeout = "controlPlaneComponentHealthCheckSeconds"

// kubeadm judges the kubeadm config at a path.
func (v *verdict) kubeadm(path manifest.Path, config *bootstrapv1.KubeadmConfigSpec) {
	unique(v, finding.WebhookKubeadmConfig, path.Key("files"), "path", config.Files,
		func(f bootstrapv1.File) string { return f.Path })
	for i, file := range config.Files {
		if file.ContentFrom.IsDefined() {
			v.fromSecret(path.Key("files").Index(i), "content", file.Content, file.ContentFrom.Secret)
		}
	}
	for i, user := range config.Users {
		v.require(path.Key("users").Index(i).Key("name"), user.Name)
		if user.PasswdFrom.IsDefined() {
			v.fromSecret(path.Key("users").Index(i), "passwd", user.Passwd, bootstrapv1.SecretFileSource(user.PasswdFrom.Secret))
		}
	}
	for i, partition := range config.DiskSetup.Partitions {
		var total int32
		for _, part := range partition.DiskLayout {
			total += part.Percentage
		}
		if total > 100 {
			layout := at(path, "diskSetup.partitions").Index(i).Key("diskLayout")
			v.refuse(finding.WebhookKubeadmConfig, layout, "the percentages add up to more than 100", "")
		}
	}
	user := config.JoinConfiguration.Discovery.File.KubeConfig.User
	if user.AuthProvider.IsDefined() && user.Exec.IsDefined() {
		userPath := at(path, "joinConfiguration.discovery.file.kubeConfig.user")
		v.refuse(finding.WebhookKubeadmConfig, userPath, "takes authProvider or exec, but not both", "")
	}
	if config.Format == bootstrapv1.Ignition {
		v.ignition(path, config)
	} else if config.Ignition.IsDefined() {
		v.refuse(finding.WebhookKubeadmConfig, path.Key("ignition"), "needs format: ignition", "")
	}
}

// bootstrapTokens reads the data as it was written, since a malformed token keeps an object from decoding.
func (v *verdict) bootstrapTokens() {
	for _, root := range kubeadmRoots() {
		for path, token := range tree.Match(v.object.Data, root+"initConfiguration.bootstrapTokens[].token") {
			if _, err := bootstrapv1.NewBootstrapTokenString(tree.Text(token)); err != nil {
				v.refuse(finding.WebhookKubeadmConfig, path, "must be 6 lower-case letters or digits, a dot, and 16 more", "")
			}
		}
	}
}

// kubeadmRoots are the patterns that lead to a kubeadm config, in whichever kind has one.
func kubeadmRoots() []string {
	return []string{"spec.", "spec.kubeadmConfigSpec.", "spec.template.spec.", "spec.template.spec.kubeadmConfigSpec."}
}

// fromSecret judges a file or a user that takes the value of a key from a Secret.
func (v *verdict) fromSecret(path manifest.Path, key, inline string, secret bootstrapv1.SecretFileSource) {
	if inline != "" {
		v.refuse(finding.WebhookKubeadmConfig, path, "takes "+key+" or "+key+"From, but not both", "")
	}
	v.require(at(path, key+"From.secret.name"), secret.Name)
	v.require(at(path, key+"From.secret.key"), secret.Key)
}

// ignition refuses what only cloud-init can do.
func (v *verdict) ignition(path manifest.Path, config *bootstrapv1.KubeadmConfigSpec) {
	refuse := func(path manifest.Path) {
		v.refuse(finding.WebhookKubeadmConfig, path, "does not work with format: ignition", "")
	}
	if len(config.BootCommands) > 0 {
		refuse(path.Key("bootCommands"))
	}
	for i, user := range config.Users {
		if isTrue(user.Inactive) {
			refuse(path.Key("users").Index(i).Key("inactive"))
		}
	}
	for i, file := range config.Files {
		if file.Encoding == bootstrapv1.Gzip || file.Encoding == bootstrapv1.GzipBase64 {
			refuse(path.Key("files").Index(i).Key("encoding"))
		}
	}
	for i, partition := range config.DiskSetup.Partitions {
		if partition.TableType != "" && partition.TableType != "gpt" {
			refuse(at(path, "diskSetup.partitions").Index(i).Key("tableType"))
		}
	}
	for i, filesystem := range config.DiskSetup.Filesystems {
		if filesystem.ReplaceFS != "" {
			refuse(at(path, "diskSetup.filesystems").Index(i).Key("replaceFS"))
		}
		if filesystem.Partition != "" {
			refuse(at(path, "diskSetup.filesystems").Index(i).Key("partition"))
		}
	}
}

// applyKubeadmDefaults fills in what Cluster API takes for the same as an absent field when it compares two configs.
func applyKubeadmDefaults(config *bootstrapv1.KubeadmConfigSpec) {
	config.Format = cmp.Or(config.Format, bootstrapv1.CloudConfig)
	for _, node := range []*bootstrapv1.NodeRegistrationOptions{
		&config.InitConfiguration.NodeRegistration, &config.JoinConfiguration.NodeRegistration,
	} {
		node.ImagePullPolicy = cmp.Or(node.ImagePullPolicy, corev1.PullIfNotPresent)
	}
	if command := &config.JoinConfiguration.Discovery.File.KubeConfig.User.Exec; command.IsDefined() {
		command.APIVersion = cmp.Or(command.APIVersion, "client.authentication.k8s.io/v1")
	}
}
