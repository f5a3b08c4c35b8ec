package owners

import (
	"slices"
	"strings"

	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/kubernetes"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/orc"
)

// Effects returns what the change from one set to the other does, as far as an owner says so.
// [Deletion] is for the deleted objects that none of these effects is about.
func Effects(before, after *kinds.Set) []kinds.Effect {
	var effects []kinds.Effect
	for _, owner := range All() {
		if owner.Effects != nil {
			effects = append(effects, owner.Effects(before, after)...)
		}
		for _, declared := range owner.Declared {
			for _, old := range before.OfKind(declared.Group, declared.Kind) {
				effects = append(effects, declared.Effects(old, after.Get(old.ID))...)
			}
		}
	}
	return effects
}

// Deletion returns the effect of a deletion of which no owner says more. An operator often deletes a database, a
// bucket or a volume with the custom resource that stands for it, so one that we do not know may lose data.
func Deletion(member *kinds.Member) kinds.Effect {
	if isKnown(member) || holdsOnlySettings(member) {
		return kinds.NewEffect(kinds.DeleteObject, member, "deletes "+member.ID.String())
	}
	effect := kinds.NewEffect(kinds.DeleteData, member, "may delete data with "+member.ID.String())
	effect.Uncertain, effect.Note = true, "the controller of "+member.ID.Group+" may delete what it made for it"
	return effect
}

func isKnown(member *kinds.Member) bool {
	declares := func(d kinds.Declaration) bool { return member.Is(d.Group, d.Kind) }
	return kubernetes.IsBuiltIn(member.ID.Group) || member.ID.Group == orc.Group ||
		slices.ContainsFunc(All(), func(owner kinds.Owner) bool { return slices.ContainsFunc(owner.Declared, declares) })
}

// holdsOnlySettings tells whether Git can bring back all that goes with a custom resource.
func holdsOnlySettings(member *kinds.Member) bool {
	const groups = `argoproj.io autoscaling.k8s.io cert-manager.io cilium.io cni.cncf.io console.openshift.io
		envoyproxy.io external-secrets.io externaldns.k8s.io fluent.io gatekeeper.sh gateway.nginx.org
		helm.openshift.io image.toolkit.fluxcd.io istio.io k8s.ovn.org keda.sh kueue.x-k8s.io kyverno.io metallb.io
		networking.gke.io networking.k8s.io notification.toolkit.fluxcd.io projectcalico.org security.openshift.io
		source.extensions.fluxcd.io source.toolkit.fluxcd.io traefik.containo.us traefik.io triggers.tekton.dev
		understack.rackspace.net upgrade.cattle.io`
	const endings = `Binding Class Config Configuration Dashboard Ingress Monitor Policy Probe Role Route Rule Schedule
		Secret Template`
	// These share their groups with kinds that hold data.
	const names = `CatalogSource.operators.coreos.com ClusterImageCatalog.postgresql.cnpg.io
		ClusterLogForwarder.logging.openshift.io ClusterLogForwarder.observability.openshift.io
		ClusterPodMonitoring.monitoring.googleapis.com Connector.tailscale.com
		GrafanaAlertRuleGroup.grafana.integreatly.org GrafanaContactPoint.grafana.integreatly.org
		GrafanaDatasource.grafana.integreatly.org ImageCatalog.postgresql.cnpg.io Instrumentation.opentelemetry.io
		OperatorGroup.operators.coreos.com Pipeline.tekton.dev PodMonitoring.monitoring.googleapis.com
		Pooler.postgresql.cnpg.io RecurringJob.longhorn.io Setting.longhorn.io Subscription.operators.coreos.com
		Task.tekton.dev`
	inGroup := func(group string) bool { return strings.HasSuffix("."+member.ID.Group, "."+group) }
	endsIn := func(word string) bool { return strings.HasSuffix(member.ID.Kind, word) }
	// Most such kinds make a Secret in the cluster. A cloud provider's stands for the only copy of a value.
	const clouds = "azure.com cnrm.cloud.google.com crossplane.io services.k8s.aws upbound.io"
	if member.ID.Kind == "Secret" || endsIn("Secret") && slices.ContainsFunc(strings.Fields(clouds), inGroup) {
		return false
	}
	return slices.ContainsFunc(strings.Fields(groups), inGroup) || slices.ContainsFunc(strings.Fields(endings), endsIn) ||
		slices.Contains(strings.Fields(names), member.ID.Kind+"."+member.ID.Group)
}
