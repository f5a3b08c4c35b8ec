package apiserver

import (
	"slices"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/webhook"
	admission "k8s.io/kubernetes/pkg/apis/admissionregistration"
)

// The rules in this file are the only ones that we state ourselves, because Kubernetes' package for them imports
// the whole admission chain. They leave out the CEL of matchConditions, and a test compares them with a real server.

func validatingWebhooks() rules[admission.ValidatingWebhookConfiguration] {
	return webhookRules(func(c *admission.ValidatingWebhookConfiguration) field.ErrorList {
		return checkHooks(c.Webhooks)
	})
}

func mutatingWebhooks() rules[admission.MutatingWebhookConfiguration] {
	return webhookRules(func(c *admission.MutatingWebhookConfiguration) field.ErrorList {
		var errs field.ErrorList
		var hooks []admission.ValidatingWebhook
		for i, h := range c.Webhooks {
			at := field.NewPath("webhooks").Index(i).Child("reinvocationPolicy")
			errs = append(errs, oneOf(at, h.ReinvocationPolicy, "IfNeeded", "Never")...)
			hooks = append(hooks, admission.ValidatingWebhook{
				Name: h.Name, ClientConfig: h.ClientConfig, Rules: h.Rules, TimeoutSeconds: h.TimeoutSeconds,
				FailurePolicy: h.FailurePolicy, MatchPolicy: h.MatchPolicy, SideEffects: h.SideEffects,
				NamespaceSelector: h.NamespaceSelector, ObjectSelector: h.ObjectSelector,
				AdmissionReviewVersions: h.AdmissionReviewVersions, MatchConditions: h.MatchConditions,
			})
		}
		return append(errs, checkHooks(hooks)...)
	})
}

func webhookRules[T any](check func(*T) field.ErrorList) rules[T] {
	return rules[T]{clusterScoped: true, create: check, update: func(next, _ *T) field.ErrorList { return check(next) }}
}

func checkHooks(hooks []admission.ValidatingWebhook) field.ErrorList {
	var errs field.ErrorList
	for i, hook := range hooks {
		at := field.NewPath("webhooks").Index(i)
		if slices.ContainsFunc(hooks[:i], func(other admission.ValidatingWebhook) bool { return other.Name == hook.Name }) {
			errs = append(errs, field.Duplicate(at.Child("name"), hook.Name))
		}
		if hook.SideEffects == nil {
			errs = append(errs, field.Required(at.Child("sideEffects"), "give None or NoneOnDryRun"))
		}
		if seconds := hook.TimeoutSeconds; seconds != nil && (*seconds < 1 || *seconds > 30) {
			errs = append(errs, field.Invalid(at.Child("timeoutSeconds"), nil, "must be from 1 to 30"))
		}
		var strict metav1validation.LabelSelectorValidationOptions
		errs = slices.Concat(errs,
			validation.IsFullyQualifiedName(at.Child("name"), hook.Name),
			oneOf(at.Child("sideEffects"), hook.SideEffects, "None", "NoneOnDryRun"),
			oneOf(at.Child("failurePolicy"), hook.FailurePolicy, "Fail", "Ignore"),
			oneOf(at.Child("matchPolicy"), hook.MatchPolicy, "Equivalent", "Exact"),
			metav1validation.ValidateLabelSelector(hook.NamespaceSelector, strict, at.Child("namespaceSelector")),
			metav1validation.ValidateLabelSelector(hook.ObjectSelector, strict, at.Child("objectSelector")),
			checkClient(at.Child("clientConfig"), hook.ClientConfig),
			checkReviewVersions(at.Child("admissionReviewVersions"), hook.AdmissionReviewVersions),
		)
		for j, rule := range hook.Rules {
			errs = append(errs, checkRule(at.Child("rules").Index(j), rule)...)
		}
	}
	return errs
}

func checkClient(at *field.Path, client admission.WebhookClientConfig) field.ErrorList {
	const onlyHTTPS = true
	switch service := client.Service; {
	case client.URL != nil && service == nil:
		return webhook.ValidateWebhookURL(at.Child("url"), *client.URL, onlyHTTPS)
	case client.URL == nil && service != nil:
		return webhook.ValidateWebhookService(at.Child("service"),
			service.Namespace, service.Name, service.Path, service.Port)
	}
	return field.ErrorList{field.Required(at, "must have either url or service")}
}

func checkReviewVersions(at *field.Path, versions []string) field.ErrorList {
	if !slices.Contains(versions, "v1") && !slices.Contains(versions, "v1beta1") {
		return field.ErrorList{field.Required(at, "must include v1 or v1beta1")}
	}
	var errs field.ErrorList
	for i, name := range versions {
		if slices.Contains(versions[:i], name) {
			errs = append(errs, field.Duplicate(at.Index(i), name))
		}
		for _, reason := range validation.IsDNS1035Label(name) {
			errs = append(errs, field.Invalid(at.Index(i), name, reason))
		}
	}
	return errs
}

func checkRule(at *field.Path, rule admission.RuleWithOperations) field.ErrorList {
	errs := slices.Concat(
		checkList(at.Child("apiGroups"), rule.APIGroups, "*"),
		checkList(at.Child("apiVersions"), rule.APIVersions, "*"),
		checkList(at.Child("operations"), rule.Operations, "*"),
		checkList(at.Child("resources"), rule.Resources, "*/*"),
		oneOf(at.Child("scope"), rule.Scope, "*", "Cluster", "Namespaced"),
	)
	for i, operation := range rule.Operations {
		entry := at.Child("operations").Index(i)
		errs = append(errs, oneOf(entry, &operation, "*", "CONNECT", "CREATE", "DELETE", "UPDATE")...)
	}
	if i := slices.Index(rule.APIVersions, ""); i >= 0 {
		errs = append(errs, field.Required(at.Child("apiVersions").Index(i), ""))
	}
	if i := slices.Index(rule.Resources, ""); i >= 0 {
		errs = append(errs, field.Required(at.Child("resources").Index(i), ""))
	}
	return errs
}

func checkList[T ~string](at *field.Path, items []T, wildcard T) field.ErrorList {
	switch {
	case len(items) == 0:
		return field.ErrorList{field.Required(at, "")}
	case len(items) > 1 && slices.Contains(items, wildcard):
		return field.ErrorList{field.Invalid(at, nil, "must have no other item beside the wildcard")}
	}
	return nil
}

func oneOf[T ~string](at *field.Path, value *T, allowed ...T) field.ErrorList {
	if value == nil || slices.Contains(allowed, *value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(at, *value, allowed)}
}
