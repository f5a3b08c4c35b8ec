package clusterapi

import (
	"maps"

	"k8s.io/apimachinery/pkg/runtime"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
	"github.com/argocdcmp/argocd-cmp/pkg/manifest"
)

// healthCheckTimeout is the one timeout that must be the same for the first machine and for those that join.
const healthCheckTimeout = "controlPlaneComponentHealthCheckSeconds"

// kubeadmRoots are the patterns that lead to a kubeadm config, in whichever kind has one.
const kubeadmRoots = "spec spec.kubeadmConfigSpec spec.template.spec spec.template.spec.kubeadmConfigSpec"

// secretSources lead from a kubeadm config to each name and key of a Secret that it reads.
const secretSources = "files[].contentFrom.secret users[].passwdFrom.secret"

// inKubeadm returns what patterns lead to in an object's kubeadm config, as it is written.
func inKubeadm(object manifest.Object, patterns string) []tree.Node {
	var found []tree.Node
	for _, config := range (tree.Node{Value: object.Data}).Each(kubeadmRoots) {
		found = append(found, config.Each(patterns)...)
	}
	return found
}

// kubeadm checks a kubeadm config.
func (v *verdict) kubeadm(config tree.Node) {
	v.unique(finding.WebhookKubeadmConfig, config.Each("files[]"), "path")
	for _, file := range config.Each("files[]") {
		v.either(file, "content", "contentFrom")
	}
	for _, user := range config.Each("users[]") {
		v.require(user.At("name"))
		v.either(user, "passwd", "passwdFrom")
	}
	for _, secret := range config.Each(secretSources) {
		v.require(secret.At("name"))
		v.require(secret.At("key"))
	}
	for _, partition := range config.Each("diskSetup.partitions[]") {
		total := 0
		for _, part := range partition.Each("diskLayout[]") {
			total += part.Int("percentage")
		}
		if total > 100 {
			v.refuse(finding.WebhookKubeadmConfig, partition.At("diskLayout"), "the percentages add up to more than 100", "")
		}
	}
	v.either(config.At("joinConfiguration.discovery.file.kubeConfig.user"), "authProvider", "exec")
	if config.Get("format") == "ignition" {
		v.ignition(config)
	} else if config.Has("ignition") {
		v.refuse(finding.WebhookKubeadmConfig, config.At("ignition"), "needs format: ignition", "")
	}
}

// either refuses a block of a kubeadm config that has both of two fields.
func (v *verdict) either(block tree.Node, one, other string) {
	if block.Has(one) && block.Has(other) {
		v.refuse(finding.WebhookKubeadmConfig, block, "takes "+one+" or "+other+", but not both", "")
	}
}

// ignition refuses what only cloud-init can do.
func (v *verdict) ignition(config tree.Node) {
	for _, field := range config.Each(`bootCommands users[].inactive files[].encoding diskSetup.partitions[].tableType
		diskSetup.filesystems[].replaceFS diskSetup.filesystems[].partition`) {
		isSupported := field.Value == false || field.Name() == "tableType" && field.Value == "gpt" ||
			field.Name() == "encoding" && field.Value != "gzip" && field.Value != "gzip+base64"
		if !isSupported {
			v.refuse(finding.WebhookKubeadmConfig, field, "does not work with format: ignition", "")
		}
	}
}

// bootstrapTokens reads the data as it was written, since a malformed token keeps an object from decoding.
func (v *verdict) bootstrapTokens() {
	for _, token := range inKubeadm(v.object, "initConfiguration.bootstrapTokens[].token") {
		if _, err := bootstrapv1.NewBootstrapTokenString(tree.Text(token.Value)); err != nil {
			v.refuse(finding.WebhookKubeadmConfig, token, "must be 6 lower-case letters or digits, a dot, and 16 more", "")
		}
	}
}

// withKubeadmDefaults returns a copy of a config with what Cluster API takes for the same as an absent field when it
// compares two.
func withKubeadmDefaults(config tree.Node) map[string]any {
	filled := map[string]any{}
	maps.Copy(filled, runtime.DeepCopyJSON(tree.Map(config.Value)))
	fill := func(field, value string) {
		if !config.Has(field) {
			put(filled, field, value)
		}
	}
	fill("format", "cloud-config")
	fill("initConfiguration.nodeRegistration.imagePullPolicy", "IfNotPresent")
	fill("joinConfiguration.nodeRegistration.imagePullPolicy", "IfNotPresent")
	if command := "joinConfiguration.discovery.file.kubeConfig.user.exec"; config.Has(command) {
		fill(command+".apiVersion", "client.authentication.k8s.io/v1")
	}
	return filled
}
