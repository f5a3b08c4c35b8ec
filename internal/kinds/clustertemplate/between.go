package clustertemplate

import (
	"slices"

	"github.com/argocdcmp/argocd-cmp/internal/finding"
	"github.com/argocdcmp/argocd-cmp/internal/kinds"
	"github.com/argocdcmp/argocd-cmp/internal/kinds/tree"
)

// between applies the webhooks' rules that look at other objects. They hold only when an object is created.
func between(before, after *kinds.Set) []finding.Finding {
	var findings []finding.Finding
	refuse := func(member *kinds.Member, code finding.Code, field, message string) {
		if before.Get(member.ID) == nil {
			fault := finding.Finding{Code: code, Path: tree.Path(field), Message: message, Refusal: finding.AsNew}
			findings = append(findings, member.Attach(fault))
		}
	}
	ledgers := map[string]*ledger{}
	for _, quota := range oldestFirst(before, after.OfKind(group, quotaKind)) {
		if first := ledgers[quota.ID.Namespace]; first != nil {
			refuse(quota, finding.WebhookQuota, "metadata.name",
				"a namespace takes one quota, and it has "+first.quota.ID.String())
			continue
		}
		ledgers[quota.ID.Namespace] = &ledger{quota: quota, counts: map[string]int{}}
	}
	for _, instance := range oldestFirst(before, after.OfKind(group, instanceKind)) {
		template, l := templateOf(instance), ledgers[instance.ID.Namespace]
		secret := after.Resolve(instance.Beside("", "Secret", instance.Text("spec", "kubeconfigSecretRef")))
		if secret != nil && kinds.LacksKey(secret.Object, "kubeconfig") {
			refuse(instance, finding.WebhookReference, "spec.kubeconfigSecretRef", "names a Secret that has no key kubeconfig")
		}
		if template.Kind == templateKind && l != nil {
			if excess := l.charge(template.Name, after.Resolve(template)); excess != "" {
				refuse(instance, finding.WebhookQuota, "spec.clusterTemplateRef", excess)
			}
		}
	}
	return findings
}

// oldestFirst puts the members that the base revision has before the new ones.
func oldestFirst(before *kinds.Set, members []*kinds.Member) []*kinds.Member {
	isNew := func(member *kinds.Member) bool { return before.Get(member.ID) == nil }
	existed := func(member *kinds.Member) bool { return !isNew(member) }
	return append(slices.DeleteFunc(slices.Clone(members), isNew), slices.DeleteFunc(slices.Clone(members), existed)...)
}

// ledger is what the instances of one namespace have used of its quota.
type ledger struct {
	quota  *kinds.Member
	counts map[string]int
	spent  int
}

// charge books one more instance, and says how that breaks the quota, if it does. template may be nil.
func (l *ledger) charge(name string, template *kinds.Member) string {
	allowed := tree.List(l.quota.Data, "spec", "allowedTemplates")
	i := slices.IndexFunc(allowed, func(entry any) bool { return tree.Text(entry, "name") == name })
	if i < 0 {
		return "names a template that " + l.quota.ID.String() + " does not allow"
	}
	l.counts[name]++
	budget, _ := tree.Int(l.quota.Data, "spec", "budget")
	if template != nil {
		cost, hasCost := tree.Int(template.Data, "spec", "cost")
		// The webhook reads the cost without asking whether there is one, and fails.
		if budget > 0 && !hasCost {
			return "names a template without spec.cost, which the budget of " + l.quota.ID.String() + " needs"
		}
		l.spent += cost
	}
	if most, _ := tree.Int(allowed[i], "count"); most > 0 && l.counts[name] > most {
		return "makes more instances of this template than " + l.quota.ID.String() + " allows"
	}
	if budget > 0 && l.spent > budget {
		return "costs more than is left of the budget of " + l.quota.ID.String()
	}
	return ""
}
